"""Sums up the values of one column or field exactly, batch by batch, and finds the odd ones."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any

from ctxsieve.digest.data.dates import Dates
from ctxsieve.digest.data.numbers import Extreme, Numbers, notation
from ctxsieve.digest.data.tally import (
    ENOUGH_ROWS,
    EXTREME,
    GRAVE,
    LONG_TAIL,
    MAX_DISTINCT,
    RARE,
    RARE_SHARE,
    Oddity,
    Tally,
)
from ctxsieve.digest.data.values import (
    BLANKS,
    VALUE_BYTES,
    brief,
    is_grave,
    outlines_of,
    pattern_of,
    shared_folder,
)
from ctxsieve.digest.wording import times

_FEW = 3
_CODES, _CODES_BYTES = 8, 150
_COMMON_SHARE = 0.03  # of the rows; a value in fewer is no news
_WORDS_SHARE = 0.25  # a column with more is not one of numbers
_LEAST_FOLDER = 8  # characters; `"GET /` tells nothing
_LOPSIDED = 1.5
_RANKED = 10  # rows
_PEAK = 4  # times the mean
_OUTLIER_DEVIATIONS = 4
_OPAQUE = r"(?:sha\d+[-:])?(?:[\da-f]{24,}|(?=.*\d)(?=.*[A-Z])(?!/)[A-Za-z\d+/]{24,}=*)"
_SHORT = "short"
_VERSION = r"(?:(?<![A-Za-z])(?i:version)|Version)$"  # 1.10 comes after 1.9
_LABEL = r"(?:(?<![A-Za-z])(?i:[pug]?id|ppid|port|year|zip|code|number|no|line)|[a-z]I[dD])$"


class Column:
    """A *row* is whatever the caller needs to show a value's place: a line number, a record.

    Numbers may be mere labels, as its `name` can tell. `marks` are the possible decimal marks.
    """

    def __init__(self, name: str = "", marks: str = ".,") -> None:
        self._name = name
        self.count = 0
        self.first = ""
        self._values = Tally()
        self._patterns = Tally()  # of the values that are not numbers
        self._parts = Tally()  # of values such as 12/13, by whether the two are equal
        self.blanks = 0
        is_version = "ersion" in name.lower() and re.search(_VERSION, name)
        self._numbers: Numbers | None = None if is_version else Numbers(marks)
        self._dates: Dates | None = Dates()
        self._latest: Any = None  # the row

    def add(self, values: Sequence[str], rows: Sequence[Any]) -> None:
        if not values:
            return
        self.count += len(values)
        self.first = self.first or next(filter(None, values), "")
        if not self._values.overflowed:
            self._values.add(values, values, rows)
        if self.first.replace("/", "", 1).isdigit() and "/" in self.first:
            self._parts.add(list(map(_completeness, values)), values, rows)
        if not BLANKS.isdisjoint(values):
            self.blanks += sum(map(BLANKS.__contains__, values))
        if self._numbers is None and self._dates is None and self._patterns.overflowed:
            return
        outlines = outlines_of(values)
        words = set(outlines)
        if self._dates and not self._dates.add(values, words):
            self._dates = None
        if self._dates and self._dates.latest in values:
            self._latest = rows[values.index(self._dates.latest)]
        if self._numbers:
            words = {outline for outline in words if not notation(outline)}
            if sum(map((words - BLANKS).__contains__, outlines)) > self.count * _WORDS_SHARE:
                self._numbers, words = None, set(outlines)
                self._patterns.overflowed |= self.count > len(values)  # earlier numbers are missing
            else:
                self._numbers.add(values, outlines, rows)
        if words and not self._patterns.overflowed:
            patterns = {outline: pattern_of(outline) for outline in words}
            mask = list(map(words.__contains__, outlines))
            keys = list(map(patterns.__getitem__, compress(outlines, mask)))
            self._patterns.add(keys, list(compress(values, mask)), list(compress(rows, mask)))

    def is_constant(self) -> bool:
        return len(self._values.counts) == 1

    def is_dull(self) -> bool:
        """Links, hashes and blanks say little for their bytes."""
        is_opaque = self.first.startswith("http") or re.fullmatch(_OPAQUE, self.first)
        return self.blanks == self.count or bool(is_opaque)

    def sums_to(self, value: str, *, is_among: bool) -> bool:
        [outline] = outlines_of([value])
        return bool(self._numbers and self._numbers.sums_to(value, outline, is_among=is_among))

    def describe(self, room: int) -> str:
        """In about `room` bytes. Every figure is exact."""
        values, patterns = self._values, self._patterns
        if self.is_constant():
            length = f" [{len(self.first):,} characters in all]" * (len(self.first) > 2 * room)
            return times([(brief(self.first, room) + length, self.count)])[0]
        if numbers := self._quantities():
            has_mean = self.count >= ENOUGH_ROWS and not self._are_labels(numbers)
            text = numbers.describe(with_mean=has_mean)
            if patterns.overflowed:
                return f"{text}; {self.count - numbers.count:,} are not numbers"
            return text + f"; not numbers: {patterns.listed(room // 2)}" * bool(patterns.counts)
        blanks = f"; {self.blanks:,} blank" * bool(self.blanks)
        if (days := self._days()) and not 0 < len(values.counts) <= _FEW:
            return days + blanks
        if self._are_codes():
            return values.listed(max(room, _CODES_BYTES))
        if values.is_category() or values.fits(room):
            return values.listed(room)
        distinct = f"over {MAX_DISTINCT:,}" if values.overflowed else f"{len(values.counts):,}"
        if self._has_patterns():
            return f"{distinct} distinct, with # for digits: {patterns.listed(room)}"
        if 0 < len(values.counts) < self.count:
            return f"{distinct} distinct: {values.listed(room // 2)}"
        return f"{distinct} distinct, such as {brief(self.first, min(room, VALUE_BYTES))}{blanks}"

    def sketch(self, room: int) -> str:
        """For use within a line: where no figure would tell anything, one value stands for all."""
        values, numbers = self._values, self._quantities()
        if numbers and numbers.spread() and numbers.count == self.count:
            return numbers.describe(with_mean=False)
        is_skewed = max(values.counts.values(), default=0) > max(_FEW, self.count * _COMMON_SHARE)
        if self._are_codes() or self._days() or (numbers and numbers.spread()):
            return self.describe(room)
        if is_skewed or values.fits(room):
            return values.listed(room)
        if "/" in self.first and self._has_patterns():  # routes, such as /orders/#
            return self._patterns.listed(room)
        if _LEAST_FOLDER < len(folder := shared_folder(values.counts)) <= room:
            example = brief(self.first[len(folder) :], room // 2)
            return f"{len(values.counts):,} distinct in {folder}, such as {example}"
        return f"{brief(self.first, room)}, …"

    def _days(self) -> str:
        return self._dates.describe() if self._dates else ""

    def _are_codes(self) -> bool:
        """A few numbers, such as 200 and 404, are better counted than given as a range."""
        numbers = self._numbers
        return bool(numbers and numbers.count) and 0 < len(self._values.counts) <= _CODES

    def _has_patterns(self) -> bool:
        patterns = self._patterns
        return (
            not self._numbers and patterns.is_category() and 1 < len(patterns.counts) <= LONG_TAIL
        )

    def _quantities(self) -> Numbers | None:
        numbers = self._numbers
        return numbers if numbers and numbers.can_compare() and not self._are_codes() else None

    def _are_labels(self, numbers: Numbers) -> bool:
        """Of ids, ports and years, the mean and the highest say nothing."""
        spread, repeats = numbers.spread(), 0 < len(self._values.counts) < self.count
        is_serial = spread and spread.ends[0].written == self.first and not repeats
        return bool((is_serial and self.first.isdigit()) or re.search(_LABEL, self._name))

    def oddities(self, ranked: int = _RANKED) -> Iterator[Oddity]:
        if numbers := self._quantities():
            yield from self._extremes(numbers, ranked)
        if self._dates and self._latest and not self.is_constant():
            yield Oddity(EXTREME, "the latest {}", 0, [self._latest], [self._dates.latest])
        yield from self.odd_words()

    def peaks(self) -> Iterator[tuple[float, Extreme]]:
        """The figures that are far above the others, each with its multiple of the mean."""
        numbers = self._quantities()
        if numbers and (spread := numbers.spread()) and spread.sum > 0:
            for end in spread.ends[::-1][:_RANKED]:
                times = end.number * spread.count / spread.sum
                if times > _PEAK and spread.deviations(end.number) > _OUTLIER_DEVIATIONS:
                    yield times, end

    def odd_words(self) -> Iterator[Oddity]:
        if self.is_constant():
            return
        if numbers := self._quantities():
            if self.count - numbers.count <= self.count * RARE_SHARE:
                yield from self._patterns.oddities(RARE, "no number in {}", self._patterns.examples)
            return
        if _SHORT in self._parts.rare():
            yield from self._parts.oddities(GRAVE, "an incomplete {}", [_SHORT])
        by_value = self._values.is_category() and self._values.examples
        tally = self._values if by_value else self._patterns
        if tally.is_category():
            grave = {key for key, examples in tally.examples.items() if is_grave(examples[0][1])}
            # What most rows have is told by its count.
            common = {key for key in grave if tally.counts[key] * 2 >= self.count}
            grave -= common
            claim = "some of the failures in {}" if common else "a word of failure in {}"
            yield from tally.oddities(GRAVE, claim, grave)
            yield from tally.oddities(RARE, "a rare value in {}", tally.rare() - grave)

    def _extremes(self, numbers: Numbers, ranked: int) -> Iterator[Oddity]:
        if not (spread := numbers.spread()) or self.count < ENOUGH_ROWS:
            return
        if re.search(_LABEL, self._name):
            return
        negative = [end for end in spread.ends if end.number < 0]
        if 0 < len(negative) <= min(_RANKED, self.count * RARE_SHARE):
            _, values, rows = zip(*negative, strict=True)
            yield Oddity(RARE, "a negative {}", len(negative), rows, values)
        low, high = (spread.deviations(spread.ends[at].number) for at in (0, -1))
        # The long tail is the news: the slowest calls, but the files with the least coverage.
        for claim, ends, is_tail in (
            ("the highest {}", spread.ends[::-1][:ranked], low < _LOPSIDED * high or not low),
            ("the lowest {}", spread.ends[:ranked], low > _LOPSIDED * high),
        ):
            is_far = spread.deviations(ends[0].number) > _OUTLIER_DEVIATIONS
            has_leader = ends[0].number != ends[-1].number and not self._are_labels(numbers)
            if is_far or (is_tail and has_leader):
                _, values, rows = zip(*ends, strict=True)
                yield Oddity(RARE if is_far else EXTREME, claim, 0, rows, values)


def _completeness(value: str) -> str:
    part, slash, whole = value.partition("/")
    return _SHORT if slash and part != whole else "whole"
