"""The digest of a log: the gravest kinds of line first, then the commonest and the rarest."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, islice, takewhile

from ctxsieve.digest.data.column import RARE
from ctxsieve.digest.data.excerpts import numbered, within
from ctxsieve.digest.data.templates import Group, Grouping, Template
from ctxsieve.digest.kind import Wish
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.logs.fields import (
    ERROR,
    FATAL,
    ROUTINE,
    SUSPECT,
    WARNING,
    Level,
    Time,
    continues,
    level_of,
    sorting_key,
    time_of,
)
from ctxsieve.digest.page import WIDTH, Page, Position
from ctxsieve.digest.wording import counted

# The parts of the page, from the top. Within its part, a kind stands where its first line does.
_TITLE, _FATAL, _ERRORS, _OTHERS, _LEFT_OUT = range(5)

# Shares of the room that is left at each step.
_GRAVE_SHARE = 0.6
_TRACE_SHARE = 0.35
_COMMON_SHARE = 0.4
_WARNING_SHARE = 0.6
_ODD_SHARE = 0.25
_ESSENTIAL_SHARE = 0.5

_TERSE, _FULL = (220, 45), (600, 100)  # bytes for a template, and for each thing that varies
_WIDER = {FATAL: 2.5, ERROR: 1.5, WARNING: 1.5}
_CROWD_LINES = 8
_FEW = 3  # lines of a kind, which are shown whole if they are short
_UNUSUAL_SHARE = 0.02
_COMMON_KINDS = 5
_MAX_KINDS = 150  # more than a page holds
_FOOTER_BYTES = 110
_ODD_LINES = _LAST_LINES = 3
_TRACE_LINES, _SHOWN_FRAMES = 200, 3
_LIBRARY = r"-packages/|/lib/python|node_modules|node:|\bat (?:java|jdk|sun|org\.(?:spring|apache))"


class Kind:
    """A group of lines, as the page shows it."""

    def __init__(self, lines: Lines, group: Group[Level]) -> None:
        self._lines, self._group = lines, group
        self.rank, self.word = group.label
        self.numbers = group.numbers
        self.first, self.count = group.numbers[0], len(group.numbers)
        self.position = ({FATAL: _FATAL, ERROR: _ERRORS}.get(self.rank, _OTHERS), self.first)

    @cached_property
    def template(self) -> Template:
        group = self._group
        places = []
        if time := time_of(group.example):
            for place, token in enumerate(group.tokens):
                start, end = token.span()
                if start < time.end and end > time.start:
                    outside = group.example[start : time.start] + group.example[time.end : end]
                    places += [place] * (not any(map(str.isalpha, outside)))
        clock = range(places[0], places[-1] + 1) if places else range(0)
        if clock.start == 1 and [x[0] for x in group.tokens[: clock.stop + 1 : clock.stop]] == [
            "[",
            "]",
        ]:
            clock = range(clock.stop + 1)
        return Template(group, clock)

    def ends(self) -> tuple[int, int]:
        """The earliest line and the latest: by time where that sorts as text, or else by place."""
        time = time_of(self._group.example)
        if self.count > 1 and time and time.sorts_as_text:
            return self.template.clock_ends
        return self.first, self._group.numbers[-1]


class Log:
    def __init__(self, lines: Lines) -> None:
        self._lines = lines

    @cached_property
    def _grouping(self) -> Grouping[Level]:
        return Grouping(self._lines, level_of, sorting_key)

    @cached_property
    def _kinds(self) -> list[Kind]:
        """Gravest first, then commonest."""
        kinds = [Kind(self._lines, group) for group in self._grouping.groups]
        return sorted(kinds, key=lambda kind: (kind.rank, -kind.count))

    def write(self, page: Page, wish: Wish) -> None:
        page.put((_TITLE,), self._title())
        shown: dict[Kind, None] = {}

        def show(kinds: Iterable[Kind], share: float, rooms: tuple[int, int] = _TERSE) -> None:
            with within(page, share):
                for kind in islice(kinds, _MAX_KINDS):
                    if page.room > 0 and self._put(page, kind, *rooms):
                        shown[kind] = None
                    elif page.room < WIDTH // 2 and kind not in shown:
                        break

        def unseen(kinds: Iterable[Kind]) -> Iterable[Kind]:
            return (kind for kind in kinds if kind not in shown)

        grave = [kind for kind in self._kinds if kind.rank <= ERROR]
        if wish.essentials:
            show(grave, _ESSENTIAL_SHARE)
            return
        page.room -= _FOOTER_BYTES
        show(grave, _GRAVE_SHARE)
        show((x for x in self._kinds if x.numbers[-1] == self._lines.total), _TRACE_SHARE)
        with within(page, _TRACE_SHARE):
            for kind in list(shown):
                self._put_trace(page, kind)
        by_count = sorted(self._kinds, key=lambda kind: -kind.count)
        show(unseen(by_count[:_COMMON_KINDS]), _COMMON_SHARE)
        show(unseen(kind for kind in self._kinds if kind.rank <= SUSPECT), _WARNING_SHARE)
        with within(page, _ODD_SHARE):
            self._put_odd_lines(page, list(shown))
        show([kind for kind in grave if kind in shown], _TRACE_SHARE, _FULL)
        show(unseen(_alternately(by_count, _rarest_first(by_count))), 1)
        show(list(shown), 1, _FULL)
        self._put_odd_lines(page, list(shown))
        for number in range(self._lines.total, max(self._lines.total - _LAST_LINES, 0), -1):
            if not page.quote(number):
                break
        page.room += _FOOTER_BYTES
        page.put((_LEFT_OUT,), self._footer(list(unseen(self._kinds))))

    def _title(self) -> str:
        ends = zip(("first", "last"), self._outer_times, strict=False)
        span = "".join(f", {end} line at {_spelt(time)}" for end, time in ends)
        return f"[log{span}{self._levels(self._kinds)}. Like lines are grouped; <…> is what varies]"

    def _footer(self, kinds: Sequence[Kind]) -> str:
        ungrouped = sum(map(len, self._grouping.ungrouped.values()))
        if not (lines := sum(kind.count for kind in kinds) + ungrouped):
            return ""
        many = "many kinds" if ungrouped else counted(len(kinds), "kind")
        return f"[not shown: {counted(lines, 'line')} of {many}{self._levels(kinds)}]"

    def _put(self, page: Page, kind: Kind, room: int, slot_room: int) -> bool:
        room = int(room * _WIDER.get(kind.rank, 1))
        size = sum(len(self._lines[number]) for number in kind.numbers[:_FEW])
        if kind.count == 1 or (kind.count <= _FEW and size <= room):
            return self._put_lines(page, kind.position, kind.numbers, room)
        facts = "at least " * ((kind.rank, kind.word) in self._grouping.ungrouped)
        facts += counted(kind.count, "line")
        near = [self._time_near(number, -1) for number in kind.ends() if self._outer_times]
        if len(ends := [time for time in near if time]) == 2:
            facts += f", {self._span(*ends)}"
        facts += f"; first: line {kind.first}" * (kind.rank < ROUTINE)
        return page.put(kind.position, f"[{facts}] {kind.template.render(room, slot_room)}")

    def _put_lines(
        self, page: Page, at: Position, numbers: Sequence[int], width: int, marker: str = ""
    ) -> bool:
        text = "\n".join(marker + numbered(self._lines, number, width) for number in numbers)
        return page.put(at, text, [(number, number) for number in numbers])

    def _put_trace(self, page: Page, kind: Kind) -> None:
        """The frames of the first line's stack trace that are nearest to the fault."""

        def is_trace(number: int) -> bool:
            return 0 < number <= self._lines.total and continues(self._text(number))

        below = takewhile(is_trace, range(kind.first + 1, kind.first + _TRACE_LINES))
        frames = [n for n in below if self._text(n).strip()]
        if any(self._text(n).startswith("Traceback") for n in frames[:1]):
            return  # Python names the error under its frames, and that line is a kind of its own
        above = takewhile(is_trace, range(kind.first - 1, kind.first - _TRACE_LINES, -1))
        if not time_of(self._text(kind.first)):
            frames = [n for n in above if ' File "' in self._text(n)] or frames
        own = [n for n in frames if not re.search(_LIBRARY, self._text(n))]
        if chosen := sorted((own or frames)[:_SHOWN_FRAMES]):
            at = (*kind.position, 0) if chosen[0] > kind.first else (kind.position[0], chosen[0])
            self._put_lines(page, at, chosen, WIDTH // 2)

    def _put_odd_lines(self, page: Page, kinds: Sequence[Kind]) -> None:
        """Lines that hold a failure, a rare value or an outlier where their like hold none."""
        found = [
            (turn, oddity.urgency, oddity.total, kind.rank, at, number)
            for at, kind in enumerate(kinds)
            if kind.count > _FEW
            for column in kind.template.slots.values()
            if not column.first.startswith("[")
            for oddity in column.oddities()
            if oddity.urgency <= RARE and oddity.total <= max(1, kind.count * _UNUSUAL_SHARE)
            for turn, number in enumerate(oddity.rows)
        ]
        taken: dict[int, set[int]] = defaultdict(set)
        for *_, at, number in sorted(found):
            numbers, position = sorted(taken[at] | {number}), (*kinds[at].position, 1)
            marker = "[an odd one] "
            if len(numbers) <= _ODD_LINES and self._put_lines(
                page, position, numbers, WIDTH, marker
            ):
                taken[at].add(number)

    def _text(self, number: int) -> str:
        return self._lines[number][: 4 * WIDTH].decode("utf-8", "replace")

    def _time_near(self, number: int, step: int) -> Time | None:
        """The time of this line or, if it has none, of the next in this direction that has."""
        numbers = range(number, number + step * _TRACE_LINES, step)
        found = (time_of(self._text(n)) for n in numbers if 0 < n <= self._lines.total)
        return next(filter(None, found), None)

    def _span(self, early: Time, late: Time) -> str:
        """Names no day where that is the one on which the log both starts and ends."""
        if early.day != late.day:
            return f"{_spelt(early)} to {_spelt(late)}"
        is_known = {time.day for time in self._outer_times} == {early.day}
        start = early.clock if is_known else _spelt(early)
        return start + f" to {late.clock}" * (late.clock != early.clock)

    @cached_property
    def _outer_times(self) -> list[Time]:
        ends = self._time_near(1, 1), self._time_near(self._lines.total, -1)
        return [time for time in ends if time]

    def _levels(self, kinds: Sequence[Kind]) -> str:
        """The lines of each level, the ungrouped included. Nothing, if most lines name none."""
        if sum(x.count if x.word else -x.count for x in self._kinds) < 0:
            return ""
        counts: Counter[Level] = Counter()
        for kind in kinds:
            counts[Level(kind.rank, kind.word)] += kind.count
        counts.update({level: len(lines) for level, lines in self._grouping.ungrouped.items()})
        words: Counter[str] = Counter()
        for level in sorted(counts, reverse=True):
            words[level.word] += counts[level]
        named = [f"{word} ×{count:,}" for word, count in reversed(words.items()) if word]
        return ": " * bool(named) + ", ".join(named)


def _spelt(time: Time) -> str:
    return f"{time.day} {time.clock}".strip()


def _rarest_first(kinds: Sequence[Kind]) -> list[Kind]:
    """A rare line amid routine ones is an event. A crowd of them is mostly a start-up."""
    rare = {kind.first for kind in kinds if kind.count <= _FEW}

    def crowd(kind: Kind) -> int:
        return len(rare.intersection(range(kind.first - _CROWD_LINES, kind.first + _CROWD_LINES)))

    return sorted(kinds, key=lambda kind: (max(kind.count, _FEW), crowd(kind)))


def _alternately(some: Sequence[Kind], others: Sequence[Kind]) -> Iterable[Kind]:
    return chain.from_iterable(zip(some, others, strict=True))
