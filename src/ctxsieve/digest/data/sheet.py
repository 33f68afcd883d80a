"""The text of a data digest as it is written, and the ways in which it shares out its budget."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from ctxsieve.digest.cuts import shorten
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.wording import line_range
from ctxsieve.text.budget import clip, size

LINE_BYTES = 300
"""A longer line is cut when it is quoted."""
NOTE_BYTES = 60
"""This much room is enough for a note that says what was left out."""


class Entry(NamedTuple):
    """One or more rows of a digest, and the numbers of the output's lines that they quote."""

    text: str
    lines: Sequence[int] = ()
    is_essential: bool = False
    """Whether it stays when passages that answer a question need the room."""

    @property
    def cost(self) -> int:
        return size(self.text) + 1


class Sheet:
    """Takes entries in reading order, and never grows past its budget."""

    def __init__(self, budget: int) -> None:
        self.room = budget
        self._entries: list[Entry] = []

    def add(self, text: str, lines: Sequence[int] = ()) -> None:
        self.extend([Entry(text, lines)])

    def extend(self, entries: Iterable[Entry], keep: int = 0) -> int:
        """Adds entries until one would leave less than `keep` bytes, and returns how many fit."""
        before = len(self._entries)
        for entry in entries:
            if entry.cost > self.room - keep:
                break
            self._entries.append(entry)
            self.room -= entry.cost
        return len(self._entries) - before

    def quote(self, lines: Lines, first: int, last: int, keep: int = 0) -> None:
        """Adds these lines from the first on, and marks those that do not fit."""
        quotes = (Entry(shorten(lines[n], LINE_BYTES), [n]) for n in range(first, last + 1))
        rest = first + self.extend(quotes, keep + NOTE_BYTES)
        if rest <= last:
            self.add(f"[… {line_range((rest, last))}]")

    def title(self, text: str) -> None:
        self.extend([Entry(f"[{text}]", is_essential=True)])

    def entry(self, *, essentials: bool = False) -> Entry:
        """What was added, as one entry."""
        kept = [entry for entry in self._entries if entry.is_essential or not essentials]
        text = "\n".join(entry.text for entry in kept)
        return Entry(text, sorted({number for entry in kept for number in entry.lines}))


class Shape(Protocol):
    """A text that was recognised as data. Recognising is cheap, and counting waits for `write`."""

    def write(self, sheet: Sheet) -> None: ...


def numbered(lines: Lines, number: int, width: int = LINE_BYTES) -> Entry:
    """A line as `grep -n` prints it."""
    return Entry(f"{number}: {shorten(lines[number], width)}", [number])


def brief(value: str, width: int) -> str:
    """The value on one line, cut to about `width` bytes."""
    kept = clip(value[:width], width)
    if len(kept) < len(value):
        kept += "…"
    return kept.replace("\n", "\\n")


def fair_share(needs: Sequence[int], room: int) -> int:
    """The largest cap under which all needs fit in `room`. Smaller needs are met in full."""
    for met, need in enumerate(sorted(needs)):
        share = room // (len(needs) - met)
        if need > share:
            return max(share, 0)
        room -= need
    return max(needs, default=0)
