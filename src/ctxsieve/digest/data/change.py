"""What a diff does to one file, and the pieces in which that is shown."""

import re
from collections.abc import Iterator
from enum import IntEnum, auto
from itertools import groupby, takewhile

from ctxsieve.digest.cuts import shorten
from ctxsieve.digest.data.outline import is_definition
from ctxsieve.digest.page import WIDTH

Rows = dict[int, str]
"""Lines as they are shown, by their numbers."""
Numbered = tuple[int, bytes]

_SIGNS = (b"+", b"-")
_PIECE_LINES = 4  # removed, and as many added
_SAYS_LITTLE = rb".\s*(?:$|//|/\*|\*(?:[ /]|$)|# |@\w+$|(?:import|package|from|use) )"


class Choice(IntEnum):
    """Which changed lines are shown."""

    DEFINITIONS = auto()
    CODE = auto()
    ALL = auto()


class Change:
    """What a diff does to one file."""

    def __init__(self, first: int, name: str = "") -> None:
        self.name, self.fate = name, ""
        self.first = self.last = first
        self.added = self.removed = 0
        self.body: list[Numbered] = []
        """The first lines of its hunks, with their numbers."""

    def heading(self) -> str:
        counts = f" +{self.added:,} -{self.removed:,}" * bool(self.added or self.removed)
        return self.name + f" ({self.fate})" * bool(self.fate) + counts

    def whole(self) -> Rows:
        return _rows(self.body)

    def pieces(self, choice: Choice) -> Iterator[Rows]:
        """Removed lines come with those that replace them, or they would read as a deletion."""
        place: list[Numbered] = []
        lines = (row for row in self.body if not row[1].startswith(b"\\"))
        for is_change, group in groupby(lines, key=lambda row: row[1].startswith(_SIGNS)):
            run = list(group)
            if not is_change:
                # What places a change: a hunk's header that names a section, and the line above.
                headers = [row for row in place + run if row[1].startswith(b"@@")][-1:]
                above = [row for row in run[-1:] if row not in headers and row[1].strip()]
                place = [row for row in headers if not row[1].endswith(b"@@")] + above
                continue
            removed, added = ([row for row in run if row[1][:1] == sign] for sign in (b"-", b"+"))
            if choice < Choice.ALL:
                removed, added = _telling(removed, added)
            if choice is Choice.DEFINITIONS:
                removed, added = (
                    [x for x in side if is_definition(x[1][1:])] for side in (removed, added)
                )
                place = []
            for at in range(0, max(len(removed), len(added)), _PIECE_LINES):
                yield _rows(place + removed[at : at + _PIECE_LINES] + added[at : at + _PIECE_LINES])
                place = []

    def text(self, rows: Rows) -> str:
        """With `…` wherever changed lines are left out."""
        parts: list[str] = []
        last = max(rows, default=0)
        passed = 0
        for number, line in takewhile(lambda row: row[0] <= last, self.body):
            passed += line.startswith(_SIGNS)
            if number in rows:
                parts.append(rows[number])
            elif line.startswith(_SIGNS) and line[1:].strip() and parts[-1:] != ["…"]:
                parts.append("…")
        parts += ["…"] * (bool(rows) and passed < self.added + self.removed)
        return "".join(f"\n{part}" for part in parts)


def changed(rows: Rows) -> tuple[str, ...]:
    return tuple(row for row in rows.values() if row.startswith(("+", "-")))


def _rows(lines: list[Numbered]) -> Rows:
    return {number: shorten(line, WIDTH) for number, line in lines}


def _telling(
    removed: list[Numbered], added: list[Numbered]
) -> tuple[list[Numbered], list[Numbered]]:
    """Without comments, imports, and lines that are only indented or wrapped anew."""
    if len({b"".join(b"".join(x[1:].split()) for _, x in side) for side in (removed, added)}) == 1:
        return [], []
    old, new = ({line[1:].strip() for _, line in side} for side in (removed, added))
    both = old & new

    def kept(side: list[Numbered]) -> list[Numbered]:
        return [
            x for x in side if x[1][1:].strip() not in both and not re.match(_SAYS_LITTLE, x[1])
        ]

    return kept(removed), kept(added)
