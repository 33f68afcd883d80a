"""A digest being written. Writers add to it in order of need, and it keeps the reading order."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from ctxsieve.digest.lines import Lines, Span
from ctxsieve.text.budget import size

Position = tuple[float, ...]
"""Entries are sorted by this."""

WIDTH = 300
"""The bytes of a long line that are shown unless a writer asks for more."""


class Page:
    """Never grows past `budget`. `shown` holds the lines that the reader has already seen."""

    def __init__(self, lines: Lines, budget: int, shown: Sequence[Span] = ()) -> None:
        self.lines = lines
        self.budget = self.room = budget
        self._shown = list(shown)
        self._entries: dict[Position, tuple[str, Sequence[Span]]] = {}
        self._sources: dict[Position, Sequence[int]] = {}

    def put(self, at: Position, text: str, shows: Sequence[Span] = ()) -> bool:
        """Adds an entry if it fits, in place of any at that position: so an entry can grow.

        `shows` names the lines of the output that `text` repeats. An empty `text` removes.
        """
        earlier, _ = self._entries.get(at, ("", ()))
        cost = _cost(text) - _cost(earlier)
        if cost > max(self.room, 0):
            return False
        self.room -= cost
        self._entries[at] = text, shows
        self._sources.pop(at, None)
        return True

    def lift(self, at: Position, text: str, sources: Sequence[int]) -> bool:
        """Puts an entry that is taken from these lines. It shows those that it holds unchanged."""
        held = text.encode("utf-8", "replace")
        lines = ((number, self.lines[number]) for number in sources)
        whole = [(n, n) for n, line in lines if line.strip() in held]
        if fits := self.put(at, text, whole):
            self._sources[at] = sources
        return fits

    @contextmanager
    def holding_back(self, room: int) -> Iterator[None]:
        """Keeps this much room for what is written after the block."""
        self.room -= room
        yield
        self.room += room

    def within(self, share: float) -> AbstractContextManager[None]:
        """Lets the block spend only this share of the room that is left."""
        return self.holding_back(self.room - int(self.room * min(max(share, 0), 1)))

    def was_shown(self, number: int) -> bool:
        """Whether an earlier part of the reply shows this line."""
        return any(first <= number <= last for first, last in self._shown)

    def spans(self) -> list[Span]:
        """The lines that this page shows, whole or cut."""
        return _merged(span for _, shows in self._entries.values() for span in shows)

    def lifted(self) -> list[int]:
        """The other lines that it draws on, such as a message without its gutter."""
        shown = {n for first, last in self.spans() for n in range(first, last + 1)}
        return sorted({n for each in self._sources.values() for n in each} - shown)

    def render(self) -> str:
        """Every line is preceded by a line feed."""
        return "".join(f"\n{text}" for _, (text, _) in sorted(self._entries.items()) if text)


def _cost(text: str) -> int:
    return size(text) + len("\n") if text else 0


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for first, last in sorted(spans):
        if merged and first <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(last, merged[-1][1])
        else:
            merged.append((first, last))
    return merged
