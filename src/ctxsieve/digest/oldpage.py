"""Lays out chosen lines and the gaps between them, and knows what that costs in bytes."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ctxsieve.digest.structure import Note

_MORE_NOTES = b"\n[summary cut short]"


class Entry(NamedTuple):
    number: int
    start: int
    end: int
    shown: bytes
    repeats: int = 0


class Page:
    """Never grows past `budget`, provided that one gap marker fits."""

    def __init__(self, text: bytes, total: int, budget: int) -> None:
        self._text = text
        self._notes = b""
        end = len(text) + (not text.endswith(b"\n"))
        self._entries = [Entry(0, -1, -1, b""), Entry(total + 1, end, end, b"")]
        self.room = budget - len(self._between(*self._entries))

    def annotate(self, notes: Sequence[Note], share: float) -> None:
        """Puts the best `notes` above the lines, in their order, in up to `share` of the room."""
        kept, room = {}, int(self.room * share) - len(_MORE_NOTES)
        for at in sorted(range(len(notes)), key=lambda at: -notes[at].worth):
            if len(line := b"\n" + notes[at].text.encode("utf-8", "replace")) <= room:
                kept[at] = line
                room -= len(line)
        self._notes = b"".join(kept[at] for at in sorted(kept))
        self._notes += _MORE_NOTES * (0 < len(kept) < len(notes))
        self.room -= len(self._notes)

    def add(self, entry: Entry) -> bool:
        """Shows `entry` if it fits, in place of an earlier form of the same line."""
        entries = self._entries
        at = bisect_left(entries, (entry.number,))
        replaces = entries[at].number == entry.number
        old = entries[at - 1 : at + 1 + replaces]
        cost = self._size([old[0], entry, old[-1]]) - self._size(old)
        if cost > self.room:
            return False
        self.room -= cost
        entries[at : at + replaces] = [entry]
        return True

    def render(self) -> bytes:
        """Every line is preceded by a line feed."""
        return self._notes + b"".join(self._pieces(self._entries))

    def numbers(self) -> list[int]:
        numbers: list[int] = []
        for above, below in zip(self._entries, self._entries[1:], strict=False):
            first = above.number + 1 if _is_bridged(above, below) else below.number
            numbers += range(first, below.number + 1)
        return numbers[:-1]

    def _size(self, entries: list[Entry]) -> int:
        return sum(map(len, self._pieces(entries)))

    def _pieces(self, entries: list[Entry]) -> Iterator[bytes]:
        for at in range(1, len(entries)):
            yield self._between(entries[at - 1], entries[at])
            if at < len(entries) - 1:
                yield b"\n" + entries[at].shown

    def _between(self, above: Entry, below: Entry) -> bytes:
        fold = f"\n[×{above.repeats} like this]".encode() if above.repeats else b""
        if below.number == above.number + 1:
            return fold
        if _is_bridged(above, below):
            return fold + b"\n" + self._text[above.end + 1 : below.start - 1]
        first, last = above.number + 1, below.number - 1
        return fold + (f"\n[… {first}-{last}]" if last > first else f"\n[… {first}]").encode()


def _is_bridged(above: Entry, below: Entry) -> bool:
    """Whether the lines between are no longer than a marker would be."""
    return below.start - above.end <= 14
