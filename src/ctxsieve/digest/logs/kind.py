"""One kind of a log's lines: its template, its ends in time, its trace and its odd lines."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from ctxsieve.digest.data.excerpts import text_of
from ctxsieve.digest.data.grouping import Group
from ctxsieve.digest.data.tally import RARE
from ctxsieve.digest.data.template import Template
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.logs.fields import WARNING, Level, continues, time_of

FEW = 3
"""A kind of up to so many lines is rare."""

_ODD_SHARE = 0.02  # a value in more of a kind's lines is told well enough by its count
_TRACE_LINES, _SHOWN_FRAMES = 200, 3
_ORIGIN = r"\[|\D*\d|(?:\w+\.){3}"
_LIBRARY = r"-packages/|/lib/python|node_modules|node:|/vendor/|\bat (?:java|jdk|sun|org\.spring)"


class OddLine(NamedTuple):
    """Sorts by need."""

    turn: int
    urgency: int
    total: int
    number: int
    value: str


class LineKind:
    def __init__(self, lines: Lines, group: Group[Level]) -> None:
        self._lines, self._group = lines, group
        self.level, self.numbers = group.label, group.numbers
        self.first, self.count = group.numbers[0], len(group.numbers)

    @cached_property
    def template(self) -> Template:
        return Template(self._group, self._clock())

    def _clock(self) -> range:
        """The places of the tokens that hold the time and nothing else."""
        line, tokens = self._group.example, self._group.tokens
        if not (time := time_of(line)):
            return range(0)
        is_bracketed = line[: time.start] == "[" and line[time.end : time.end + 1] == "]"
        start, end = time.start - is_bracketed, time.end + is_bracketed
        places = [
            place
            for place, token in enumerate(tokens)
            if token.start() < end
            and token.end() > start
            and not any(map(str.isalpha, line[token.start() : start] + line[end : token.end()]))
        ]
        return range(places[0], places[-1] + 1) if places else range(0)

    def words(self) -> list[str]:
        """The tokens of its first line, with "" for the time, level, ids, threads and loggers."""
        clock = self._clock()
        return [
            ""
            if place in clock or token[0] == self.level.word or re.match(_ORIGIN, token[0])
            else token[0]
            for place, token in enumerate(self._group.tokens)
        ]

    def gist(self, room: int, header: Sequence[str]) -> str:
        """Its first words after those of the `header` that most kinds have."""
        pairs = zip(self.words(), header, strict=False)
        start = sum(1 for _ in takewhile(lambda pair: pair[0] in ("", pair[1]), pairs))
        text = self.template.render(room, 0, start)
        if not re.search(r"\w", text):
            text = self.template.render(room, room // 2, start)
        return f"{self.level.word} {text}".lstrip() if self.level.rank <= WARNING else text

    def ends(self) -> tuple[int, int]:
        """The earliest line and the latest: by time where that sorts as text, or else by place."""
        time = time_of(self._group.example)
        if time and time.sorts_as_text:
            return self.template.clock_ends
        return self.first, self.numbers[-1]

    def frames(self) -> list[int]:
        """Of the first line's stack trace, those nearest to the fault in the project's own code."""
        below = self._trace(step=1)
        if next(iter(below.values()), "").startswith("Traceback"):
            return []  # Python names the error under its frames, and that line is a kind of its own
        above = {} if time_of(self._group.example) else self._trace(step=-1)
        frames = {number: text for number, text in above.items() if ' File "' in text} or below
        own = [number for number, text in frames.items() if not re.search(_LIBRARY, text)]
        return sorted((own or list(frames))[:_SHOWN_FRAMES])

    def _trace(self, step: int) -> dict[int, str]:
        numbers = range(self.first + step, self.first + step * _TRACE_LINES, step)
        lines = ((n, text_of(self._lines, n)) for n in numbers if 0 < n <= self._lines.total)
        return {n: text for n, text in takewhile(lambda x: continues(x[1]), lines) if text.strip()}

    def odd_lines(self) -> Iterator[OddLine]:
        """Lines with a failure, a rare value or an outlier."""
        columns = self.template.slots.values() if self.count > FEW else ()
        for column in (column for column in columns if not column.first.startswith("[")):
            for oddity in column.oddities():
                if oddity.urgency <= RARE and oddity.total <= max(1, self.count * _ODD_SHARE):
                    for turn, found in enumerate(zip(oddity.rows, oddity.values, strict=True)):
                        yield OddLine(turn, oddity.urgency, oddity.total, *found)
