"""Describes the values of a table's column or of a JSON path, and finds those that stand out."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from ctxsieve.digest.data.numbers import extremes, is_number, numbers
from ctxsieve.digest.data.sheet import NOTE_BYTES, Entry, Sheet, brief, fair_share
from ctxsieve.digest.severity import ERROR, severity
from ctxsieve.digest.wording import counted, listing, times

BLANKS = frozenset(["", '""', "-", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "None", "\\N"])

_DATE = re.compile(r'"?\d{4}([-/])\d\d\1\d\d')  # Such dates sort as text.
_VALUE_BYTES = 48
_DESCRIPTION_BYTES = 200
_FEW_NUMBERS = 6  # So few distinct numbers are codes, which are counted rather than ranged.
_FEW_VALUES = 20
_COMMON_VALUES = 12  # A category is a column in which so many values fill nearly every row.
_RARE_SHARE, _MINORITY_SHARE, _NAMES_SHARE = 0.02, 0.15, 0.9
_STATUS_CHARS = 80  # A longer value is prose, in which a word of alarm means little.
_FENCE = 3  # An outlier lies this many times the middle 80% of the values beyond that middle.
_FEW_MEASURES = 4
NOTABLE_ROWS = 12
ALARM, RARE, EXTREME = range(3)


class Notable(NamedTuple):
    """Values that stand out for one reason. The lowest `priority` is shown first."""

    priority: int
    heading: str
    column: "Column"
    indexes: list[int]


class Column:
    def __init__(self, name: str, values: Sequence[str]) -> None:
        self.name, self.values = name, values
        self.counts = Counter(values)

    @cached_property
    def numbers(self) -> dict[str, float]:
        filled = [value for value in self.counts if value not in BLANKS]
        return numbers(filled) if any(map(is_number, filled[:_FEW_VALUES])) else {}

    @cached_property
    def is_measure(self) -> bool:
        """Whether it holds amounts, rather than codes or a running number."""
        if len(self.numbers) <= _FEW_NUMBERS:
            return False
        amounts = list(self.numbers.values())
        return amounts != sorted(amounts)

    def describe(self, width: int) -> str:
        """The range of its numbers or dates, or else its commonest values with their counts."""
        if len(self.values) == 1:
            return brief(self.values[0], width)
        width, (span, others) = min(width, _DESCRIPTION_BYTES), self._span
        if not span:
            return _tally(self.counts, width)
        return f"{span}; also {_tally(others, width // 2)}" if others else span

    @cached_property
    def _span(self) -> tuple[str, Counter[str]]:
        """The range of its numbers or dates, if it has one, and its other values."""
        if len(self.numbers) > _FEW_NUMBERS:
            ranged, (low, high) = set(self.numbers), extremes(self.numbers)
        else:
            ranged = set(filter(_DATE.match, self.counts))
            if len(ranged) < max(_FEW_NUMBERS, len(self.counts) // 2):
                return "", self.counts
            low, high = min(ranged), max(ranged)
        others = Counter({x: count for x, count in self.counts.items() if x not in ranged})
        return f"{brief(low, _VALUE_BYTES)} to {brief(high, _VALUE_BYTES)}", others

    def notables(self, *, with_highest: bool) -> Iterator[Notable]:
        total, counts = len(self.values), self.counts
        # In a column of names, such as `errors.py`, a word of alarm means nothing.
        if not self.numbers and len(counts) < _NAMES_SHARE * total:
            alarming = {x for x in counts if len(x) <= _STATUS_CHARS and severity(x) >= ERROR}
            if 0 < (count := sum(counts[x] for x in alarming)) <= total // 2:
                heading = f"{count:,} with a word of alarm in {self.name}"
                yield Notable(ALARM, heading, self, self._indexes(alarming))
        if len(self.numbers) > _FEW_NUMBERS:
            yield from self._extremes(with_highest and self.is_measure)
        if rare := self._rare():
            heading = f"{sum(counts[x] for x in rare):,} with a rare {self.name}"
            yield Notable(RARE, heading, self, self._indexes(rare))

    def _rare(self) -> set[str]:
        """The rarest values of a category, or the words among numbers, if their rows are few."""
        total, counts = len(self.values), self.counts
        if len(self.numbers) > _FEW_NUMBERS:
            counts = Counter({x: count for x, count in counts.items() if x not in self.numbers})
        elif (
            total - sum(n for _, n in counts.most_common(_COMMON_VALUES)) > _MINORITY_SHARE * total
        ):
            return set()
        most_rows = min(NOTABLE_ROWS, int(_MINORITY_SHARE * total))
        is_uniform = max(self.counts.values(), default=0) > (1 - _MINORITY_SHARE) * total
        most_each = most_rows if is_uniform else max(int(_RARE_SHARE * total), 3)
        for limit in range(min(most_each, most_rows), 0, -1):
            rare = {x for x, count in counts.items() if count <= limit}
            if sum(counts[x] for x in rare) <= most_rows:
                return rare
        return set()

    def _extremes(self, with_highest: bool) -> Iterator[Notable]:
        amount = self.numbers.__getitem__
        ordered = sorted(filter(self.numbers.__contains__, self.values), key=amount)
        low, high = amount(ordered[len(ordered) // 10]), amount(ordered[-1 - len(ordered) // 10])
        reach = _FENCE * (high - low)
        highest = [x for x in ordered[: -NOTABLE_ROWS - 1 : -1] if amount(x) > high + reach]
        lowest = [x for x in ordered[:NOTABLE_ROWS] if amount(x) < low - reach]
        if amount(ordered[0]) < 0 <= amount(ordered[len(ordered) // 100]):
            lowest = lowest or ordered[:1]
        if with_highest and not highest:
            yield Notable(
                EXTREME, f"the highest {self.name}", self, [self.values.index(ordered[-1])]
            )
        for word, values in (("highest", highest), ("lowest", lowest)):
            if values:
                wanted = set(values)
                found = [index for index, value in enumerate(self.values) if value in wanted]
                found.sort(key=lambda index: amount(self.values[index]), reverse=values is highest)
                yield Notable(EXTREME, f"the {word} {self.name}", self, found[:NOTABLE_ROWS])

    def _indexes(self, wanted: set[str]) -> list[int]:
        """Where these values are, with the first of each value before the second of any."""
        seen: Counter[str] = Counter()
        ranked = []
        for index, value in enumerate(self.values):
            if value in wanted:
                seen[value] += 1
                ranked.append((seen[value], index))
        return [index for _, index in sorted(ranked)[:NOTABLE_ROWS]]


def _tally(counts: Counter[str], width: int) -> str:
    common = [(brief(x, _VALUE_BYTES) or '""', n) for x, n in counts.most_common(_FEW_VALUES)]
    joint = " | " if any("," in value for value, _ in common) else ", "
    if len(counts) <= _FEW_VALUES or common[0][1] > _MINORITY_SHARE * counts.total():
        return listing(times(common), width, len(counts), joint)
    examples = common[: 1 if common[0][1] == 1 else 3]
    return f"{len(counts):,} distinct, such as {joint.join(times(examples))}"


def write_columns(sheet: Sheet, columns: Sequence[Column], noun: str, room: int) -> None:
    """Writes a line for each column within `room`, or only their names if that is too little."""
    needs = [Entry(f"{x.name}: {x.describe(room)}").cost for x in columns]
    cap = room if sum(needs) <= room else fair_share(needs, room)
    entries = (Entry(f"{x.name}: {x.describe(max(cap - len(x.name) - 20, 40))}") for x in columns)
    keep = sheet.room - room
    if cap < NOTE_BYTES:
        keep += room // 3
    if rest := [column.name for column in columns[sheet.extend(entries, keep) :]]:
        names = listing(rest, max(sheet.room - (keep - room // 3), 0))
        sheet.add(f"[{counted(len(rest), f'more {noun}')}: {names}]")


def write_notables(
    sheet: Sheet, columns: Sequence[Column], quote: Callable[[Column, int], Entry]
) -> None:
    """Shows the rows that stand out. Every reason gets a row before any gets a second."""
    with_highest = sum(column.is_measure for column in columns) <= _FEW_MEASURES
    found = [
        notable for column in columns for notable in column.notables(with_highest=with_highest)
    ]
    notables = sorted(found, key=lambda notable: (notable.priority, len(notable.indexes)))
    turns = sorted(
        (turn, place, index)
        for place, notable in enumerate(notables)
        for turn, index in enumerate(notable.indexes)
    )
    chosen: dict[int, list[Entry]] = {}
    seen, room = set[str](), sheet.room
    for turn, place, index in islice(turns, 10 * NOTABLE_ROWS):
        notable = notables[place]
        row = quote(notable.column, index)
        # If the highest row stands under another heading, the next one must not pass for it.
        if row.text in seen or (turn and place not in chosen and notable.priority == EXTREME):
            continue
        room -= row.cost if place in chosen else row.cost + Entry(f"[{notable.heading}]").cost
        if room < 0 or len(seen) == NOTABLE_ROWS:
            break
        seen.add(row.text)
        chosen.setdefault(place, [Entry(f"[{notable.heading}]")]).append(row)
    for place in sorted(chosen):
        heading, first, *others = chosen[place]
        sheet.extend([x._replace(is_essential=True) for x in (heading, first)] + others)
