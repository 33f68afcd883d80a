"""A digest being written. Writers add to it in order of need, and it keeps the reading order.

It has two parts. On top stand *entries*, which are our own words or lines taken out of their
order, sorted by a position that the writer chooses. Under them stand *quotes*: lines of the
output, verbatim and in order, with a marker for each gap.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import pairwise

from ctxsieve.digest.cuts import shorten
from ctxsieve.digest.lines import Lines, Span
from ctxsieve.digest.wording import line_range
from ctxsieve.text.budget import size

Position = tuple[float, ...]

WIDTH = 300
"""The bytes of a long line that are shown unless a writer asks for more."""

_GAP_BYTES = 180  # of the budget for each gap, so that markers take about an eighth of it
_FREE_GAPS = 4
_ALWAYS_CUT = 2 * WIDTH  # a quote would not show more of such a line than an entry does
_BRIDGED_LINES = 3  # a gap of more lines is marked without looking whether they are shorter


class Page:
    """Never grows past `budget`. `shown` holds the lines that the reader has already seen."""

    def __init__(self, lines: Lines, budget: int, shown: Sequence[Span] = ()) -> None:
        self.lines = lines
        self.budget = self.room = budget
        self._shown = list(shown)
        self._entries: dict[Position, tuple[str, Sequence[Span]]] = {}
        self._sources: dict[Position, Sequence[int]] = {}
        self._quotes: dict[int, str] = {}
        self._numbers: list[int] = []
        self._gaps = 0

    def put(self, at: Position, text: str, shows: Sequence[Span] = ()) -> bool:
        """Adds an entry if it fits, in place of any at that position: so an entry can grow.

        `shows` names the lines of the output that `text` repeats. An empty `text` removes.
        """
        earlier, _ = self._entries.get(at, ("", ()))
        if not self._spend(_cost(text) - _cost(earlier)):
            return False
        self._entries[at] = text, shows
        self._sources.pop(at, None)
        return True

    def lift(self, at: Position, text: str, sources: Sequence[int]) -> bool:
        """Puts an entry that is taken from these lines. It shows those that it holds unchanged."""
        held = text.encode("utf-8", "replace")
        lines = ((number, self.lines[number]) for number in sources)
        whole = [(n, n) for n, line in lines if len(line) > _ALWAYS_CUT or line.strip() in held]
        if fits := self.put(at, text, whole):
            self._sources[at] = sources
        return fits

    def quote(self, first: int, last: int | None = None, width: int = WIDTH) -> bool:
        """Adds the lines from `first` to `last` if they all fit, each cut to about `width`.

        Quoting a line again with a larger `width` shows more of it. A page with many gaps
        takes no lines that would open another.
        """
        last = min(first if last is None else last, self.lines.total)
        if last - first > self.room + len(self._quotes):
            return False
        new = {}
        for number in range(max(first, 1), last + 1):
            if number in self._quotes or not self.shows(number):
                line = self.lines[number]
                near = self._neighbours(number) if len(line) > width else ()
                new[number] = max(shorten(line, width, near), self._quotes.get(number, ""), key=len)
        if not new:
            return True
        start, end = bisect_left(self._numbers, first), bisect_left(self._numbers, last + 1)
        above = self._numbers[start - 1] if start else 0
        below = self._numbers[end] if end < len(self._numbers) else self.lines.total + 1
        old = {number: self._quotes[number] for number in self._numbers[start:end]}
        before = self._stretch(above, old, below) if self._quotes else []
        after = self._stretch(above, old | new, below)
        gaps = self._gaps + _markers(after) - _markers(before)
        if gaps > max(self._gaps, _FREE_GAPS, self.budget // _GAP_BYTES):
            return False
        if not self._spend(sum(size(x) + 1 for x in after) - sum(size(x) + 1 for x in before)):
            return False
        self._gaps = gaps
        self._quotes |= new
        self._numbers[start:end] = sorted(old | new)
        return True

    @contextmanager
    def holding_back(self, room: int) -> Iterator[None]:
        """Keeps this much room for what is written after the block."""
        self.room -= room
        yield
        self.room += room

    def within(self, share: float) -> AbstractContextManager[None]:
        """Lets the block spend only this share of the room that is left."""
        return self.holding_back(self.room - int(self.room * min(max(share, 0), 1)))

    def shows(self, number: int) -> bool:
        """Whether the reader sees this line, here or in an earlier part of the reply."""
        spans = (span for _, shows in self._entries.values() for span in shows)
        return number in self._quotes or any(a <= number <= b for a, b in (*self._shown, *spans))

    def was_shown(self, number: int) -> bool:
        """Whether an earlier part of the reply shows this line."""
        return any(first <= number <= last for first, last in self._shown)

    def spans(self) -> list[Span]:
        """The lines that this page shows, whole or cut."""
        spans = [span for _, shows in self._entries.values() for span in shows]
        return _merged([*spans, *((number, number) for number in self._numbers)])

    def lifted(self) -> list[int]:
        """The other lines that it draws on, such as a message without its gutter."""
        return sorted({n for each in self._sources.values() for n in each if not self.shows(n)})

    def render(self) -> str:
        """Every line is preceded by a line feed."""
        rows = [text for _, (text, _) in sorted(self._entries.items()) if text]
        if self._quotes:
            rows += self._stretch(0, self._quotes, self.lines.total + 1)
        return "".join("\n" + row for row in rows)

    def _spend(self, cost: int) -> bool:
        fits = cost <= max(self.room, 0)
        if fits:
            self.room -= cost
        return fits

    def _neighbours(self, number: int) -> list[bytes]:
        return self.lines.between(number - 3, number - 1) + self.lines.between(
            number + 1, number + 3
        )

    def _stretch(self, above: int, quotes: dict[int, str], below: int) -> list[str]:
        """The rows between two lines: `quotes`, and what stands for the gaps around them."""
        rows = []
        for previous, number in pairwise([above, *sorted(quotes), below]):
            rows += self._gap(previous + 1, number - 1)
            if number in quotes:
                rows.append(quotes[number])
        return rows

    def _gap(self, first: int, last: int) -> list[str]:
        """A marker, or the lines themselves where they are no longer than that."""
        marker = f"[… {line_range((first, last))}]"
        if last - first < _BRIDGED_LINES:
            lines = self.lines.between(first, last)
            if sum(len(line) + 1 for line in lines) <= size(marker):
                return [line.decode("utf-8", "replace") for line in lines]
        return [marker]


def _cost(text: str) -> int:
    return size(text) + bool(text)


def _markers(rows: list[str]) -> int:
    return sum(row.startswith("[… line") for row in rows)


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for first, last in sorted(spans):
        if merged and first <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(last, merged[-1][1])
        else:
            merged.append((first, last))
    return merged
