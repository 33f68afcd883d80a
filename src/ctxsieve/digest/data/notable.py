"""Finds the rows that stand out: those with an alarming, a rare or an extreme value."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple, TypeVar

from ctxsieve.digest.data.column import Column
from ctxsieve.digest.data.sheet import Entry, Sheet
from ctxsieve.digest.severity import ERROR, severity

_MOST_ROWS = 12
_NAMES_SHARE = 0.9  # A column holds names if this share of its values are distinct.
_STATUS_CHARS = 80  # A longer value is prose, in which a word of alarm means little.
_CATEGORY_VALUES, _CATEGORY_SHARE = 12, 0.85  # In a category, 12 values fill 85% of the rows.
_RARE_SHARE, _ALWAYS_RARE = 0.02, 3
_FENCE = 3  # An outlier lies beyond the middle 80% of the values, by this many times their span.
_FEW_MEASURES = 4
_TO_ONES = str.maketrans("23456789", "11111111")

AnyColumn = TypeVar("AnyColumn", bound=Column)


class Reason(NamedTuple):
    heading: str
    indexes: list[int]
    """The places of the values in their column, the most telling first."""
    is_ranking: bool = False


def write_notable_rows(
    sheet: Sheet, columns: Sequence[AnyColumn], quote: Callable[[AnyColumn, int], Entry]
) -> None:
    """Every reason gets a row before any gets a second, and no row is shown twice."""
    finders = [_alarming, _rare, _outliers]
    if sum(column.is_measure for column in columns) <= _FEW_MEASURES:
        finders.append(_highest)
    reasons = [(x, reason) for find in finders for x in columns for reason in find(x)]
    turns = sorted(
        (turn, place, index)
        for place, (_, reason) in enumerate(reasons)
        for turn, index in enumerate(reason.indexes[:_MOST_ROWS])
    )
    chosen: dict[int, list[Entry]] = {}
    seen, room = set[str](), sheet.room
    for turn, place, index in turns[: 10 * _MOST_ROWS]:
        column, reason = reasons[place]
        heading, row = Entry(f"[{reason.heading}]", is_essential=True), quote(column, index)
        name = row.text.partition(": ")[0]  # This is its line's number or its record's path.
        # If the highest row stands under another heading, the next one must not pass for it.
        if name in seen or (reason.is_ranking and turn and place not in chosen):
            continue
        entries = [row] if place in chosen else [heading, row._replace(is_essential=True)]
        room -= sum(entry.cost for entry in entries)
        if room < 0 or len(seen) == _MOST_ROWS:
            break
        seen.add(name)
        chosen.setdefault(place, []).extend(entries)
    sheet.extend(entry for place in sorted(chosen) for entry in chosen[place])


def _alarming(column: Column) -> Iterator[Reason]:
    """In a column of names, such as `errors.py`, a word of alarm means nothing."""
    if not column.numbers and len(column.counts) < _NAMES_SHARE * len(column.values):
        rate = cache(severity)  # Many values differ only in their digits.
        short = (x for x in column.counts if len(x) <= _STATUS_CHARS)
        found = {x for x in short if rate(x.translate(_TO_ONES)) >= ERROR}
        indexes = _indexes(column, found)
        if 0 < len(indexes) <= len(column.values) // 2:
            count = f"{len(indexes):,}" if len(column.counts) <= _CATEGORY_VALUES else "some"
            yield Reason(f"{count} with a word of alarm in {column.name}", indexes)


def _rare(column: Column) -> Iterator[Reason]:
    """A key that few objects have, the rarest values of a category, or words among numbers."""
    total, counts = len(column.values), column.counts
    if total <= min(_MOST_ROWS, _RARE_SHARE * column.holders):
        yield Reason(f"{total} with {column.name}", list(range(total)))
    common = [count for _, count in counts.most_common(_CATEGORY_VALUES)]
    if column.is_numeric:
        counts = Counter({x: count for x, count in counts.items() if x not in column.numbers})
    elif sum(common) <= _CATEGORY_SHARE * total:
        return
    most_rows = min(_MOST_ROWS, int((1 - _CATEGORY_SHARE) * total))
    is_uniform = common[0] > _CATEGORY_SHARE * total
    most_each = most_rows if is_uniform else max(int(_RARE_SHARE * total), _ALWAYS_RARE)
    for limit in range(min(most_each, most_rows), 0, -1):
        rare = {x for x, count in counts.items() if count <= limit}
        if (rows := sum(counts[x] for x in rare)) <= most_rows:
            yield Reason(f"{rows} with a rare {column.name}", _indexes(column, rare))
            return


def _outliers(column: Column) -> Iterator[Reason]:
    """The numbers far from the others, and the negative ones if they are under one in a hundred."""
    if not column.is_numeric:
        return
    numbers = column.numbers
    amounts = sorted(map(numbers.__getitem__, filter(numbers.__contains__, column.values)))
    low, high = amounts[len(amounts) // 10], amounts[-1 - len(amounts) // 10]
    floor, ceiling = low - _FENCE * (high - low), high + _FENCE * (high - low)
    if amounts[len(amounts) // 100] >= 0:
        floor = max(floor, 0)
    far = _indexes(column, {x for x, amount in numbers.items() if not floor <= amount <= ceiling})
    order = sorted((numbers[column.values[at]], at) for at in far)
    highest = [at for amount, at in reversed(order) if amount > ceiling]
    lowest = [at for amount, at in order if amount < floor]
    yield Reason(f"the highest {column.name}", highest, is_ranking=True)
    yield Reason(f"the lowest {column.name}", lowest, is_ranking=True)


def _highest(column: Column) -> Iterator[Reason]:
    if column.is_measure:
        value = max(column.numbers, key=column.numbers.__getitem__)
        # Of equal values this is the last, which is also the one that `_outliers` puts first.
        index = len(column.values) - 1 - column.values[::-1].index(value)
        yield Reason(f"the highest {column.name}", [index])


def _indexes(column: Column, wanted: set[str]) -> list[int]:
    """Where these values are, with the first of each value before the second of any."""
    seen: Counter[str] = Counter()
    ranked = []
    for index, value in enumerate(column.values if wanted else ()):
        if value in wanted:
            seen[value] += 1
            ranked.append((seen[value], index))
    return [index for _, index in sorted(ranked)]
