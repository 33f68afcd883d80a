"""Tables: data becomes a grid in which every value stands under its column's name.

A table that only lays a page out, or sets line numbers beside code, becomes ordinary blocks.
"""

import re
from collections.abc import Mapping
from html import escape
from typing import NamedTuple

from ctxsieve.documents import markup
from ctxsieve.documents.conversion import TooLarge
from ctxsieve.documents.html.markdown import markdown

GUTTER = re.compile(
    r"(?i)(?:^|[\s_-])(?:line-?(?:nos?|nums?|numbers?)|gutter|lnt?|blob-num|ln-numbers)(?:$|[\s_])"
)
"""Syntax highlighters give these classes to the line numbers beside code."""
NUMBERS_ONLY = re.compile(r"(?:<[^>]*>|[\d\s])*+")

_MAX_COLUMN_SPAN = 1000  # Browsers have the same limit.
_EMPTY_CELL_BYTES = 16
_SECTIONS = re.compile(r"<(?:pre|h[1-6])\b")
_LINE_NUMBERS = re.compile(r"\s*<pre[^>]*>(?:<[^>]*>|\s)*+\d+(?:<[^>]*>|[\d\s])*+")


class _Cell(NamedTuple):
    html: str
    is_header: bool
    is_gutter: bool
    columns: int
    rows: int
    """With 0, it covers all further rows of its <thead>, <tbody> or <tfoot>."""


class Table:
    def __init__(self, attributes: Mapping[str, str]) -> None:
        self.holds_table = self._in_head = False
        self._is_layout = attributes.get("role") == "presentation"
        self._groups: list[list[list[_Cell]]] = [[[]]]

    def begin(self, tag: str) -> None:
        """Begins a row, or a group of rows."""
        if tag == "tr":
            self._groups[-1].append([])
        else:
            self._groups.append([[]])
            self._in_head = tag == "thead"

    def add(self, tag: str, attributes: Mapping[str, str], html: str) -> None:
        row = self._groups[-1][-1]
        is_named_gutter = GUTTER.search(attributes.get("class", "")) and NUMBERS_ONLY.fullmatch(
            html
        )
        is_gutter = bool(is_named_gutter or (not row and _LINE_NUMBERS.fullmatch(html)))
        columns = min(_span(attributes.get("colspan", "")) or 1, _MAX_COLUMN_SPAN)
        rows = _span(attributes.get("rowspan", ""))
        row.append(_Cell(html, tag == "th" or self._in_head, is_gutter, columns, rows))

    def is_after_gutter(self) -> bool:
        return any(cell.is_gutter for cell in self._groups[-1][-1][-1:])

    def as_html(self) -> str:
        """Returns the content without table tags. A grid is a paragraph that holds Markdown."""
        rows = [row for group in self._groups for row in group if row]
        cells = [cell for row in rows for cell in row]
        if self._is_layout or not any(cell.is_header for cell in cells):
            content = [cell.html for cell in cells if not cell.is_gutter]
            has_sections = any(map(_SECTIONS.search, content))
            if len(content) < len(cells) and not has_sections:
                return "<pre>" + "\n".join(line.strip("\n") for line in content) + "</pre>"
            if self._is_layout or self.holds_table or has_sections or not cells:
                return "".join(f"\n{html}\n" for html in content)
        lines = self._laid_out()
        width = max(map(max, lines)) + 1
        TooLarge.check(len(lines) * width * _EMPTY_CELL_BYTES)
        # A title across the whole table is written only once.
        kept = (
            {0: it[0]} if row[0].columns >= width else it
            for row, it in zip(rows, lines, strict=True)
        )
        grid = [[line.get(column, "") for column in range(width)] for line in kept]
        depth = next((n for n, row in enumerate(rows) if not _is_header(row)), 1) or 1
        names = (dict.fromkeys(filter(None, each)) for each in zip(*grid[:depth], strict=True))
        table = markup.table([" / ".join(name) for name in names], grid[depth:])
        return f"<p>{escape(table, quote=False)}</p>"

    def _laid_out(self) -> list[dict[int, str]]:
        """Gives each row's texts by column. A merged cell is repeated wherever it reaches."""
        lines: list[dict[int, str]] = []
        size = 0
        for group in self._groups:
            rows, first = list(filter(None, group)), len(lines)
            lines += ({} for _ in rows)
            for number, row in enumerate(rows, first):
                at = 0
                for cell in row:
                    while at in lines[number]:
                        at += 1
                    covered = lines[number : number + cell.rows if cell.rows else None]
                    TooLarge.check(size := size + len(covered) * cell.columns * _EMPTY_CELL_BYTES)
                    texts = dict.fromkeys(range(at, at + cell.columns), markdown(cell.html))
                    for line in covered:
                        line.update(texts)
        return lines


def _is_header(row: list[_Cell]) -> bool:
    return all(cell.is_header or not cell.html.strip() for cell in row)


def _span(text: str) -> int:
    digits = re.match(r"\s*(\d{1,9})", text)
    return int(digits[1]) if digits else 1
