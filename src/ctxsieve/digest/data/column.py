"""Sums up the values of one column or field exactly, batch by batch, and finds the odd ones."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, zip_longest
from typing import Any, NamedTuple

from ctxsieve.digest.data.numbers import Numbers, notation
from ctxsieve.digest.wording import listing, times
from ctxsieve.text.budget import clip, size

BLANKS = frozenset(
    ["", "-", "--", "–", "—", "?", "null", "NULL", "None", "<none>", "NaN", "nan"]
    + [mark for word in ("n/a", "na", "#n/a") for mark in (word, word.upper())]
)
EXAMPLES = 25
"""The rows that are remembered for one value."""

# How urgently an odd row is shown.
UNREADABLE, GRAVE, RARE, EXTREME = range(4)

_MAX_DISTINCT = 4096  # values that are counted one by one; memory is bounded by this
_MAX_KINDS = 100  # a column with more values is no category, and none of them is odd
_ENOUGH_ROWS = 12  # among fewer, nothing is odd
_FEW = 3
_RARE_SHARE = 0.1  # of the commonest value's count
_COMMON_SHARE = 0.03  # of the rows; a value in fewer is no news
_RARE_KINDS = 8  # more rare values than this are a long tail, not exceptions
_WORDS_SHARE = 0.25  # a column with more is not one of numbers
_OUTLIER_DEVIATIONS = 4
_LONG_TAIL, _LONG_TAIL_BYTES = 25, 150  # of more values than this, the first few tell enough
_OTHERS_BYTES = len(" and 2 others")
_VALUE_CHARS = 60
_READ_CHARS = 200  # of a value, for its pattern
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_DATE = "0000-00-00"
_GRAVE_WORD = (
    r"(?<!no )(?<!\b0 )(?<![a-z/.-])(?:fail|error|fatal|panic|crash|critical|unhealthy|restarting"
    r"|oomkill|evicted|notready|denied|refused|timeout|timed out|exception)"
    r"(?!\w*\W{1,3}(?:0|false|null|none)\b)"
)
_GRAVE_ENDING = r"[a-z](?:Error|Exception|BackOff|Failed|-fail)\b"


class Oddity(NamedTuple):
    urgency: int
    claim: str
    """What the rows have, with `{}` for the column's name: `a rare {}`."""
    total: int
    """The number of such rows; 0 for a ranking."""
    rows: Sequence[Any]
    values: Sequence[str]


