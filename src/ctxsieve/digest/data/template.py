"""Tells what the lines of a group share, and what varies among them.

Grouping is a guess, but this is not: a template is computed from all the lines of its group, so a
word stays in it only if every line has it there.
"""

from collections.abc import Container, Sequence
from typing import Any

from ctxsieve.digest.data.column import Column
from ctxsieve.digest.data.grouping import Group
from ctxsieve.text.budget import clip, size

_LEAST_CUT = 30  # bytes; less of a long token tells nothing
_WRAPPERS = ("[]", '""', "''")


class Template:
    """What varies at the `ignored` places is noticed, but not summed up."""

    def __init__(self, group: Group[Any], ignored: Container[int] = ()) -> None:
        self._group, self._ignored = group, ignored
        self._done = 0
        self.varying: set[int] = set()
        self.slots: dict[int, Column] = {}

    @classmethod
    def of(cls, group: Group[Any], ignored: Container[int] = ()) -> "Template":
        template = cls(group, ignored)
        for numbers, places in group.batches():
            template.add(numbers, places)
        return template

    def add(self, numbers: Sequence[int], places: list[list[str]]) -> None:
        """Takes the group's next batch."""
        for place, (usual, tokens) in enumerate(zip(self._group.words, places, strict=True)):
            if place not in self.varying and tokens.count(usual) < len(tokens):
                self.varying.add(place)
                if place not in self._ignored:
                    self.slots[place] = Column(marks=".")
                    earlier = self._group.numbers[: self._done]
                    self.slots[place].add(_unwrapped([usual] * self._done, usual), earlier)
            if place in self.slots:
                self.slots[place].add(_unwrapped(tokens, usual), numbers)
        self._done += len(numbers)

    def render(
        self, room: int, slot_room: int, places: Sequence[int] | None = None, end_room: int = 0
    ) -> str:
        """About `room` bytes of these places, with what varies in `<…>`, or as a bare `…`.

        Of a longer text, `end_room` of these go to its end. A cut never falls inside a figure.
        """
        places = range(len(self._group.words)) if places is None else places
        start = self._fitting(places, range(len(places)), room, slot_room)
        if len(start) == len(places):
            return "".join(start).strip()
        end = self._fitting(places, range(len(places) - 1, len(start), -1), end_room, slot_room)
        room -= size("".join(end))
        while size("".join(start)) > room:
            start.pop()
        part, left = self._part(places, len(start), slot_room), room - size("".join(start))
        if places[len(start)] not in self.varying and left > _LEAST_CUT:
            start.append(clip(part, left).rstrip("0123456789"))
        start = start or [part if places[0] in self.varying else ""]
        return f"{''.join(start).rstrip(' …')} … {''.join(reversed(end)).strip()}".strip()

    def _fitting(self, places: Sequence[int], order: range, room: int, slot_room: int) -> list[str]:
        parts = []
        for at in order:
            part = self._part(places, at, slot_room)
            if (room := room - size(part)) < 0:
                break
            parts.append(part)
        return parts

    def _part(self, places: Sequence[int], at: int, slot_room: int) -> str:
        place = places[at]
        gap = " " * (places[at - 1] != place - 1 or self._group.is_apart(place))
        if place in self.slots and slot_room:
            return f"{gap}<{self.slots[place].sketch(slot_room)}>"
        return gap + ("…" if place in self.varying else self._group.words[place])


def _unwrapped(tokens: list[str], usual: str) -> list[str]:
    """Figures such as `[120]` and `"0.5"` are read without what they stand in."""
    ends = usual[0] + usual[-1]
    if ends in _WRAPPERS and usual[1:-1].replace(".", "", 1).isdigit():
        return [token.strip(ends) for token in tokens]
    return tokens
