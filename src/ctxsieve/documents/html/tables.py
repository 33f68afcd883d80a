"""Tables: data becomes a grid in which every value stands under its column's name.

A table that only lays a page out, or sets line numbers beside code, becomes ordinary blocks.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ctxsieve.documents.errors import TooLarge
from ctxsieve.text.plain import MAX_BYTES

_MAX_COLUMN_SPAN = 1000  # as in browsers
_BYTES_A_CELL = 16  # what an empty one takes in memory
_SECTIONS = re.compile(r"<(?:pre|h[1-6])\b")
_LINE_NUMBERS = re.compile(r"\s*<pre[^>]*>(?:<[^>]*>|\s)*+\d+(?:<[^>]*>|[\d\s])*+")


class _Cell(NamedTuple):
    html: str
    is_header: bool
    is_gutter: bool
    columns: int
    rows: int


@dataclass
class _Row:
    group: int
    """A cell spans rows only within one <thead>, <tbody> or <tfoot>."""
    in_head: bool
    cells: list[_Cell] = field(default_factory=list)


class HtmlTable:
    def __init__(self, attributes: Mapping[str, str]) -> None:
        self.holds_table = False
        self._is_layout = attributes.get("role") == "presentation"
        self._rows = [_Row(0, in_head=False)]

    def begin(self, tag: str) -> None:
        """A row, or a group of rows."""
        last = self._rows[-1]
        is_row = tag == "tr"
        self._rows.append(
            _Row(last.group + (not is_row), last.in_head if is_row else tag == "thead")
        )

    def add(self, tag: str, attributes: Mapping[str, str], html: str, is_gutter: bool) -> None:
        cells = self._rows[-1].cells
        is_gutter = is_gutter or (not cells and bool(_LINE_NUMBERS.fullmatch(html)))
        columns = min(_span(attributes.get("colspan", "")) or 1, _MAX_COLUMN_SPAN)
        rows = _span(attributes.get("rowspan", "")) or MAX_BYTES  # 0 is all that follow
        cells.append(_Cell(html, tag == "th", is_gutter, columns, rows))

    def is_after_gutter(self) -> bool:
        return any(cell.is_gutter for cell in self._rows[-1].cells[-1:])

    def as_blocks(self) -> str | None:
        """The content as HTML without a table, or None for data."""
        cells = [cell for row in self._rows for cell in row.cells]
        if any(cell.is_header for cell in cells) and not self._is_layout:
            return None
        content = [cell.html for cell in cells if not cell.is_gutter]
        has_sections = any(map(_SECTIONS.search, content))
        if len(content) < len(cells) and not has_sections:
            return "<pre>" + "\n".join(line.strip("\n") for line in content) + "</pre>"
        if self._is_layout or self.holds_table or has_sections:
            return "".join(f"\n{html}\n" for html in content)
        return None

    def grid(self, markdown: Callable[[str], str]) -> list[list[str]]:
        """The header, then the rows. A merged cell is repeated in each place that it covers."""
        rows = [row for row in self._rows if row.cells]
        lines = _laid_out(rows, markdown)
        width = max(map(len, lines), default=0)
        TooLarge.check(len(lines) * width * _BYTES_A_CELL, MAX_BYTES)
        for row, line in zip(rows, lines, strict=True):
            if row.cells[0].columns == len(line) >= width:  # a title across the table
                del line[1:]
            line += [""] * (width - len(line))
        depth = next((n for n, row in enumerate(rows) if not _is_header(row)), 1) or 1
        names = (dict.fromkeys(filter(None, each)) for each in zip(*lines[:depth], strict=True))
        return [[" / ".join(name) for name in names], *lines[depth:]] if lines else []


def _laid_out(rows: list[_Row], markdown: Callable[[str], str]) -> list[list[str]]:
    lines: list[list[str]] = []
    from_above: dict[int, tuple[str, int, int]] = {}
    """By column: a cell's text, its group, and the first row that it no longer covers."""
    size = 0
    for number, row in enumerate(rows):
        from_above = {
            column: (text, group, end)
            for column, (text, group, end) in from_above.items()
            if group == row.group and end > number
        }
        line = {column: text for column, (text, _, _) in from_above.items()}
        at = 0
        for cell in row.cells:
            while at in line:
                at += 1
            text = markdown(cell.html)
            for column in range(at, at + cell.columns):
                line[column] = text
                if cell.rows > 1:
                    from_above[column] = (text, row.group, number + cell.rows)
            TooLarge.check(size + len(line) * _BYTES_A_CELL, MAX_BYTES)
        lines.append([line.get(column, "") for column in range(max(line) + 1)])
        size += len(lines[-1]) * _BYTES_A_CELL
    return lines


def _is_header(row: _Row) -> bool:
    return row.in_head or all(cell.is_header or not cell.html.strip() for cell in row.cells)


def _span(text: str) -> int:
    digits = re.match(r"\s*(\d{1,9})", text)
    return int(digits[1]) if digits else 1
