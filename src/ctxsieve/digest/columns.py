"""Sums up the values of one field, batch by batch, and picks the records that stand out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import isfinite
from operator import mul
from typing import Any, NamedTuple

from ctxsieve.digest.signals import FAILURE, MENTION, read_signals
from ctxsieve.digest.structure import Note

BATCH_BYTES = 1 << 18  # parsed records take many times the memory of their text
SHAPE = 0.9  # the worth of the first line of shape; later and deeper ones fade
SAMPLE = 0.6
UNUSUAL = 0.55

_DISTINCT = 200  # values counted one by one; a field with more is not a category
_LISTED = 6
_TITLES = 25
_EXAMPLES = 6
_ENOUGH = 12  # records, below which nothing counts as unusual
_RARE_SHARE = 0.03
_RARE_VALUES = 8  # a field with more rare values than this has a long tail, not exceptions
_DEVIATIONS = 4
_VALUE_CHARS = 48
_DIGITS = str.maketrans("", "", "0123456789.")


class Oddity(NamedTuple):
    worth: float
    record: Any
    value: str | None  # None: the field is missing


class _Tally:
    """Counts of up to `_DISTINCT` keys, each with its first few values and records."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.examples: dict[str, list[tuple[Any, str]]] = {}
        self.overflowed = False

    def add(self, keys: Sequence[str], values: Sequence[str], records: Sequence[Any]) -> None:
        batch = Counter(keys)
        self.overflowed = len(batch.keys() | self.counts.keys()) > _DISTINCT
        if self.overflowed:
            return
        self.counts.update(batch)
        for key, count in batch.items():
            examples, at = self.examples.setdefault(key, []), -1
            for _ in range(min(count, _EXAMPLES - len(examples))):
                at = keys.index(key, at + 1)
                examples.append((records[at], values[at]))

    def is_category(self) -> bool:
        return not self.overflowed and len(self.counts) * 3 <= self.counts.total()

    def oddities(self) -> Iterator[Oddity]:
        total = self.counts.total()
        rare = {key for key, count in self.counts.items() if is_exception(count, total)}
        if len(rare) > _RARE_VALUES or not self.is_category():
            rare = set()
        for key, examples in self.examples.items():
            severity = read_signals(key[:200].encode("utf-8", "replace")).severity
            worth = UNUSUAL * (key in rare)
            if severity >= MENTION and (key in rare or severity >= FAILURE):
                worth += severity * (1 - self.counts[key] / total / 2)
            if worth:
                for rank, (record, value) in enumerate(examples):
                    yield Oddity(worth / (1 + rank / 2), record, value)


class Column:
    def __init__(self) -> None:
        self.count = 0
        self.example = ""
        self._values, self._shapes = _Tally(), _Tally()
        self._numbers = 0
        self._numeric = True
        self._sum = self._squares = 0.0
        self._extremes: list[tuple[float, str, Any]] = []

    def add(self, values: Sequence[str], records: Sequence[Any]) -> None:
        self.count += len(values)
        self.example = self.example or values[0]
        if not self._values.overflowed:
            self._values.add(values, values, records)
        if not self._shapes.overflowed:
            shapes = "\0".join(values).translate(_DIGITS).split("\0")
            self._shapes.add(shapes if len(shapes) == len(values) else values, values, records)
        if self._numeric:
            self._add_numbers(values, records)

    def _add_numbers(self, values: Sequence[str], records: Sequence[Any]) -> None:
        try:
            numbers = list(map(float, values))
        except ValueError:
            numbers = []
        if not numbers or not isfinite(sum(numbers)):
            self._numeric = any(map(_is_number, values[:_ENOUGH]))
            kept = [at for at, value in enumerate(values) if self._numeric and _is_number(value)]
            if not kept:
                return
            values, records = [values[at] for at in kept], [records[at] for at in kept]
            numbers = list(map(float, values))
        self._numbers += len(numbers)
        self._sum += sum(numbers)
        self._squares += sum(map(mul, numbers, numbers))
        for at in (numbers.index(min(numbers)), numbers.index(max(numbers))):
            self._extremes.append((numbers[at], values[at], records[at]))
        self._extremes.sort(key=lambda extreme: extreme[0])
        del self._extremes[1:-1]

    def is_constant(self) -> bool:
        return len(self._values.counts) == 1 and not self._values.overflowed

    def describe(self) -> str:
        counts = self._values.counts
        if self.is_constant():
            return ("always " if self.count > 1 else "") + clip(self.example, 2 * _VALUE_CHARS)
        if self._is_quantity():
            others = self.count - self._numbers
            spread = f"{clip(self._extremes[0][1])} to {clip(self._extremes[1][1])}"
            mean = f", mean {self._sum / self._numbers:.6g}"
            return spread + mean + f", {others:,} not numbers" * bool(others)
        if self._values.is_category():
            listed = [f"{clip(value)} ×{count:,}" for value, count in counts.most_common(_LISTED)]
            more = len(counts) - len(listed)
            return ", ".join(listed) + f" and {more} more" * bool(more)
        # A few titles are the best summary of their records.
        if 0 < len(counts) <= _TITLES and all(
            " " in v and len(v) <= 2 * _VALUE_CHARS for v in counts
        ):
            return " | ".join(clip(value, 2 * _VALUE_CHARS) for value in counts)
        distinct = f"over {_DISTINCT}" if self._values.overflowed else len(counts)
        return f"{distinct} values, like {clip(self.example)}"

    def _is_quantity(self) -> bool:
        few = self._values.is_category() and len(self._values.counts) <= 2 * _LISTED
        return self._numeric and self._numbers * 2 > self.count and not few

    def oddities(self) -> Iterator[Oddity]:
        by_value = self._values.is_category() and not self._is_quantity()
        tally = self._values if by_value else self._shapes
        if not tally.overflowed:
            yield from tally.oddities()
        if self._is_quantity() and self._numbers >= _ENOUGH:
            mean = self._sum / self._numbers
            deviation = max(self._squares / self._numbers - mean * mean, 0) ** 0.5
            for number, value, record in self._extremes:
                if abs(number - mean) > _DEVIATIONS * deviation > 0:
                    yield Oddity(UNUSUAL, record, value)


def shape_note(rank: int, line: str, depth: int = 0) -> Note:
    return Note(SHAPE / (1 + rank / 40 + depth / 10), line)


def marks(oddities: Iterable[Oddity]) -> dict[int, float]:
    """The worth of each unusual line, for oddities whose record is a line number."""
    best: dict[int, float] = {}
    for worth, number, _ in sorted(oddities, key=lambda oddity: -oddity.worth):
        best.setdefault(number, fade(worth, len(best)))
    return best


def fade(worth: float, rank: int) -> float:
    """When many records are unusual, none is; failures stay failures."""
    return worth / (1 + rank / (40 if worth > UNUSUAL else 10))


def is_exception(count: int, total: int) -> bool:
    """Whether `count` records of `total` are few enough to be worth showing."""
    return total >= _ENOUGH and 0 < count <= max(1, total * _RARE_SHARE)


def clip(value: str, width: int = _VALUE_CHARS) -> str:
    shown = value[:width].strip().replace("\n", "\\n") + "…" * (len(value) > width)
    return shown or '""'


def _is_number(value: str) -> bool:
    try:
        return isfinite(float(value))
    except ValueError:
        return False
