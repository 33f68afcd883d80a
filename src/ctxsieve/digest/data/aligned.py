"""Finds the columns of a listing that is laid out with spaces, as from `kubectl`, `ps` or `ls`."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise

from ctxsieve.digest.data.layout import Layout, Row, is_filler, is_header
from ctxsieve.digest.lines import Lines

_TITLE_LINES = 10  # a header stands within these
_SAMPLE_ROWS = 25  # under the header, and as many from all over the text
_LEAST_ROWS = 5
_MAX_WIDTH = 2000
_GUTTER_SHARE = 0.85  # of the rows have a space where two columns meet
_LS_NAMES = ["mode", "links", "owner", "group", "size", "date", "name"]
_LS_ROW = r"[-dlbcps][-rwxsStT]{9}\S? +\d+ +\S+ +\S+ +\S+ +(?:(\d{4}-)\S+ \d\d:\d\d )?"


def aligned(lines: Lines) -> Layout | None:
    spread = range(_TITLE_LINES, lines.total + 1, lines.total // _SAMPLE_ROWS + 1)
    opening = _texts(lines, range(1, min(_TITLE_LINES + _SAMPLE_ROWS, lines.total) + 1))
    probes = _texts(lines, spread)
    files = [match for line in probes if (match := re.match(_LS_ROW, line))]
    if len(files) * 2 > len(probes) > 0:
        return Layout(partial(_read_files, 2 if files[0][1] else 3), _LS_NAMES, 0, 1, pads=False)
    for number, header in enumerate(opening[:_TITLE_LINES], 1):
        words = header.split()
        stands_out = "  " in header.strip() or (header.isupper() and len(words) > 1)
        if stands_out and is_header(words):
            below = opening[number : number + _SAMPLE_ROWS] + probes
            rows = [line for line in below if not (is_filler([line]) or line == header)]
            if len(rows) >= _LEAST_ROWS and (layout := _under(header, number, rows)):
                return layout
    return None


def _texts(lines: Lines, numbers: range) -> list[str]:
    return [lines[number][:_MAX_WIDTH].decode("utf-8", "replace") for number in numbers]


def _under(header: str, number: int, rows: list[str]) -> Layout | None:
    """Two words name different columns if the rows have a gutter in the gap between them."""
    words = list(re.finditer(r"\S+", header))
    starts = [0]
    for (left, right), following in zip(pairwise(words), [*words[2:], None], strict=True):
        blanks, cut = max(
            (sum(row[at : at + 1] in ("", " ") for row in rows), at)
            for at in {left.end(), (left.end() + right.start()) // 2, right.start() - 1}
        )
        is_phrase = right.start() - left.end() == 1
        is_empty = not any(row[cut : following and right.end()].strip() for row in rows)
        if is_phrase and (is_empty or blanks * 2 < len(rows)):
            continue
        if blanks < _GUTTER_SHARE * len(rows):
            return _of_words(header.split(), number, rows)
        starts.append(cut + 1)
    cuts = [slice(*span) for span in pairwise([*starts, None])]
    filled = [sum(bool(row[cut].strip()) for row in rows) for cut in cuts]
    if sum(count >= _GUTTER_SHARE * len(rows) for count in filled) < max(2, len(cuts) // 2):
        return None
    if len(cuts) == 2 and (number > 1 or len(words) > 3):
        return None
    names = [header[cut].strip() for cut in cuts]
    if any(row[cuts[0]].strip() == names[0] for row in rows):
        return None
    plain = sum(row.split()[: len(cuts) - 1] == [row[x].strip() for x in cuts[:-1]] for row in rows)
    read = partial(_read_columns, cuts, plain >= _GUTTER_SHARE * len(rows))
    return Layout(read, names, number, number + 1, pads=False)


def _of_words(names: list[str], number: int, rows: list[str]) -> Layout | None:
    """Where wide values push a row out of line, as in `ps`, words may still tell the columns."""
    cells = [some for _, some in _read_words(len(names), rows) if len(some) == len(names)]
    figures = sum(all(cell[0].isdigit() for cell in column) for column in zip(*cells, strict=True))
    if len(cells) < len(rows) - 1 or figures < max(2, len(names) // 3):
        return None
    return Layout(partial(_read_words, len(names)), names, number, number + 1, pads=False)


def _read_columns(cuts: list[slice], are_words: bool, lines: Iterable[str]) -> Iterator[Row]:
    """A row that is out of line divides at wide gaps or, if cells `are_words`, at any space."""
    gaps, gutters = re.compile(r"\s{2,}"), [slice(cut.start - 1, cut.start) for cut in cuts[1:]]
    for number, line in enumerate(lines, 1):
        cells = [line[cut].strip() for cut in cuts]
        is_in_line = not "".join(map(line.__getitem__, gutters)).strip()
        # A wide character takes two places.
        if not (is_in_line and line.isascii() and (all(cells) or not are_words)):
            apart, words = gaps.split(line.strip()), line.split(None, len(cuts) - 1)
            if len(apart) == len(cuts):
                cells = apart
            elif are_words and len(words) == len(cuts):
                cells = words
            elif not is_in_line:
                cells = [line]
        yield number, cells


def _read_files(date_words: int, lines: Iterable[str]) -> Iterator[Row]:
    before = _LS_NAMES.index("date")
    for number, cells in _read_words(before + date_words + 1, lines):
        if len(cells) > before + date_words:
            yield number, [*cells[:before], " ".join(cells[before:-1]), cells[-1]]
        else:
            yield number, [" ".join(cells)]


def _read_words(width: int, lines: Iterable[str]) -> Iterator[Row]:
    """The last cell takes the rest of its line."""
    return ((number, line.split(None, width - 1) or [""]) for number, line in enumerate(lines, 1))
