"""Works out how a table's lines divide into cells, and which of them name the columns."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from ctxsieve.digest.data.excerpts import probes
from ctxsieve.digest.data.numbers import notation
from ctxsieve.digest.data.values import BLANKS, outlines_of
from ctxsieve.digest.lines import Lines

Row = tuple[int, list[str]]
"""The number of lines read so far, and the cells that end there: none if they are unreadable."""
Reader = Callable[[Iterable[str]], Iterator[Row]]

_SAMPLE_ROWS, _SAMPLE_LINES = 40, 400
_LEAST_ROWS = 5
_TITLE_ROWS = 10  # a table starts within these
_REGULAR_SHARE = 0.85  # of the sampled rows have the table's width
_TYPED_SHARE = 0.8  # of a column's sampled cells hold figures
_NAME = r"[%#]?[^\W\d][\w %#/+.?-]*(?:\([\w%$€/]+\))?"
_NAMES_SHARE = 0.7  # of a header's cells look like names
_NAME_CHARS, _PROSE_CELLS = 60, 6
_YEARS = range(1800, 2101)
_RULES = "-=+|:_ \t─━│┃┼┬┴├┤┌┐└┘╭╮╰╯┏┓┡┩╇┳"


class TableLayout(NamedTuple):
    read: Reader
    names: list[str]
    header: int
    """The line that names the columns, or 0."""
    start: int
    """The first line after the title and the header."""
    pads: bool
    """Whether a row may leave off its last cells."""


def decoded(lines: Lines, start: int = 1) -> Iterator[str]:
    for first, block in lines.blocks():
        yield from block.decode("utf-8", "replace").split("\n")[max(start - first, 0) :]


def is_filler(cells: Sequence[str]) -> bool:
    """Whether a row is blank, or a rule."""
    return not "".join(cells).strip(_RULES)


def delimited(lines: Lines) -> TableLayout | None:
    """CSV, TSV and the like."""
    if lines.total < _LEAST_ROWS:
        return None
    sample = list(islice(decoded(lines), _SAMPLE_LINES))
    opening = "\n".join(sample[:_SAMPLE_ROWS])
    # Semicolons come before commas, which may then be decimal ones.
    readers: list[tuple[str, Reader]] = [
        ("\t", partial(_read_quoted, "\t")),
        ("\t", partial(_read_split, "\t")),
        (";", partial(_read_quoted, ";")),
        ("|", _read_padded),
        ("|", partial(_read_split, "|")),
        (",", partial(_read_quoted, ",")),
        ("│", partial(_read_split, "│")),
    ]
    for delimiter, read in readers:
        if opening.count(delimiter) >= _LEAST_ROWS:
            layout = _layout(lines, sample, read, pads=delimiter != "|")
            # Sentences hold commas too, and a log may hold anything.
            spaced = opening.count(" | " if delimiter == "|" else ", ")
            is_spaced = spaced * 2 >= opening.count(delimiter)
            if layout and (layout.header or not is_spaced):
                return layout
    return None


def _read_quoted(delimiter: str, lines: Iterable[str]) -> Iterator[Row]:
    ended = map("{}\n".format, lines)  # or a cell would lose its line breaks
    reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        try:
            for cells in reader:
                yield reader.line_num, cells or [""]
            return
        except csv.Error:
            yield reader.line_num, []


def _read_split(delimiter: str, lines: Iterable[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        is_framed = delimiter != "\t" and line[:1] == line[-1:] == delimiter
        yield number, (line[1:-1] if is_framed else line).split(delimiter)


def _read_padded(lines: Iterable[str]) -> Iterator[Row]:
    """Only a bar between spaces divides, as in psql's tables: `a || b` is one cell."""
    return _read_split("\0", (re.sub(r"(?<!\S)\|(?!\S)", "\0", line) for line in lines))


