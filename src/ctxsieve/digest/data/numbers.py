"""Finds the range of a column's numbers, however they are written: 1,234.50, 1.234,50 €, 12ms."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress
from operator import itemgetter, mul
from typing import Any, NamedTuple

# These patterns read a value's outline, in which every digit is 0. A column has few outlines.
_NUMBER = (
    r"(?P<sign>[-+−(]?)(?P<currency>[A-Z]{0,2}[$€£¥₩₹] ?|[A-Z]{3} )?(?P<minus>-?)"
    r"(?P<digits>(?:0|[.,](?=0)|(?<=0)[ '’\xa0\u202f](?=000))+(?:[eE][-+]?0{1,2}|[eE]-000)?)"
    r"\s?(?P<unit>[^\W\d][^\W\d]{0,7}(?:/[a-z]+)?|[%€$£]|°[CF]?)?(?P<close>\)?)"
)
_DIGITS = (
    r"(?:0{0,15}|0{1,3}(?:G000)+|0{1,2}(?:G00)+G000)(?:D0+)?(?:[eE].*)?"  # more digits make an id
)
_GROUPING = " '’\xa0\u202f"
_MAX_UNITS = 8
_MAIN_SHARE = 0.75  # of the numbers
ENDS = 40
"""So many of the lowest numbers and of the highest are kept."""
_SECONDS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600, "d": 86400}
_ORDINALS = dict.fromkeys(["st", "nd", "rd", "th"], 1)
_BYTES = {"": 1, "B": 1} | {
    prefix + suffix: (1000 if suffix == "B" else 1024) ** power
    for power, prefixes in enumerate(("Kk", "M", "G", "T"), 1)
    for prefix in prefixes
    for suffix in ("", "B", "i", "iB")
}


class Notation(NamedTuple):
    digits: slice
    sign: int
    unit: str
    marks: str
    """The decimal marks under which the digits make sense: `0,000` has both, `0,0` one."""


class Extreme(NamedTuple):
    number: float
    written: str
    row: Any


class Spread:
    """The ends and the moments of some numbers."""

    def __init__(self) -> None:
        self.count = 0
        self.sum = self._squares = 0.0
        self.ends: list[Extreme] = []
        """The lowest few and the highest few, rising."""

    def add(self, numbers: list[float], written: Sequence[str], rows: Sequence[Any]) -> None:
        self.count += len(numbers)
        self.sum += sum(numbers)
        self._squares += sum(map(mul, numbers, numbers))
        inner = [end.number for end in self.ends[ENDS - 1 : -ENDS + 1]]
        if len(inner) < 2 or min(numbers) < inner[0] or max(numbers) > inner[-1]:
            order = sorted(range(len(numbers)), key=numbers.__getitem__)
            del order[ENDS:-ENDS]
            self.keep([Extreme(numbers[at], written[at], rows[at]) for at in order])

    def keep(self, ends: list[Extreme]) -> None:
        self.ends = sorted(self.ends + ends, key=itemgetter(0))
        del self.ends[ENDS:-ENDS]

    def deviations(self, number: float) -> float:
        """How many standard deviations `number` is from the mean; 0 if there is none."""
        mean = self.sum / (self.count or 1)
        variance = self._squares / (self.count or 1) - mean * mean
        return abs(number - mean) / variance**0.5 if variance > 1e-9 * mean * mean else 0


class Numbers:
    """Reads a column with each decimal mark in `marks`, until one of its values rules that out."""

    def __init__(self, marks: str) -> None:
        self.count = 0
        self._readings: dict[str, dict[str, Spread]] = {mark: {} for mark in marks}

    def add(self, values: Sequence[str], outlines: Sequence[str], rows: Sequence[Any]) -> None:
        """Takes the numbers among `values`."""
        found = {outline: form for outline in set(outlines) if (form := notation(outline))}
        # No group of thousands follows a lone zero.
        starts = "\n" + "\n".join(values).replace("-", "") if len(self._readings) > 1 else ""
        for mark in list(self._readings):
            fits = all(mark in form.marks for form in found.values())
            if not fits or f"\n0{_other(mark)}" in starts:
                del self._readings[mark]
        for unit in {form.unit for form in found.values()}:
            forms = {outline: form for outline, form in found.items() if form.unit == unit}
            mask = list(map(forms.__contains__, outlines))
            written, at = list(compress(values, mask)), list(compress(rows, mask))
            self.count += len(written)
            for mark, spreads in self._readings.items():
                if all(not outline.strip("-0" + "." * (mark == ".")) for outline in forms):
                    numbers = list(map(float, written))
                else:
                    pairs = zip(written, compress(outlines, mask), strict=True)
                    numbers = [_read(value, forms[outline], mark) for value, outline in pairs]
                spreads.setdefault(unit, Spread()).add(numbers, written, at)
        if any(len(spreads) > _MAX_UNITS for spreads in self._readings.values()):
            self._readings.clear()

    def spread(self) -> Spread | None:
        """None unless the numbers can be compared, and their order is beyond fair doubt."""
        spreads = self._spreads()
        return spreads[0] if spreads and (self._agree() or self._has(",")) else None

    def can_compare(self) -> bool:
        """Not so `2013FAIL` and `2012PASS`, which only look like figures with units."""
        return bool(self.count and (self._spreads() or self._of_main_unit()))

    def describe(self, *, with_mean: bool) -> str:
        spreads = self._spreads()
        if not (spread := self.spread()):
            if not spreads and (main := self._of_main_unit()):
                ends = f"{main.ends[0].written} to {main.ends[-1].written}"
                return f"{ends} in {main.count:,}, and {self.count - main.count:,} in other units"
            return 'no range ("." may mark decimals or thousands)'
        text = f"{spread.ends[0].written} to {spread.ends[-1].written}"
        if not self._agree():
            return text + ' if "," groups thousands'
        if with_mean and spread.count and spread.sum == spreads[-1].sum:
            mean = spread.sum / spread.count
            text += f", mean {mean:.0f}" if 1e4 <= abs(mean) < 1e15 else f", mean {mean:.4g}"
        return text

    def sums_to(self, value: str, outline: str, *, is_among: bool) -> bool:
        """Whether `value` is the total of the other numbers, give or take their rounding."""
        form = notation(outline)
        for mark, spreads in self._readings.items():
            if form and mark in form.marks and (spread := spreads.get(form.unit)):
                number = _read(value, form, mark)
                others, total = spread.ends[: -is_among or None], spread.sum - number * is_among
                if others and number > others[-1].number and abs(number - total) < number / 1000:
                    return True
        return False

    def _of_main_unit(self) -> Spread | None:
        mains = [max(x.values(), key=lambda spread: spread.count) for x in self._readings.values()]
        is_sure = len({(x.ends[0].written, x.ends[-1].written) for x in mains}) == 1
        return mains[0] if is_sure and mains[0].count > _MAIN_SHARE * self.count else None

    def _spreads(self) -> list[Spread]:
        return [spread for units in self._readings.values() if (spread := _combined(units))]

    def _agree(self) -> bool:
        return len({(x.ends[0].written, x.ends[-1].written) for x in self._spreads()}) == 1

    def _has(self, mark: str) -> bool:
        return any(mark in end.written for spread in self._spreads() for end in spread.ends)


@lru_cache(maxsize=1024)
def notation(outline: str) -> Notation | None:
    match = re.fullmatch(_NUMBER, outline) if "0" in outline[:8] else None
    if not match or (match["sign"] == "(") != bool(match["close"]):
        return None
    marks = ""
    for mark in ".,":
        roles = dict.fromkeys(_GROUPING + _other(mark), "G") | {mark: "D"}
        marks += mark * bool(re.fullmatch(_DIGITS, match["digits"].translate(str.maketrans(roles))))
    sign = -1 if match["minus"] or match["sign"] not in "+" else 1
    unit = (match["currency"] or "").strip() + (match["unit"] or "")
    return Notation(slice(*match.span("digits")), sign, unit, marks) if marks else None


def _read(value: str, form: Notation, mark: str) -> float:
    digits = value[form.digits].replace(_other(mark), "").replace(mark, ".")
    return form.sign * float("".join(digits.replace("'", "").replace("’", "").split()))


def _other(mark: str) -> str:
    return "," if mark == "." else "."


def _combined(spreads: dict[str, Spread]) -> Spread | None:
    """One spread for all units, if they measure the same thing. Of several, it has no mean."""
    if len(spreads) <= 1:
        return next(iter(spreads.values()), None)
    for scales in (_SECONDS, _BYTES, _ORDINALS):
        if spreads.keys() <= scales.keys():
            whole = Spread()
            for unit, spread in spreads.items():
                whole.keep([end._replace(number=end.number * scales[unit]) for end in spread.ends])
            return whole
    return None
