"""The digest of a table: every row is counted, or named as one that was not."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from ctxsieve.digest.data.column import Column
from ctxsieve.digest.data.excerpts import numbered, quote_ends, text_of
from ctxsieve.digest.data.layout import TableLayout, decoded, is_filler
from ctxsieve.digest.data.summary import TITLE, Field, Finding, SetAside, write_summary
from ctxsieve.digest.data.tally import RARE, UNREADABLE
from ctxsieve.digest.data.values import brief
from ctxsieve.digest.kind import Wish
from ctxsieve.digest.lines import Lines, Span
from ctxsieve.digest.page import WIDTH, Page
from ctxsieve.digest.wording import counted

_BATCH_CELLS = 30_000
_MAX_COLUMNS = 150  # more than a page can describe
_NOTE = r": |^\s*[*†(]|\S +\S+ +\S+ +\S"
_TOTALS = ["total", "totals", "grand total", "subtotal", "sub-total", "summe", "gesamt"]
_TOTALS += ["totale", "totaal", "итого", "合計", "合计", "小計", "总计", "합계", "소계", "총계"]
_TOTAL_LABELS = frozenset(
    case(word) + colon
    for word in _TOTALS
    for case in (str.lower, str.upper, str.title, str.capitalize)
    for colon in ("", ":")
)


class _Census(NamedTuple):
    columns: list[Column]
    unread: SetAside
    totals: SetAside
    short: SetAside


class Table:
    def __init__(self, lines: Lines, layout: TableLayout) -> None:
        self._lines, self._layout = lines, layout

    def write(self, page: Page, wish: Wish) -> None:
        columns, unread, totals, short = self._census
        _, names, header, start, _ = self._layout
        title = f"table of {counted(columns[0].count, 'row')} and {counted(len(names), 'column')}"
        naming = f"named in line {header}" if header else "with no header"
        naming += f"; rows start at line {start}" * (start > header + 1)
        page.put((TITLE,), f"[{title}, {naming}]")
        fields = [Field(brief(name), x.describe) for name, x in zip(names, columns, strict=False)]
        asides = [
            (unread, UNREADABLE, f"not counted: {counted(unread.count, 'line')} of another form"),
            (totals, UNREADABLE, f"not counted: {counted(totals.count, 'row')} of totals"),
            (short, RARE, f"{counted(short.count, 'short row')}, counted with blanks at the end"),
        ]
        findings = [
            Finding("", lines.oddity(urgency, claim), self._show)
            for lines, urgency, claim in asides
            if lines.count
        ]
        findings += [
            Finding(field.name, oddity, self._show)
            for field, column in zip(fields, columns, strict=False)
            for oddity in column.oddities()
        ]
        fields += [Field(name, lambda _: "not summed up") for name in names[_MAX_COLUMNS:]]
        samples = partial(quote_ends, page, 1, self._lines.total, WIDTH)
        write_summary(page, wish, "row", fields, findings, samples)

    def _show(self, number: int, _: str) -> tuple[str, Sequence[Span]]:
        text = numbered(self._lines, number)
        if text.count(" ") * 2 > len(text):  # one long cell has padded all rows
            text = re.sub(" {3,}", "   ", text).rstrip()
        return text, [(number, number)]

    @cached_property
    def _census(self) -> _Census:
        width = len(self._layout.names)
        columns = [Column(name) for name in self._layout.names[:_MAX_COLUMNS]]
        census = _Census(columns, SetAside(), SetAside(), SetAside())
        batch: list[tuple[int, list[str]]] = []
        for row in self._rows(census):
            if len(batch) * width >= _BATCH_CELLS:
                _count(columns, batch)
                batch = []
            batch.append(row)
        # The last row waits, to be compared with the sum of the others.
        _count(columns, batch[:-1])
        for number, cells in batch[-1:]:
            if _is_total(columns, [cell.strip() for cell in cells]):
                census.totals.add(number)
            else:
                _count(columns, batch[-1:])
        return census

    def _rows(self, census: _Census) -> Iterator[tuple[int, list[str]]]:
        """The rows of data, each with its first line. All else is set aside in `census`."""
        read, names, _, start, pads = self._layout
        width, following = len(names), start
        least = width // 2 + 1 if pads else width
        for end, cells in read(decoded(self._lines, start)):
            number, following = following, start + end
            label = cells[0].strip() or "".join(cells[1:2]).strip() if cells else "?"
            if not label[:1].isalnum() and cells and is_filler(cells):
                continue
            if len(cells) > width and not "".join(cells[width:]).strip():
                del cells[width:]
            if label == names[0] and [cell.strip() for cell in cells] == names:
                continue
            if label in _TOTAL_LABELS and len(cells) >= least:
                census.totals.add(number)
            elif not least <= len(cells) <= width or (width > 2 and _is_note(cells)):
                for line in range(number, following):
                    census.unread.add(line, text_of(self._lines, line))
            else:
                if len(cells) < width:
                    census.short.add(number)
                    cells += [""] * (width - len(cells))
                yield number, cells


def _count(columns: list[Column], batch: list[tuple[int, list[str]]]) -> None:
    if batch:
        numbers, rows = zip(*batch, strict=True)
        for column, cells in zip(columns, zip(*rows, strict=True), strict=False):
            column.add(list(map(str.strip, cells)), numbers)


def _is_note(cells: list[str]) -> bool:
    """A spreadsheet pads a heading or a footnote to the table's width."""
    return not (cells[1] or any(cells[2:])) and bool(re.search(_NOTE, cells[0]))


def _is_total(columns: list[Column], cells: list[str]) -> bool:
    if columns[0].count < 3:
        return False
    is_sum = any(column.sums_to(cell) for column, cell in zip(columns, cells, strict=False))
    return is_sum or bool(re.match(r"(?i)(?:grand )?totals? ?[(:]", cells[0]))
