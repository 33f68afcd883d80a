"""Finds the range of a column's dates, where their order is beyond doubt."""

import re
from collections.abc import Sequence

from ctxsieve.digest.data.values import BLANKS

_ISO = "0000-00-00"
_SECOND_CHARS = len("2027-01-02T10:15:01")
_LONGEST = len("2027-01-02T10:15:01.123456789+00:00")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
MONTH_NUMBERS = {name: number for number, name in enumerate(_MONTHS, 1)}
_WRITTEN = (
    r"(?a)(\d{1,4}|[A-Za-z]{3,9})[-/. ](\d\d?|[A-Za-z]{3,9}),?[-/. ](\d{1,4})(?=$|[ T]\d\d?:)"
)
_ORDERS = ((0, 1, 2), (2, 1, 0), (2, 0, 1))  # where the year, the month and the day stand

Dated = tuple[tuple[int, int, int], str]


class Dates:
    """Reads a column in every order of year, month and day, until a value rules that out."""

    def __init__(self) -> None:
        self._iso: list[str] = []
        self._zones: set[str] = set()
        self._readings: dict[tuple[int, int, int], list[Dated]] = {x: [] for x in _ORDERS}

    @property
    def latest(self) -> str:
        """As it is written, where dates sort as text; else a value that no column holds."""
        return self._iso[-1] if self._iso else "\0"

    def add(self, values: Sequence[str], outlines: set[str]) -> bool:
        """Whether the column can still have a range."""
        if not (outlines := outlines - BLANKS):
            return True
        if max(map(len, outlines)) > _LONGEST or not all("0000" in x for x in outlines):
            return False
        dates = set(values) - BLANKS
        if all(outline.startswith(_ISO) for outline in outlines):
            return not any(self._readings.values()) and self._add_iso(dates, outlines)
        return not self._iso and self._add_written(dates)

    def _add_iso(self, dates: set[str], outlines: set[str]) -> bool:
        """Within one time zone, these sort as text."""
        if any(outline[len(_ISO) :].strip("T0:., Z") for outline in outlines):
            self._zones |= {date[_SECOND_CHARS:].lstrip(".,0123456789") for date in dates}
        self._iso = [min([*self._iso, *dates]), max([*self._iso, *dates])]
        return len(self._zones) <= 1

    def _add_written(self, dates: set[str]) -> bool:
        days = set()
        for date in dates:
            if not (match := re.match(_WRITTEN, date)):
                return False
            days.add((match.groups(), match[0]))
        for order, ends in list(self._readings.items()):
            found = [
                (day, text) for parts, text in days if (day := _day(*(parts[x] for x in order)))
            ]
            if len(found) == len(days):
                self._readings[order] = [min(ends + found), max(ends + found)]
            else:
                del self._readings[order]
        return bool(self._readings)

    def describe(self) -> str:
        """Empty if there are no dates, or the possible orders disagree."""
        ranges = {" to ".join(text for _, text in ends) for ends in self._readings.values()}
        return " to ".join(self._iso) or (ranges.pop() if len(ranges) == 1 else "")


def _day(year: str, month: str, day: str) -> tuple[int, int, int] | None:
    number = int(month) if month.isdigit() else MONTH_NUMBERS.get(month[:3].lower(), 0)
    if len(year) == 4 and year.isdigit() and 0 < number <= 12 and day.isdigit() and int(day) <= 31:
        return int(year), number, int(day)
    return None
