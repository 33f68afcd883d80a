"""Finds the columns of a listing that is laid out with spaces, as from `kubectl`, `ps` or `ls`."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise

from ctxsieve.digest.data.excerpts import probes, text_of
from ctxsieve.digest.data.layout import Row, TableLayout, is_filler, is_header
from ctxsieve.digest.lines import Lines

_TITLE_LINES = 10  # a header stands within these
_SAMPLE_ROWS = 25  # under the header, besides some from all over the text
_LEAST_ROWS = 5
_GUTTER_SHARE = 0.85  # of the rows have a space where two columns meet
_WIDE = "[\u2e80-\ud7ff\uff00-\uff60\U0001f300-\U0001faff]"  # these take two places


def aligned(lines: Lines) -> TableLayout | None:
    opening = [text_of(lines, n + 1) for n in range(min(_TITLE_LINES + _SAMPLE_ROWS, lines.total))]
    spread = probes(lines)
    for number, header in enumerate(opening[:_TITLE_LINES], 1):
        words = header.split()
        stands_out = "  " in header.strip() or (header.isupper() and len(words) > 1)
        if stands_out and is_header(words):
            below = opening[number : number + _SAMPLE_ROWS] + spread[1:]
            rows = [line for line in below if not (is_filler([line]) or line == header)]
            if len(rows) >= _LEAST_ROWS and (layout := _under(header, number, rows)):
                return layout
    return None


def _under(header: str, number: int, rows: list[str]) -> TableLayout | None:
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
    # Only where cells are single words can a row be read without its alignment.
    plain = [
        x
        for row in rows
        if (x := row.split()[: len(cuts) - 1]) == [row[cut].strip() for cut in cuts[:-1]]
    ]
    figures = _figures(plain) if len(plain) * 2 > len(rows) else []
    read = partial(_read_columns, cuts, figures, ends_blank=filled[-1] * 2 < len(rows))
    return TableLayout(read, names, number, number + 1, pads=False)


def _of_words(names: list[str], number: int, rows: list[str]) -> TableLayout | None:
    """Where wide values push a row out of line, as in `ps`, words may still tell the columns."""
    cells = [some for _, some in _read_words(len(names), rows) if len(some) == len(names)]
    if len(cells) < len(rows) - 1 or len(_figures(cells)) < max(2, len(names) // 3):
        return None
    return TableLayout(partial(_read_words, len(names)), names, number, number + 1, pads=False)


def _figures(rows: list[list[str]]) -> list[int]:
    """The places at which every row has a figure."""
    columns = enumerate(zip(*rows, strict=True))
    return [at for at, cells in columns if all(cell[0].isdigit() for cell in cells)]


def _read_columns(
    cuts: list[slice], figures: list[int], lines: Iterable[str], *, ends_blank: bool
) -> Iterator[Row]:
    """A row that is out of line divides at wide gaps, or at any space if its `figures` then fit."""
    gutters = [slice(cut.start - 1, cut.start) for cut in cuts[1:]]
    for number, line in enumerate(lines, 1):
        cells = [line[cut].strip() for cut in cuts]
        is_in_line = not "".join(map(line.__getitem__, gutters)).strip()
        is_wide = not line.isascii() and re.search(_WIDE, line)
        if is_wide or not is_in_line or (figures and not all(cells)):
            apart, words = re.split(r"\s{2,}", line.strip()), line.split(None, len(cuts) - 1)
            words += [""] * (len(words) == len(cuts) - 1 and ends_blank)
            if figures and len(words) == len(cuts) and all(words[x][0].isdigit() for x in figures):
                cells = words
            elif len(apart) == len(cuts):
                cells = apart
            elif not is_in_line:
                cells = [line]
        yield number, cells


def _read_words(width: int, lines: Iterable[str]) -> Iterator[Row]:
    """The last cell takes the rest of its line."""
    return ((number, line.split(None, width - 1) or [""]) for number, line in enumerate(lines, 1))
