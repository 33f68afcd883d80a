"""The text of a data digest as it is written, and the ways in which it shares out its budget."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ctxsieve.digest.cuts import shorten
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.severity import ERROR, severity
from ctxsieve.digest.wording import counted, line_range
from ctxsieve.text.budget import clip, size

LINE_BYTES = 300
"""A longer line is cut when it is quoted."""
NOTE_BYTES = 60
"""This much room is enough for a note that says what was left out."""

_ASIDE_LINES, _RATED_LINES = 3, 1000
_HEADINGS_SHARE = 0.6


class Entry(NamedTuple):
    """One or more rows of a digest, and the numbers of the output's lines that they quote."""

    text: str
    lines: Sequence[int] = ()
    is_essential: bool = False
    """Whether it stays when passages that answer a question need the room."""

    @property
    def cost(self) -> int:
        return size(self.text) + 1


class Group(NamedTuple):
    """A file or folder. As many of its `pieces` as fit follow its heading, then `cut_mark`."""

    heading: str
    size: int
    pieces: list[Entry]
    cut_mark: str = ""
    is_whole: bool = True
    """Whether the pieces hold all that it has."""


class Sheet:
    """Takes entries in reading order, and never grows past its budget."""

    def __init__(self, budget: int) -> None:
        self.room = budget
        self._entries: list[Entry] = []

    def add(self, text: str) -> None:
        self.extend([Entry(text)])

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

    def set_aside(self, lines: Lines, numbers: list[int], reason: str) -> None:
        """Counts the lines that are no data, and quotes the first, the last and any errors."""
        alarms = [n for n in numbers[-_RATED_LINES:] if severity(lines.text(n)) >= ERROR]
        shown = sorted({*numbers[:_ASIDE_LINES], *alarms[:_ASIDE_LINES], *numbers[-_ASIDE_LINES:]})
        if shown:
            examples = ", such as" if len(shown) < len(numbers) else ""
            self.add(f"[{reason}: {counted(len(numbers), 'line')}{examples}]")
            self.extend((numbered(lines, number) for number in shown), keep=self.room // 2)

    def share(self, groups: list[Group], noun: str) -> None:
        """Names the largest groups in their order. Each gets a piece before any gets a second."""
        room = self.room - NOTE_BYTES
        by_size = sorted(range(len(groups)), key=lambda at: -groups[at].size)
        headings = [Entry(groups[at].heading + groups[at].cut_mark) for at in by_size]
        count = Sheet(int(room * _HEADINGS_SHARE)).extend(headings)
        room -= sum(heading.cost for heading in headings[:count])
        taken = dict.fromkeys(sorted(by_size[:count]), 0)
        for turn, at in sorted((n, x) for x in taken for n in range(len(groups[x].pieces))):
            if taken[at] == turn and (cost := size(groups[at].pieces[turn].text)) <= room:
                taken[at], room = turn + 1, room - cost
        for at, number in taken.items():
            heading, _, pieces, cut_mark, is_whole = groups[at]
            text = heading + "".join(piece.text for piece in pieces[:number])
            text += cut_mark if number < len(pieces) or not is_whole else ""
            self.extend([Entry(text, [n for piece in pieces[:number] for n in piece.lines])])
        if count < len(groups):
            self.add(f"[and {counted(len(groups) - count, f'more {noun}')}]")

    def title(self, text: str) -> None:
        self.extend([Entry(f"[{text}]", is_essential=True)])

    def entry(self, *, essentials: bool = False) -> Entry:
        """What was added, as one entry."""
        kept = [entry for entry in self._entries if entry.is_essential or not essentials]
        text = "\n".join(entry.text for entry in kept)
        return Entry(text, sorted({number for entry in kept for number in entry.lines}))


Shape = Callable[[Sheet], None]
"""Writes the digest of a text that was recognised as data."""


def numbered(lines: Lines, number: int, width: int = LINE_BYTES) -> Entry:
    """A line as `grep -n` prints it."""
    return Entry(f"{number}: {shorten(lines[number], width)}", [number])


def brief(value: str, width: int) -> str:
    """The value on one line, cut to about `width` bytes."""
    kept = clip(value[:width], width)
    if len(kept) < len(value):
        kept += "…"
    return kept.replace("\n", "\\n")
