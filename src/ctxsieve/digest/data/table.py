"""The digest of a table: its columns, its first and last rows, and the rows that stand out."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import compress
from typing import NamedTuple

from ctxsieve.digest.data.column import BLANKS, Column, is_figure, write_columns
from ctxsieve.digest.data.notable import write_notable_rows
from ctxsieve.digest.data.sample import decoded
from ctxsieve.digest.data.sheet import NOTE_BYTES, Sheet, brief, numbered
from ctxsieve.digest.data.totals import totals
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.wording import counted, line_range

_RULES = "-=+|:_ \t─━│┃┼┬┴├┤┌┐└┘╭╮╰╯┏┓┡┩╇┳"
_NAME = re.compile(r"[%#]?[^\W\d][\w %#/+.?-]{0,60}(?:\([\w%$€/]+\))?")
_NAMES_SHARE = 0.7
_FIRST_ROWS = 3
_NAME_BYTES = 80
_COLUMNS_SHARE = 0.6


class Row(NamedTuple):
    first: int
    last: int
    """A cell may hold line breaks, so a row has a first line and a last."""
    cells: list[str]


Reader = Callable[[Iterable[str]], Iterator[Row]]


class Table(NamedTuple):
    lines: Lines
    read: Reader
    names: list[str]
    header: int
    """The number of the line that names the columns, or 0."""
    start: int
    """The number of the first line below the titles and the header."""
    may_be_ragged: bool = False
    """Whether a row may leave off its last cells."""

    def write(self, sheet: Sheet) -> None:
        rows, columns, others, end = self._divide()
        if sums := totals(columns):
            others = sorted([*others, *(rows[index] for index in sums)])
            kept = [index not in sums for index in range(len(rows))]
            rows = list(compress(rows, kept))
            columns = [Column(each.name, list(compress(each.values, kept))) for each in columns]
        title = f"table of {counted(len(rows), 'row')} and {counted(len(columns), 'column')}"
        if end < self.lines.total:
            title += f" up to line {end}; not read: {line_range((end + 1, self.lines.total))}"
        sheet.title(title)
        write_columns(sheet, columns, "column", int(sheet.room * _COLUMNS_SHARE))
        width = max(sheet.room // 10, 2 * NOTE_BYTES)
        ends = {self.header, *rows[:_FIRST_ROWS], *rows[-1:]}
        sheet.extend(numbered(self.lines, number, width) for number in sorted(ends) if number)
        sheet.set_aside(self.lines, others, "not counted as rows")
        write_notable_rows(sheet, columns, lambda _, x: numbered(self.lines, rows[x], width))

    def _divide(self) -> tuple[list[int], list[Column], list[int], int]:
        """Each row's first line, the columns, the lines that are no rows, and the last line."""
        text, width = decoded(self.lines), len(self.names)
        least = width // 2 + 1 if self.may_be_ragged else width
        rows: list[int] = []
        others: list[int] = []
        flat: list[str] = []  # A list for each row would take far more time and memory.
        end, above = len(text), 0
        for first, last, cells in self.read(text):
            if first == self.header or (cells and not cells[0].strip(_RULES) and is_rule(cells)):
                continue
            is_row = least <= len(cells) <= width or (len(cells) > width and not any(cells[width:]))
            is_note = width > 2 and not any(cells[1:])
            if first < self.start or not is_row or is_note or cells == self.names:
                others += range(first, last + 1)
            elif rows and first > above + 1 and _is_new_header(cells, flat[-width:]):
                end = first - 1
                break
            else:
                cells = cells if len(cells) == width else (cells + [""] * width)[:width]
                flat += map(sys.intern, cells)
                rows.append(first)
                above = last
        names = enumerate(self.names if rows else ())
        return (
            rows,
            [Column(brief(x, _NAME_BYTES), flat[at::width]) for at, x in names],
            others,
            end,
        )


def is_rule(cells: Iterable[str]) -> bool:
    """Whether a row is blank, or only draws a line."""
    return not "".join(cells).strip(_RULES)


def is_header(cells: list[str]) -> bool:
    """Whether these cells look like names, as far as they alone can tell."""
    names = sum(bool(_NAME.fullmatch(cell)) for cell in cells)
    return names > len(cells) * _NAMES_SHARE and not any(map(is_figure, cells))


def _is_new_header(cells: list[str], above: list[str]) -> bool:
    """A second table starts with a row that has names where the first one has figures."""
    return any(map(is_figure, above)) and is_header(cells) and not BLANKS.intersection(cells)