class _Tally:
    """Counts of values, or of their patterns, with the first rows of each."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.examples: dict[str, list[tuple[Any, str]]] = {}
        self.overflowed = False

    def add(self, keys: Sequence[str], values: Sequence[str], rows: Sequence[Any]) -> None:
        self.counts.update(keys)
        if len(self.counts) > _MAX_DISTINCT:
            self.overflowed, self.counts, self.examples = True, Counter(), {}
        elif len(self.counts) > _MAX_KINDS:
            self.examples = {}
        else:
            wanted = {key for key in self.counts if len(self.examples.get(key, ())) < EXAMPLES}
            for at in compress(range(len(keys)), map(wanted.__contains__, keys)):
                if keys[at] in wanted:
                    examples = self.examples.setdefault(keys[at], [])
                    examples.append((rows[at], values[at]))
                    if len(examples) == EXAMPLES:
                        wanted.remove(keys[at])

    def is_category(self) -> bool:
        return 0 < len(self.counts) * 3 <= self.counts.total()

    def fits(self, room: int) -> bool:
        count = len(self.counts)
        return 0 < count <= _LONG_TAIL and sum(map(len, self.counts)) + 2 * count <= room

    def rare(self) -> set[str]:
        if (
            not self.is_category()
            or len(self.counts) > _LONG_TAIL
            or self.counts.total() < _ENOUGH_ROWS
        ):
            return set()
        few = max(self.counts.values()) * _RARE_SHARE
        rare = {key for key, count in self.counts.items() if count <= few}
        return rare if len(rare) <= _RARE_KINDS else set()

    def oddities(self, urgency: int, claim: str, keys: Iterable[str]) -> Iterator[Oddity]:
        """One for all `keys`, if there are any. Each has a row before any has a second."""
        if ranked := sorted(keys, key=lambda key: (self.counts[key], key)):
            turns = zip_longest(*(self.examples[key] for key in ranked))
            rows, values = zip(*filter(None, chain.from_iterable(turns)), strict=True)
            yield Oddity(urgency, claim, sum(map(self.counts.__getitem__, ranked)), rows, values)

    def _spelling(self, key: str) -> str:
        """In place of a pattern that stands for one value only, that value."""
        values = [value for _, value in self.examples.get(key, ())]
        return values[0] if len(values) == self.counts[key] and len(set(values)) == 1 else key

    def listed(self, room: int) -> str:
        """The commonest keys. If not all fit, failures come early, so as not to be hidden."""
        counts = self.counts.most_common(_MAX_KINDS)
        if len(self.counts) > _LONG_TAIL:
            room = min(room, _LONG_TAIL_BYTES)
            counts = [pair for pair in counts if pair[1] > 1 or is_grave(pair[0])] or counts
        width = max(_VALUE_CHARS, room // (len(counts) or 1))
        items = times((brief(self._spelling(key), width), count) for key, count in counts)
        joint = " | " if any(", " in item for item in items) else ", "
        if len(items) < len(self.counts) or size(joint.join(items)) > room + _OTHERS_BYTES:
            items[1:] = sorted(items[1:], key=lambda item: not is_grave(item))
            text = listing(items, room, len(self.counts), joint)
            return re.sub(r"( 1)? more$", lambda m: " 1 other" if m[1] else " others", text)
        return joint.join(items)


class Column:
    """A *row* is whatever the caller needs to show a value's place: a line number, a record.

    `marks` holds the characters that may be the decimal mark.
    """

    def __init__(self, marks: str = ".,") -> None:
        self.count = 0
        self.first = ""
        self._values = _Tally()
        self._patterns = _Tally()  # of the values that are not numbers
        self._blanks = 0
        self._numbers: Numbers | None = Numbers(marks)
        self._dates: list[str] | None = []
        self._zones: set[str] = set()

    def add(self, values: Sequence[str], rows: Sequence[Any]) -> None:
        if not values:
            return
        self.count += len(values)
        self.first = self.first or next(filter(None, values), "")
        if not self._values.overflowed:
            self._values.add(values, values, rows)
        if not BLANKS.isdisjoint(values):
            self._blanks += sum(map(BLANKS.__contains__, values))
        if self._numbers is None and self._dates is None and self._patterns.overflowed:
            return
        outlines = outlines_of(values)
        words = set(outlines)
        self._add_dates(values, words)
        if self._numbers:
            words = {outline for outline in words if not notation(outline)}
            if sum(map((words - BLANKS).__contains__, outlines)) > self.count * _WORDS_SHARE:
                self._numbers, words = None, set(outlines)
                self._patterns.overflowed |= self.count > len(values)  # earlier numbers are missing
            else:
                self._numbers.add(values, outlines, rows)
        if words and not self._patterns.overflowed:
            patterns = {outline: _pattern(outline) for outline in words}
            mask = list(map(words.__contains__, outlines))
            keys = list(map(patterns.__getitem__, compress(outlines, mask)))
            self._patterns.add(keys, list(compress(values, mask)), list(compress(rows, mask)))

    def _add_dates(self, values: Sequence[str], outlines: set[str]) -> None:
        """ISO dates of one time zone sort as text."""
        if self._dates is None or not (outlines := outlines - BLANKS):
            return
        if not all(outline.startswith(_DATE) and len(outline) < 40 for outline in outlines):
            self._dates = None
            return
        dates = set(values) - BLANKS
        if any(outline[len(_DATE) :].strip("T0:., Z") for outline in outlines):
            self._zones |= {
                date[len("2027-01-02T10:15:01") :].lstrip(".,0123456789") for date in dates
            }
        ends = [*self._dates, min(dates), max(dates)]
        self._dates = [min(ends), max(ends)] if len(self._zones) <= 1 else None

    def is_constant(self) -> bool:
        return len(self._values.counts) == 1

    def sums_to(self, value: str) -> bool:
        return bool(self._numbers and self._numbers.sums_to(value, *outlines_of([value])))

    def describe(self, room: int) -> str:
        """In about `room` bytes. Every figure is exact."""
        values, patterns = self._values, self._patterns
        if self.is_constant():
            return times([(brief(self.first, room), self.count)])[0]
        if numbers := self._quantities():
            has_mean = self.count >= _ENOUGH_ROWS and not self._is_serial(numbers)
            text = numbers.describe(with_mean=has_mean)
            if patterns.overflowed:
                return f"{text}; {self.count - numbers.count:,} are not numbers"
            return text + f"; not numbers: {patterns.listed(room // 2)}" * bool(patterns.counts)
        blanks = f"; {self._blanks:,} blank" * bool(self._blanks)
        if self._dates and not 0 < len(values.counts) <= _FEW:
            return " to ".join(self._dates) + blanks
        if self._are_codes():
            return values.listed(max(room, _LONG_TAIL_BYTES))
        if values.is_category() or values.fits(room):
            return values.listed(room)
        distinct = f"over {_MAX_DISTINCT:,}" if values.overflowed else f"{len(values.counts):,}"
        if self._has_patterns():
            return f"{distinct} distinct: {patterns.listed(room)}"
        if 0 < len(values.counts) < self.count:
            return f"{distinct} distinct: {values.listed(room // 2)}"
        return f"{distinct} distinct, such as {brief(self.first, min(room, _VALUE_CHARS))}{blanks}"

    def sketch(self, room: int) -> str:
        """For use within a line: where no figure would tell anything, one value stands for all."""
        values, numbers = self._values, self._quantities()
        if numbers and numbers.spread() and numbers.count == self.count:
            return numbers.describe(with_mean=False)
        is_skewed = max(values.counts.values(), default=0) > max(_FEW, self.count * _COMMON_SHARE)
        if self._are_codes() or self._dates or (numbers and numbers.spread()):
            return self.describe(room)
        if is_skewed or values.fits(room):
            return values.listed(room)
        if self._has_patterns() and room > _VALUE_CHARS:
            return self._patterns.listed(room)
        return f"{brief(self.first, room)}, …"

    def _are_codes(self) -> bool:
        """A few numbers, such as 200 and 404, are better counted than given as a range."""
        numbers = self._numbers
        return bool(numbers and numbers.count) and 0 < len(self._values.counts) <= _RARE_KINDS

    def _has_patterns(self) -> bool:
        patterns = self._patterns
        return (
            not self._numbers and patterns.is_category() and 1 < len(patterns.counts) <= _LONG_TAIL
        )

    def _quantities(self) -> Numbers | None:
        numbers = self._numbers
        return numbers if numbers and numbers.count and not self._are_codes() else None

    def _is_serial(self, numbers: Numbers) -> bool:
        """Whether they look like ids, of which the mean and the highest say nothing."""
        spread, repeats = numbers.spread(), 0 < len(self._values.counts) < self.count
        starts_lowest = bool(spread and spread.ends[0].written == self.first)
        return starts_lowest and self.first.isdigit() and not repeats

    def oddities(self) -> Iterator[Oddity]:
        if self.is_constant():
            return
        if numbers := self._quantities():
            yield from self._odd_among(numbers)
            return
        by_value = self._values.is_category() and self._values.examples
        tally = self._values if by_value else self._patterns
        if tally.is_category():
            grave = {key for key, examples in tally.examples.items() if is_grave(examples[0][1])}
            yield from tally.oddities(GRAVE, "an alarming {}", grave)
            yield from tally.oddities(RARE, "a rare {}", tally.rare() - grave)

    def _odd_among(self, numbers: Numbers) -> Iterator[Oddity]:
        if self.count - numbers.count <= self.count * _RARE_SHARE:
            yield from self._patterns.oddities(RARE, "no number in {}", self._patterns.examples)
        if (spread := numbers.spread()) and self.count >= _ENOUGH_ROWS:
            highest, lowest = spread.ends[:0:-1], spread.ends[:1]
            for claim, ends in ("the highest {}", highest), ("the lowest {}", lowest):
                far = [end for end in ends if spread.deviations(end.number) > _OUTLIER_DEVIATIONS]
                if far or (ends is highest and not self._is_serial(numbers)):
                    _, values, rows = zip(*(far or ends), strict=True)
                    yield Oddity(RARE if far else EXTREME, claim, 0, rows, values)


def outlines_of(values: Sequence[str]) -> list[str]:
    """The values with every digit written as 0."""
    joined = "\0".join(values).encode("utf-8", "replace")
    outlines = joined.translate(_ZEROS).decode().split("\0")
    if len(outlines) == len(values):
        return outlines
    return outlines_of([value.replace("\0", "?") for value in values])


def _pattern(outline: str) -> str:
    """`Exited (#) # hours ago`."""
    return re.sub("0+", "#", brief(outline, _READ_CHARS)) if outline else ""


def is_grave(text: str) -> bool:
    text = text[:_READ_CHARS]
    return bool(re.search(_GRAVE_WORD, text.lower()) or re.search(_GRAVE_ENDING, text))


def brief(value: str, width: int = _VALUE_CHARS) -> str:
    """`value` on one line, in about `width` bytes."""
    kept = clip(value[:width], width)
    return kept.replace("\n", "\\n") + "…" * (len(kept) < len(value)) or '""'
