"""A digest being written. Writers add to it in order of need, and it keeps the reading order."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from ctxsieve.digest.lines import Span
from ctxsieve.text.budget import size

Position = tuple[float, ...]
"""Entries are sorted by this."""

WIDTH = 300
"""The bytes of a long line that are shown unless a writer asks for more."""


class Page:
    """Never grows past `budget`. `shown` holds the lines that the reader has already seen."""

    def __init__(self, budget: int, shown: Sequence[Span] = ()) -> None:
        self.budget = self.room = budget
        self._shown = list(shown)
        self._entries: dict[Position, tuple[str, Sequence[Span]]] = {}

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

    def was_shown(self, number: int) -> bool:
        """Whether an earlier part of the reply shows this line."""
        return any(first <= number <= last for first, last in self._shown)

    def spans(self) -> list[Span]:
        """The lines that this page shows, whole or cut."""
        return _merged(span for _, shows in self._entries.values() for span in shows)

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
