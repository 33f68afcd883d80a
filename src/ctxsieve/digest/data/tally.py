"""Counts how often each value occurs, and remembers where it first does."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, zip_longest
from typing import Any, NamedTuple

from ctxsieve.digest.data.values import VALUE_BYTES, brief, is_grave
from ctxsieve.digest.wording import listing, times
from ctxsieve.text.budget import size

UNREADABLE, GRAVE, RARE, EXTREME = range(4)
"""How urgently an odd row is shown."""

EXAMPLES = 25  # rows that are remembered for one value
MAX_DISTINCT = 4096  # values that are counted one by one; memory is bounded by this
ENOUGH_ROWS = 12  # among fewer, nothing is odd
RARE_SHARE = 0.1  # of the commonest value's count
LONG_TAIL = 25  # of more values than this, the first few tell enough

_RAREST_SHARE = 0.03  # of all rows
_MAX_KINDS = 100  # among more values, no rows are remembered
_RARE_KINDS = 8  # more rare values than this are no exceptions
_LONG_TAIL_BYTES = 150
_OTHERS_BYTES = len(" and 2 others")


class Oddity(NamedTuple):
    urgency: int
    claim: str
    """What the rows have, with `{}` for the column's name: `a rare {}`."""
    total: int
    """The number of such rows; 0 for a ranking."""
    rows: Sequence[Any]
    values: Sequence[str]


class Tally:
    """Counts of values, or of their patterns, with the first rows of each."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.examples: dict[str, list[tuple[Any, str]]] = {}
        self.overflowed = False

    def add(self, keys: Sequence[str], values: Sequence[str], rows: Sequence[Any]) -> None:
        self.counts.update(keys)
        if len(self.counts) > MAX_DISTINCT:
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
        return 0 < count <= LONG_TAIL and sum(map(len, self.counts)) + 2 * count <= room

    def rare(self) -> set[str]:
        if (
            not self.is_category()
            or len(self.counts) > LONG_TAIL
            or self.counts.total() < ENOUGH_ROWS
        ):
            return set()
        few = min(
            max(self.counts.values()) * RARE_SHARE,
            max(EXAMPLES, self.counts.total() * _RAREST_SHARE),
        )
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
        """The commonest keys. Of a few states, failures come early, so as not to be hidden."""
        counts = self.counts.most_common(_MAX_KINDS)
        if len(self.counts) > LONG_TAIL:
            room = min(room, _LONG_TAIL_BYTES)
            counts = [pair for pair in counts if pair[1] > 1] or counts
        width = max(VALUE_BYTES, room // (len(counts) or 1))
        items = times((brief(self._spelling(key), width), count) for key, count in counts)
        joint = " | " if any(", " in item for item in items) else ", "
        is_too_long = len(items) > 2 and size(joint.join(items)) > room + _OTHERS_BYTES
        if is_too_long or len(items) < len(self.counts):
            if len(self.counts) <= LONG_TAIL and self.is_category():
                items[1:] = sorted(items[1:], key=lambda item: not is_grave(item))
            text = listing(items, room, len(self.counts), joint)
            return re.sub(r"( 1)? more$", lambda m: " 1 other" if m[1] else " others", text)
        return joint.join(items)
