"""Writes a fold as one line, with what varies in it, and finds its lines that stand out."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, pairwise

from ctxsieve.digest.folding import WORD, joined, words
from ctxsieve.digest.lines import Lines
from ctxsieve.text.budget import clip, size

_BATCH_LINES = 2000
_COUNTED_VALUES = 12  # A position with more values than this is not counted value by value.
_LISTED_VALUES, _LISTED_BYTES = 4, 60  # Values are listed if they are within either limit.
_LAST_BYTES = 30  # A longer last value, such as a path, is not worth its room.
_RARE_SHARE, _COMMON_SHARE, _USUAL_SHARE = 0.05, 0.2, 0.85
_EXAMPLES = 3  # So many lines are kept for each value, in case it turns out to be rare.
_UNEVEN = 3  # Values get their counts if one is more than so many times as common as another.
_FAR = 50  # A number is an outlier at so many times the median.
_NUMBER = rb"([^\w/]*?)-?\d+(?:\.\d+)?(\D*)"
# A fraction, a date or a time means nothing by being rare.
_MEASUREMENT = rb"\W*\d+\.\d+\D*|\d+[-/:]\w+[-/:]\d.*"

_Affixes = tuple[bytes, bytes]
"""What stands before and after a number, such as `$` or `ms`."""


class _Slot:
    """The values at one position of a fold's lines."""

    def __init__(self, first: bytes) -> None:
        self.first = self.last = first
        self.counts: Counter[bytes] = Counter()
        self._examples: dict[bytes, list[int]] = {}
        number = re.fullmatch(_NUMBER, first)
        self._affixes = (number[1], number[2]) if number else None
        self._extremes: list[bytes] = []
        self._median = 0.0
        self._greatest_line = self._size = 0

    def add(self, values: list[bytes], numbers: Sequence[int]) -> None:
        self.last, self._size = values[-1], self._size + len(values)
        if is_constant := values.count(self.last) == len(values):
            self.counts[self.last] += len(values)
        elif len(self.counts) <= _BATCH_LINES // 2:
            self.counts.update(values)
        for value, count in self.counts.items() if len(self.counts) <= _COUNTED_VALUES else ():
            examples = self._examples.setdefault(value, [])
            found = (n for n, v in zip(numbers, values, strict=True) if v == value)
            examples += islice(found, min(_EXAMPLES, count) - len(examples))
        if self._affixes:
            try:
                self._measure(values[:1] if is_constant else values, numbers, self._affixes)
            except ValueError:
                self._affixes = None

    def _measure(self, values: list[bytes], numbers: Sequence[int], affixes: _Affixes) -> None:
        """Raises ValueError unless every value is a number between the same affixes."""
        head, unit = affixes
        if head or unit:
            if not all(value.startswith(head) and value.endswith(unit) for value in set(values)):
                raise ValueError
            values = [value[len(head) : len(value) - len(unit)] for value in values]
        distinct = [*set(values), *self._extremes]
        if b"".join(distinct).translate(None, b"0123456789.-"):
            raise ValueError
        distinct.sort(key=float)
        if distinct[-1] not in self._extremes:
            self._greatest_line = numbers[values.index(distinct[-1])]
        self._extremes = [distinct[0], distinct[-1]]
        if not self._median:
            self._median = float(sorted(values, key=float)[len(values) // 2])

    def unusual(self) -> list[int]:
        """The first lines of each rare value, and that of the greatest number if it is far out."""
        found = [number for value in self._rare_values() for number in self._examples[value]]
        if self._affixes and 0 < _FAR * self._median < float(self._extremes[-1]):
            found.append(self._greatest_line)
        return found

    def _rare_values(self) -> list[bytes]:
        """The values that few lines have, where nearly all lines have one of two others."""
        total, commonest = self.counts.total(), self.counts.most_common(2)
        usual = sum(count for _, count in commonest)
        if len(self.counts) > _COUNTED_VALUES or usual < _USUAL_SHARE * total:
            return []
        rare = (value for value, count in self.counts.items() if count <= _RARE_SHARE * total)
        return [value for value in rare if not re.fullmatch(_MEASUREMENT, value)]

    def describe(self, *, with_last: bool, is_alone: bool) -> bytes:
        counts = self.counts
        if len(counts) == 1:
            return self.first
        is_short = is_alone or sum(map(len, counts)) <= _LISTED_BYTES
        is_range = self._affixes and not self._rare_values()
        if len(counts) <= (_COUNTED_VALUES if is_short and not is_range else _LISTED_VALUES):
            is_even = max(counts.values()) <= _UNEVEN * min(counts.values())
            shown = [v if is_even or n == 1 else v + f" ×{n}".encode() for v, n in counts.items()]
            return _varying(b"|".join(shown))
        if self._affixes:
            head, unit = self._affixes
            return head + _varying(b" to ".join(self._extremes)) + unit
        [(commonest, count)] = counts.most_common(1)
        if count >= _COMMON_SHARE * self._size and counts.total() == self._size:
            return _varying(commonest + f" ×{count} …".encode())
        if with_last and self.last != self.first and len(self.last) <= _LAST_BYTES:
            return _varying(b"first %b, last %b" % (self.first, self.last))
        return _varying(self.first + " …".encode())


class Pattern:
    """What some lines of one fold have in common."""

    def __init__(self, lines: Lines, numbers: Sequence[int]) -> None:
        self._example = lines[numbers[0]]
        self._slots = [_Slot(word) for word in words(self._example)]
        for start, stop in pairwise([*range(0, len(numbers), _BATCH_LINES), len(numbers)]):
            batch = numbers[start:stop]
            found = words(b"\n".join(lines.pick(batch)))
            for at, slot in enumerate(self._slots):
                slot.add(found[at :: len(self._slots)], batch)

    def shortened(self, width: int) -> str:
        """The first line, with a list or a range of values wherever the lines differ.

        Only the first position that varies gives its last value, because it is often the time.
        """
        slots = iter(self._slots)
        varying = sum(len(slot.counts) > 1 for slot in self._slots)
        leader = next((slot for slot in self._slots if len(slot.counts) > _COUNTED_VALUES), None)

        def describe(_: re.Match[bytes]) -> bytes:
            slot = next(slots)
            return slot.describe(with_last=leader in (slot, None), is_alone=varying == 1)

        found = re.sub(WORD, describe, joined(self._example)).replace(b"\0", b" ")
        text = found.decode("utf-8", "replace").rstrip()
        kept = clip(text, width)
        return text if kept == text else f"{kept}[… {size(text) - size(kept)} B cut]"

    @property
    def unusual(self) -> list[int]:
        """The lines with a rare or an outlying value."""
        return sorted({number for slot in self._slots for number in slot.unusual()})


def _varying(values: bytes) -> bytes:
    return "‹".encode() + values + "›".encode()
