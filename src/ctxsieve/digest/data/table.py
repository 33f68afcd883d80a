"""The digest of a table: every row is counted, or named as one that was not."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from ctxsieve.digest.cuts import shorten
from ctxsieve.digest.data.column import Column
from ctxsieve.digest.data.excerpts import text_of
from ctxsieve.digest.data.layout import TableLayout, decoded, is_filler, is_header
from ctxsieve.digest.data.numbers import ENDS
from ctxsieve.digest.data.summary import SAMPLES, TITLE, Field, Finding, SetAside, write_summary
from ctxsieve.digest.data.tally import EXAMPLES, RARE, UNREADABLE, Oddity
from ctxsieve.digest.data.values import brief
from ctxsieve.digest.kind import Wish
from ctxsieve.digest.lines import Lines, Span
from ctxsieve.digest.page import WIDTH, Page
from ctxsieve.digest.wording import counted

_BATCH_CELLS = 30_000
_MAX_COLUMNS = 150  # more than a page can describe
_SORTED = 3  # rows
_LAST_LINES, _END_SHARE = 3, 0.2
_CLOSING_LINES = 5
_LEAST_SUMMED = 20  # rows; of fewer, the first may equal the others by chance
_PADDING = "    "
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
    later: list[int]
    """The lines at which other tables start."""

    @classmethod
    def of(cls, columns: list[Column]) -> "_Census":
        return cls(columns, SetAside(), SetAside(), SetAside(), [])


class Table:
    def __init__(self, lines: Lines, layout: TableLayout) -> None:
        self._lines, self._layout = lines, layout

    def write(self, page: Page, wish: Wish) -> None:
        columns, unread, totals, short, later = self._census
        _, names, header, start, _ = self._layout
        title = f"table of {counted(columns[0].count, 'row')} and {counted(len(names), 'column')}"
        naming = f"named in line {header}" if header else "with no header"
        naming += f"; rows start at line {start}" * (start > header + 1)
        is_full = len(names) <= _MAX_COLUMNS and not any(column.blanks for column in columns)
        naming += "; no cell is blank" * is_full
        page.put((TITLE,), f"[{title}, {naming}]")
        pairs = zip(names, columns, strict=False)
        fields = [Field(brief(name), x.describe, is_dull=x.is_dull()) for name, x in pairs]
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
        if later:
            claim = f"not counted: from line {later[0]} on, other tables, which start at"
            starts = Oddity(UNREADABLE, claim, 0, later, [""] * len(later))
            findings.append(Finding("", starts, self._show))
        findings += [
            Finding(field.name, oddity, self._show)
            for field, column in zip(fields, columns, strict=False)
            for oddity in (column.oddities(ENDS) if len(names) == 2 else column.oddities())
            # A table that is sorted by a column shows that ranking in its first rows.
            if oddity.total or sorted(oddity.rows[:_SORTED]) != list(range(start, start + _SORTED))
        ]
        fields += [Field(name, lambda _: "not summed up") for name in names[_MAX_COLUMNS:]]
        write_summary(page, wish, "row", fields, findings, partial(self._write_ends, page))

    def _show(self, number: int, *_: object) -> tuple[str, Sequence[Span]]:
        return f"{number}: {self._text(number)}", [(number, number)]

    def _write_ends(self, page: Page) -> None:
        total = self._lines.total
        last = range(total, max(total - _LAST_LINES, 0), -1)
        with page.within(_END_SHARE):
            for number in (n for n in last if not page.shows(n) and self._holds_text(n)):
                if not page.put((SAMPLES, 1, number), *self._show(number)):
                    break
        heading = "[the first lines]\n"
        for number in filter(self._holds_text, range(1, total + 1)):
            if number in last and page.shows(number):
                continue
            if not page.put((SAMPLES, 0, number), heading + self._text(number), [(number, number)]):
                break
            heading = ""

    def _holds_text(self, number: int) -> bool:
        return not is_filler([text_of(self._lines, number)])

    def _text(self, number: int) -> str:
        """Without the padding, which takes most of the bytes where one cell is long."""
        line = text_of(self._lines, number)
        if _PADDING not in line.strip():
            return shorten(self._lines[number], WIDTH)
        _, cells = next(self._layout.read([line]))
        if self._layout.header and len(cells) == len(self._layout.names):
            return shorten(" | ".join(map(str.strip, cells)).encode(), WIDTH)
        return shorten(re.sub(" {3,}", "  ", line).strip().encode(), WIDTH)

    @cached_property
    def _census(self) -> _Census:
        census = self._take_census()
        if self._layout.header and census.columns[0].count >= _LEAST_SUMMED:
            number, cells = next(self._rows(_Census.of([])))
            if _is_sum(census.columns, [cell.strip() for cell in cells], is_among=True):
                return self._take_census(total=number)
        return census

    def _take_census(self, total: int = 0) -> _Census:
        """`total` is a line that is known to hold totals."""
        width = len(self._layout.names)
        columns = [Column(name) for name in self._layout.names[:_MAX_COLUMNS]]
        census = _Census.of(columns)
        batch: list[tuple[int, list[str]]] = []
        for row in self._rows(census, total):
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

    def _starts_another(self, number: int, cells: list[str]) -> bool:
        """Whether this line, which follows a gap, is a heading or names other columns."""
        _, names, header, start, _ = self._layout
        line, cells = text_of(self._lines, number), [cell.strip() for cell in cells]
        if not header or cells == names or number <= start + 1:
            return False
        if line.startswith("#") and self._lines[header].startswith(b"|"):
            return True
        if len(cells) == 1 or "   " in line.strip():  # other columns may lie elsewhere
            cells = re.split(r"\s*\|\s*|\s{2,}", line.strip("| "))
        # Where rows hold only words, any of them looks like a header.
        has_figures = re.search(rb"\d", b"".join(self._lines.between(start, start + 1)))
        return (
            bool(has_figures)
            and len(cells) > 1
            and all(cells)
            and is_header(cells)
            and not re.search(r"\d", line)
        )

    def _rows(self, census: _Census, total: int = 0) -> Iterator[tuple[int, list[str]]]:
        """The rows of data, each with its first line. All else is set aside in `census`."""
        read, names, _, start, pads = self._layout
        width, following = len(names), start
        closing_lines = max(self._lines.total - _CLOSING_LINES, start + _CLOSING_LINES)
        least = width // 2 + 1 if pads else width
        is_after_gap, is_closing, above = False, False, ""
        for end, cells in read(decoded(self._lines, start)):
            number, following = following, start + end
            label = cells[0].strip() or "".join(cells[1:2]).strip() if cells else "?"
            if not label[:1].isalnum() and cells and is_filler(cells):
                is_after_gap = True
                continue
            if is_after_gap and self._starts_another(number, cells):
                census.later.extend([number] * (len(census.later) < EXAMPLES))
            is_after_gap = False
            if census.later:
                continue
            if len(cells) > width and not "".join(cells[width:]).strip():
                del cells[width:]
            if label == names[0] and [cell.strip() for cell in cells] == names:
                continue
            if len(cells) == width == 2 and label.isdigit():  # wc names its total last
                label = cells[1].strip()
            group, _, word = label.rpartition(" ")  # a spreadsheet's "North Total"
            is_total = label in _TOTAL_LABELS or (group == above and word in _TOTAL_LABELS)
            above = label
            if (is_total or is_closing or number == total) and len(cells) >= least:
                # After a bill's only total come its tax and what is due.
                is_closing |= not census.totals.count and number > closing_lines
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


def _is_sum(columns: list[Column], cells: list[str], *, is_among: bool = False) -> bool:
    """`is_among` tells that the columns have counted these cells too."""
    pairs = zip(columns, cells, strict=False)
    return any(column.sums_to(cell, is_among=is_among) for column, cell in pairs)


def _is_total(columns: list[Column], cells: list[str]) -> bool:
    if columns[0].count < 3:
        return False
    return _is_sum(columns, cells) or bool(re.match(r"(?i)(?:grand )?totals? ?[(:]", cells[0]))
