"""Tells when a log's lines were written, in as few bytes as leave no doubt."""

import re
from collections.abc import Sequence
from functools import cached_property

from ctxsieve.digest.data.dates import MONTH_NUMBERS
from ctxsieve.digest.data.excerpts import text_of
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.logs.fields import ROUTINE, Time, is_frame, named_level, time_of

_REACH = 200  # lines, within which one without a time belongs to one that has
_WITHIN_THE_HOUR = r":\d\d:\d\d(?:[.,]\d+)?(?![:\d])"
_YEAR = r"^\d{4}[-/.]|[-/. ]\d{4}$"
_HALF_YEAR = 6  # months


class Timeline:
    def __init__(self, lines: Lines) -> None:
        self._lines = lines

    def whole(self) -> str:
        """When the first line and the last were written. A merged log may reach beyond them."""
        return "first line at {}, last at {}".format(*self._ends) if self._ends else ""

    def span(self, first: int, last: int) -> str:
        """Names no day or year in which the log both starts and ends."""
        early = self._time(first) if self._ends else None
        late = self._time(last) if early and last != first else early
        if not (early and late):
            return ""
        if early.day != late.day:
            return f"{self._dated(early)} to {self._dated(late)}"
        is_implied = {time.day for time in self._ends} == {early.day}
        start = early.clock if is_implied else self._dated(early)
        return start + f" to {late.clock}" * (late.clock != early.clock)

    def _dated(self, time: Time) -> str:
        years = {tuple(re.findall(_YEAR, x.day)) for x in (*self._ends, time)}
        day = re.sub(_YEAR, "", time.day) if len(years) == 1 else time.day
        return f"{day} {time.clock}".strip()

    @cached_property
    def _ends(self) -> list[Time]:
        ends = self._near(1, 1)[0], self._near(self._lines.total, -1)[0]
        return [time for time in ends if time] * all(ends)

    def _time(self, number: int) -> Time | None:
        """An exception has the time of the error or warning under which it stands."""
        time, line = self._near(number, -1)
        if line == (own := text_of(self._lines, number)):
            return time
        level = named_level(line)
        return time if level and level.rank < ROUTINE and not named_level(own) else None

    def _near(self, number: int, step: int) -> tuple[Time | None, str]:
        """The nearest line in this direction that has a time, and that time."""
        numbers = range(number, number + step * _REACH, step)
        lines = (text_of(self._lines, n) for n in numbers if 0 < n <= self._lines.total)
        timed = ((time_of(line), line) for line in lines if not is_frame(line))
        return next((pair for pair in timed if pair[0]), (None, ""))


class Period:
    """Finds the earliest and the latest of some lines, which a log need not have in that order."""

    def __init__(self, example: Time) -> None:
        self._sorts_as_text = example.sorts_as_text
        self._ends: list[tuple[object, int]] = []
        self._days: set[str] = set()

    def add(self, stamps: list[str], numbers: Sequence[int]) -> None:
        """`stamps` are the times of these lines as they are written."""
        ranked = list(zip(stamps, numbers, strict=True))
        ends: list[tuple[object, int]] = [min(ranked), max(ranked)]
        if not self._sorts_as_text:
            # Within an hour all times do sort as text, so few have to be read.
            ranked.sort()
            hours = re.sub(_WITHIN_THE_HOUR, "", "\n".join(x for x, _ in ranked)).split("\n")
            pairs = list(zip(hours, ranked, strict=True))
            some = [*dict(pairs).values(), *dict(reversed(pairs)).values()]
            ends = [(self._moment(stamp), number) for stamp, number in some]
        self._ends = sorted(self._ends + ends)
        del self._ends[1:-1]

    def ends(self) -> tuple[int, int] | None:
        """None where times cannot be ordered: without a day, or with days such as 01/02."""
        days = [_day(day) for day in self._days]
        months = [month for day in days if day and not day[0] for month in day[1:2]]
        may_pass_new_year = months and max(months) - min(months) > _HALF_YEAR
        if "" in self._days or may_pass_new_year or (len(days) > 1 and not all(days)):
            return None
        return self._ends[0][1], self._ends[-1][1]

    def _moment(self, stamp: str) -> tuple[int, ...]:
        time = time_of(stamp)
        self._days.add(time.day if time else "")
        if not (time and time.day):
            return ()
        hour, minute, second = map(int, re.findall(r"\d+", time.clock))
        if time.clock.endswith("M"):
            hour = hour % 12 + 12 * time.clock.endswith("PM")
        return *_day(time.day), hour, minute, second


def _day(text: str) -> tuple[int, ...]:
    """The year (0 if there is none), the month and the day. Empty if their order is in doubt."""
    numbers, name = re.findall(r"\d+", text), re.search("[A-Za-z]+", text)
    if not name:
        return tuple(map(int, numbers)) if numbers and len(numbers[0]) >= 4 else ()
    day, year, *_ = *numbers, "0"
    return int(year), MONTH_NUMBERS.get(name[0].lower(), 0), int(day)
