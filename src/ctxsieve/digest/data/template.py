"""Tells what the lines of a group share, and what varies among them.

Grouping is a guess, but this is not: a template is computed from all the lines of its group, so a
word stays in it only if every line has it there.
"""

from itertools import accumulate
from typing import Any

from ctxsieve.digest.data.column import Column
from ctxsieve.digest.data.grouping import Group
from ctxsieve.digest.data.values import VALUE_BYTES, brief
from ctxsieve.text.budget import size

_LONG_TOKEN = 30


class Template:
    """The tokens at the places in `clock` are a time, which is left out."""

    def __init__(self, group: Group[Any], clock: range = range(0)) -> None:
        self._example, self._tokens, self._clock = group.example, group.tokens, clock
        self.slots: dict[int, Column] = {}
        """A column for each place where the lines differ."""
        times: list[tuple[Any, ...]] = []
        done = 0
        for numbers, places in group.batches():
            for place, tokens in enumerate(places):
                usual = self._tokens[place][0]
                if not (
                    place in clock or place in self.slots or tokens.count(usual) == len(tokens)
                ):
                    self.slots[place] = Column(marks=".")
                    self.slots[place].add([usual] * done, group.numbers[:done])
                if place in self.slots:
                    self.slots[place].add(tokens, numbers)
            timed = list(zip(*places[clock.start : clock.stop], numbers, strict=True))
            times += min(timed), max(timed)
            done += len(numbers)
        self.clock_ends: tuple[int, int] = min(times)[-1], max(times)[-1]
        """The numbers of the lines whose time comes first and last when read as text."""

    def render(self, room: int, slot_room: int, start: int = 0) -> str:
        """About `room` bytes from place `start` on, with what varies in `<…>`.

        A cut never falls inside a figure. With no `slot_room`, what varies is a bare `…`.
        """
        parts, done = [], 0
        for place, token in enumerate(self._tokens):
            gap, done = self._example[done : token.start()][:1], token.end()
            if place < start:
                continue
            if place in self.slots:
                parts.append(gap + (f"<{self._sketch(place, slot_room)}>" if slot_room else "…"))
            elif place not in self._clock:
                parts.append(gap + brief(token[0], room))
            elif place == self._clock.start > 0:
                parts.append(f"{gap}<time>")
        return _fitted(parts if start else _thinned(parts, room), room).lstrip(
            " |-:" if self._clock else " "
        )

    def _sketch(self, place: int, room: int) -> str:
        """Brackets mostly hold a process's id, or a thread's name, which only spare room buys."""
        token = self._tokens[place][0]
        if token[0] == "[" and (token[1:-1].isdigit() or room < VALUE_BYTES):
            return "…"
        return self.slots[place].sketch(room)


def _thinned(parts: list[str], room: int) -> list[str]:
    """Too long a line first loses the long names and ids of its first half, but no figures."""
    excess = size("".join(parts)) - room
    for at, part in enumerate(parts[: len(parts) // 2]):
        if excess > 0 and len(part) > _LONG_TOKEN and "×" not in part and " to " not in part:
            parts[at] = " …"
            excess -= size(part) - size(" …")
    return parts


def _fitted(parts: list[str], room: int) -> str:
    kept = max(sum(total <= room for total in accumulate(map(size, parts))), 1)
    return "".join(parts[:kept]) + " …" * (kept < len(parts))
