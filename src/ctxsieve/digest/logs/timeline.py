"""Tells when a log's lines were written, in as few bytes as leave no doubt."""

from functools import cached_property

from ctxsieve.digest.data.excerpts import text_of
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.logs.fields import Time, time_of

_REACH = 200  # lines, within which one without a time belongs to one that has


class Timeline:
    def __init__(self, lines: Lines) -> None:
        self._lines = lines

    def whole(self) -> list[str]:
        """When the first line and the last were written. A merged log may reach beyond them."""
        ends = zip(("first", "last"), self._ends, strict=False)
        return [f"{end} line at {time}" for end, time in ends]

    def span(self, first: int, last: int) -> str:
        """Names no day where that is the one on which the log both starts and ends."""
        early, late = (self._near(number, -1) if self._ends else None for number in (first, last))
        if not (early and late):
            return ""
        if early.day != late.day:
            return f"{early} to {late}"
        start = early.clock if {time.day for time in self._ends} == {early.day} else str(early)
        return start + f" to {late.clock}" * (late.clock != early.clock)

    @cached_property
    def _ends(self) -> list[Time]:
        ends = self._near(1, 1), self._near(self._lines.total, -1)
        return [time for time in ends if time] * all(ends)

    def _near(self, number: int, step: int) -> Time | None:
        """The time of this line or, if it has none, of the next in this direction that has."""
        numbers = range(number, number + step * _REACH, step)
        found = (time_of(text_of(self._lines, n)) for n in numbers if 0 < n <= self._lines.total)
        return next(filter(None, found), None)