def _layout(lines: Lines, sample: list[str], read: Reader, *, pads: bool) -> TableLayout | None:
    """None unless `read` makes a table of the text."""
    filled = ((end, cells) for end, cells in read(sample) if not (cells and is_filler(cells)))
    rows = [(end, list(map(str.strip, cells))) for end, cells in islice(filled, _SAMPLE_ROWS)]
    if len(rows) < _LEAST_ROWS:
        return None
    [(usual, _)] = Counter(len(cells) for _, cells in rows).most_common(1)
    opening = [at for at, (_, cells) in enumerate(rows[:_TITLE_ROWS]) if len(cells) >= usual]
    if usual < 2 or not opening:
        return None
    heads = _head_rows([cells for _, cells in rows[opening[0] :]], usual)
    names = _names(heads)
    if names[-1:] == [""] and not any(cells[-1] for _, cells in rows if len(cells) == usual):
        names.pop()  # each line ends in a delimiter
    width = len(names) or usual
    if width < 2 or (width == 2 and not any(cells[0] for _, cells in rows if len(cells) == 2)):
        return None  # the delimiter only ends or indents the lines
    pads = pads and bool(names)
    widths = {n for n in (usual, width - 1) if pads and width // 2 < n < width} | {width}
    widths |= {usual} if usual == len(max(heads, key=len, default=[])) else set()
    body = rows[opening[0] + len(heads) :]
    if sum(len(cells) in widths for _, cells in body) < _REGULAR_SHARE * len(body):
        return None
    regular = [cells for _, cells in body if len(cells) == usual]
    if sum(any("   " in cell for cell in cells) for cells in regular) * 2 > len(regular):
        return None  # aligned columns that happen to hold the delimiter
    if not (names or any(map(_is_typed, zip(*regular, strict=True)))):
        return None
    has_line_breaks = any("\n" in cell for _, cells in body for cell in cells)
    if not has_line_breaks and not _holds_throughout(lines, read, widths):
        return None
    ends = [end for end, _ in rows[opening[0] :]]
    header = ends[heads.index(max(heads, key=_distinct))] if names else 0
    start = ends[len(heads) - 1] + 1 if heads else rows[opening[0] - 1][0] * bool(opening[0]) + 1
    names = [name or f"column {at}" for at, name in enumerate(names or [""] * width, 1)]
    return TableLayout(read, names, header, start, pads)


def _holds_throughout(lines: Lines, read: Reader, widths: set[int]) -> bool:
    rows = [cells for line in probes(lines, whole=True) for _, cells in read([line])]
    return sum(len(cells) in widths or is_filler(cells) for cells in rows) * 3 >= len(rows) * 2


def _head_rows(rows: list[list[str]], usual: int) -> list[list[str]]:
    """The first rows, as far as they are titles or names rather than data."""
    body = [cells for cells in rows[min(_TITLE_ROWS, len(rows) // 2) :] if len(cells) == usual]
    columns = list(zip(*body, strict=True))
    typed = [at for at, cells in enumerate(columns) if _is_typed(cells)]
    heads: list[list[str]] = []
    for cells in rows[:_TITLE_ROWS]:
        filled = [at for at in typed if at < len(cells) and cells[at] not in BLANKS]
        words = sum(not _are_figures([cells[at]])[0] for at in filled)
        years = sum(_is_year(cells[at]) and not _are_years(columns[at]) for at in filled)
        is_named = bool(_names(heads))
        if _distinct(cells) <= 1 and not filled and not is_named:
            is_head = True  # a title
        elif _holds_values(cells, columns, typed) and (is_named or words < 2):
            is_head = False
        elif typed and not filled:  # a second header may say "Response" in every column
            is_head = is_named and _distinct(cells) * 2 <= sum(map(bool, cells))
        elif typed:
            are_years = words + years == len(filled) and years > is_named
            is_head = words * 2 > len(filled) or are_years
        else:
            is_head = not is_named and is_header(cells)
        if not is_head:
            break
        heads.append(cells)
    return heads


def _holds_values(cells: list[str], columns: list[tuple[str, ...]], typed: list[int]) -> bool:
    """Whether one of its words is also found further down the same column."""
    pairs = enumerate(zip(cells, columns, strict=False))
    return any(cell and cell in column for at, (cell, column) in pairs if at not in typed)


def _names(heads: list[list[str]]) -> list[str]:
    """The fullest of the head rows. The others fill its blanks, and tell its repeats apart."""
    fullest = max(heads, key=_distinct, default=[])
    if _distinct(fullest) < min(2, len(fullest) - 1) or not any(fullest) or _is_prose(fullest):
        return []
    names, repeats = list(fullest), Counter(fullest)
    for row in heads:
        if row is not fullest and _distinct(row) > 1:
            group = ""
            for at, cell in enumerate(row[: len(names)]):
                group = cell or group
                if not fullest[at] or repeats[fullest[at]] > 1:
                    names[at] = f"{group if fullest[at] else cell} {names[at]}".strip()
    return names


def _distinct(cells: Sequence[str]) -> int:
    return len(set(cells) - {""})


def is_header(cells: Sequence[str]) -> bool:
    """Whether these are names, as far as they alone can tell."""
    names = sum(len(cell) <= _NAME_CHARS and bool(re.fullmatch(_NAME, cell)) for cell in cells)
    return names > len(cells) * _NAMES_SHARE and not any(_are_figures(cells))


def _is_prose(cells: Sequence[str]) -> bool:
    """A survey's many questions are long too, but few sentences hold so many commas."""
    return len(cells) <= _PROSE_CELLS and sum(len(x) > _NAME_CHARS for x in cells) * 2 >= len(cells)


def _are_figures(cells: Sequence[str]) -> list[bool]:
    """Numbers, dates, times and ratios."""
    return [
        bool(notation(outline)) or (outline[:1] == "0" and outline.count("0") * 2 > len(outline))
        for outline in outlines_of(cells)
    ]


def _is_typed(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell not in BLANKS]
    return bool(filled) and sum(_are_figures(filled)) >= _TYPED_SHARE * len(filled)


def _is_year(cell: str) -> bool:
    return len(cell) == 4 and cell.isascii() and cell.isdigit() and int(cell) in _YEARS


def _are_years(cells: Sequence[str]) -> bool:
    return sum(map(_is_year, cells)) * 2 > len(cells)
