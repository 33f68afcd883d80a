"""One kind of a log's lines: its template, its ends in time and its odd lines."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ctxsieve.digest.data.grouping import Group
from ctxsieve.digest.data.template import Template
from ctxsieve.digest.logs.fields import ERROR, ROUTINE, Level, time_of
from ctxsieve.digest.logs.header import Headers, Parts
from ctxsieve.digest.logs.timeline import Period

FEW = 3
"""A kind of up to so many lines is rare."""

_ODD_SHARE = 0.02  # a value in more of a kind's lines is told well enough by its count


class OddLine(NamedTuple):
    """Sorts by need."""

    turn: int
    dullness: float
    number: int
    value: str


class LineKind:
    def __init__(self, group: Group[Level], headers: Headers) -> None:
        self._group, self._headers = group, headers
        self.level, self.numbers = group.label, group.numbers
        self.first, self.count = group.numbers[0], len(group.numbers)

    @property
    def example(self) -> str:
        return self._group.example

    @property
    def varies(self) -> bool:
        return bool(self._reading[0].slots)

    @property
    def is_timed(self) -> bool:
        return bool(self._parts.clock)

    def gist(self, room: int) -> str:
        """The first words of its message, with a bare `…` for what varies."""
        template = Template(self._group, ignored=range(len(self._group.words)))
        for batch in self._group.batches() if self.count > 1 else ():
            template.add(*batch)
        source = [at for at in self._parts.source if at not in template.varying]
        text = template.render(room, 0, self._places(template, source))
        return _joined(self.level.word * (self.level.rank < ROUTINE), text)

    def text(self, room: int, slot_room: int) -> str:
        """A grave kind keeps its end, which often holds the cause, or if it is short its logger."""
        parts, (template, _) = self._parts, self._reading
        is_grave = self.level.rank < ROUTINE
        has_room = self.level.rank <= ERROR and len(self._group.example) < room
        fixed = [at for at in parts.source + parts.origin * has_room if at not in template.varying]
        header = sorted(fixed + [at for at in parts.source + parts.origin if at in template.slots])
        end_room = room // 3 if is_grave and not parts.is_of_fields else 0
        text = template.render(room, slot_room, self._places(template, header), end_room)
        return _joined(self.level.word, text)

    def _places(self, template: Template, header: list[int]) -> list[int]:
        message, usual = self._parts.message, self._parts.usual
        return [at for at in header + message if at in template.varying or at not in usual]

    def ends(self) -> tuple[int, int]:
        """The earliest line and the latest: by time where that is beyond doubt, else by place."""
        _, period = self._reading
        return (period and period.ends()) or (self.first, self.numbers[-1])

    def odd_lines(self) -> Iterator[OddLine]:
        """Lines with a failure, a rare word or a far higher figure in their message."""
        slots = self._reading[0].slots if self.count > FEW else {}
        for column in (slots[at] for at in self._parts.message if at in slots):
            for turn, (times, end) in enumerate(column.peaks()):
                yield OddLine(turn, -times, end.row, end.written)
            for oddity in column.odd_words():
                if oddity.total <= max(1, self.count * _ODD_SHARE):
                    for turn, found in enumerate(zip(oddity.rows, oddity.values, strict=True)):
                        yield OddLine(turn, oddity.urgency, *found)

    @cached_property
    def _parts(self) -> Parts:
        return self._headers.parts(self._group)

    @cached_property
    def _reading(self) -> tuple[Template, Period | None]:
        """One pass over all its lines."""
        group, parts = self._group, self._parts
        # What varies in brackets is mostly a thread or a connection.
        origin = [at for at in parts.origin if group.words[at][0] != "["]
        wanted = {*parts.source, *origin, *parts.message}
        template = Template(group, set(range(len(group.words))) - wanted)
        time = time_of(group.example) if parts.clock else None
        period = time and Period(time)
        for numbers, places in group.batches():
            template.add(numbers, places)
            if period:
                stamps = zip(*places[parts.clock.start : parts.clock.stop], strict=True)
                period.add(list(map(" ".join, stamps)), numbers)
        return template, period


def _joined(level: str, text: str) -> str:
    return f"{level} {text}".strip().rstrip(",")
