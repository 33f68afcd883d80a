"""Describes the values of a table's column or of a JSON path in one line."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property

from ctxsieve.digest.data.numbers import extremes, is_number, numbers
from ctxsieve.digest.data.sheet import NOTE_BYTES, Entry, Sheet, brief
from ctxsieve.digest.wording import counted, listing, times

BLANKS = frozenset(["", '""', "-", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "None", "\\N"])

_DATE = re.compile(r'"?\d{4}([-/])\d\d\1\d\d')  # Such dates sort as text.
_DATE_OR_TIME = re.compile(r"\d[\d:./ T-]*+(?:Z|[AP]M|\+[\d:]+)?")
_VALUE_BYTES, _DESCRIPTION_BYTES = 48, 200
_FEW_NUMBERS = 6  # So few distinct numbers are codes, which are counted rather than ranged.
_FEW_VALUES = 20
_COMMON_SHARE, _FIGURES_SHARE = 0.15, 0.8


class Column:
    holders = 0
    """How many objects could have held a value, if the column is a key that some lack."""

    def __init__(self, name: str, values: Sequence[str]) -> None:
        self.name, self.values, self.counts = name, values, Counter(values)

    @cached_property
    def numbers(self) -> dict[str, float]:
        """The number that each distinct value stands for. A column of text has none."""
        filled = [value for value in self.counts if value not in BLANKS]
        return numbers(filled) if any(map(is_number, filled[:_FEW_VALUES])) else {}

    @property
    def is_numeric(self) -> bool:
        return len(self.numbers) > _FEW_NUMBERS

    @cached_property
    def is_measure(self) -> bool:
        """Whether it holds amounts, rather than codes or a running number."""
        return self.is_numeric and list(self.numbers.values()) != sorted(self.numbers.values())

    def describe(self, width: int) -> str:
        """The range of its numbers or dates, or else its commonest values with their counts."""
        if len(self.values) == 1:
            return brief(self.values[0], width)
        width, (span, others) = min(width, _DESCRIPTION_BYTES), self._span
        if not span:
            return _commonest(self.counts, width)
        return f"{span}; also {_commonest(others, width // 2)}" if others else span

    @cached_property
    def _span(self) -> tuple[str, Counter[str]]:
        """The range of its numbers or dates, if it has one, and its other values."""
        if self.is_numeric:
            ranged: Collection[str] = self.numbers
            low, high = extremes(self.numbers)
        else:
            ranged = set(filter(_DATE.match, self.counts))
            if len(ranged) < max(_FEW_NUMBERS, len(self.counts) // 2):
                return "", self.counts
            low, high = min(ranged), max(ranged)
        others = Counter({x: count for x, count in self.counts.items() if x not in ranged})
        return f"{brief(low, _VALUE_BYTES)} to {brief(high, _VALUE_BYTES)}", others


def is_figure(cell: str) -> bool:
    """Whether it is a number, a date, a time or a ratio."""
    return bool(_DATE_OR_TIME.fullmatch(cell)) or is_number(cell)


def holds_figures(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell not in BLANKS]
    return sum(map(is_figure, filled)) >= max(_FIGURES_SHARE * len(filled), 1)


def _commonest(counts: Counter[str], width: int) -> str:
    common = [(brief(x, _VALUE_BYTES) or '""', n) for x, n in counts.most_common(_FEW_VALUES)]
    joint = " | " if any("," in value for value, _ in common) else ", "
    if len(counts) <= _FEW_VALUES or common[0][1] > _COMMON_SHARE * counts.total():
        return listing(times(common), width, len(counts), joint)
    examples = common[: 1 if common[0][1] == 1 else 3]
    return f"{len(counts):,} distinct, such as {joint.join(times(examples))}"


def write_columns(sheet: Sheet, columns: Sequence[Column], noun: str, room: int) -> None:
    """Writes a line for each column within `room`. The columns that do not fit are only named."""
    needs = [Entry(f"{x.name}: {x.describe(room)}").cost for x in columns]
    # The long descriptions share what the short ones leave.
    short = [need for need in needs if need * len(needs) <= room]
    cap = room if sum(needs) <= room else (room - sum(short)) // max(len(needs) - len(short), 1)
    names_room = room // 3
    keep = sheet.room - room + (names_room if cap < NOTE_BYTES else 0)
    # A description may run a little over its width, to say how many values it leaves out.
    widths = (max(cap - len(x.name) - NOTE_BYTES // 3, _VALUE_BYTES) for x in columns)
    entries = (Entry(f"{x.name}: {x.describe(n)}") for x, n in zip(columns, widths, strict=True))
    if rest := [column.name for column in columns[sheet.extend(entries, keep) :]]:
        sheet.add(f"[{counted(len(rest), f'more {noun}')}: {listing(rest, names_room)}]")
