"""Finds the rows of a table that only add up other rows, and would distort its figures."""

import re
from itertools import accumulate
from math import isclose

from ctxsieve.digest.data.column import Column

_STEMS = ("total", "sum", "gesamt", "합계", "소계", "총계", "合計", "小計", "合计", "总计")
_WORD = rf"(?:grand |sub-? ?)?totals?|summe|{'|'.join(_STEMS)}"
_IS_TOTAL = rf"(?i)\W*(?:{_WORD})\W*"
_MENTIONS_TOTAL = rf"(?i)\b(?:{_WORD})\b"
_LABEL_CHARS = 60
_MOST_TOTALS = 0.34  # of the rows; a label that is commoner than this is a category


def totals(columns: list[Column]) -> set[int]:
    """The indexes of the rows that look like a total and add up, or are plainly labelled so.

    A row looks like a total if it mentions one, lacks a label, or is the first or the last.
    """
    numeric = [column for column in columns if len(column.numbers) > 2]
    if not numeric:
        return set()
    amounts = max(reversed(numeric), key=lambda column: (column.is_measure, len(column.numbers)))
    last = len(amounts.values) - 1
    found = _sums(amounts, {0, last})
    for column in columns:
        if column.numbers and column is not columns[0]:
            continue
        labels = {"", *_mentions(column)}
        if 0 < sum(column.counts[label] for label in labels) <= _MOST_TOTALS * last:
            marked = {index for index, value in enumerate(column.values) if value in labels}
            sums = _sums(amounts, marked)
            # Among many rows without a label, a few add up by chance.
            found |= sums if 2 * len(sums) >= len(marked) else set()
            sparse = {x for x in marked if x in (0, last) or not all(y.values[x] for y in columns)}
            found |= {x for x in sparse if re.fullmatch(_IS_TOTAL, column.values[x])}
    return found


def _mentions(column: Column) -> list[str]:
    """The values that name a total. One search of all of them spares most columns the pattern."""
    labels = [value for value in column.counts if len(value) <= _LABEL_CHARS]
    is_possible = any(map("\n".join(labels).lower().__contains__, _STEMS))
    return [x for x in labels if re.search(_MENTIONS_TOTAL, x)] if is_possible else []


def _sums(column: Column, suspects: set[int]) -> set[int]:
    """The suspects whose amount is the sum of the rows just above, just below, or of all rows."""
    amounts = [column.numbers.get(value, 0.0) for value in column.values]
    running = [0.0, *accumulate(amounts)]
    bounds = [-1, *sorted(suspects), len(amounts)]
    found = set()
    for above, index, below in zip(bounds, bounds[1:], bounds[2:], strict=False):
        for first, stop in ((above + 1, index), (index + 1, below)):
            if stop - first > 1 and _equal(amounts[index], running[stop] - running[first]):
                found.add(index)
    rest = running[-1] - sum(amounts[index] for index in found)
    return found | {index for index in suspects if _equal(amounts[index], rest - amounts[index])}


def _equal(amount: float, total: float) -> bool:
    return amount != 0 and isclose(amount, total, rel_tol=1e-6)
