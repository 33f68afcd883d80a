"""Reads a column's cells as numbers, if there is only one sensible way to order them."""

import re
from collections import Counter
from collections.abc import Collection

# A number may have a sign, a currency and a unit. Accountants put a negative one in parentheses.
_AMOUNT = r'(?P<before>"?)(?P<sign>[-−(+]?)(?P<currency>[$€£¥₩₹]?) ?(?P<digits>{})\)? ?(?P<unit>{})'
_UNIT = r'(?:[A-Za-zµ%€원][A-Za-z/]{0,9})?"?'
_POINT = r"[1-9]\d{0,2}(?:[,' \xa0]\d{3})+(?:\.\d+)?|(?:\d+\.?\d*+|\.\d+)(?:[eE][-+]?\d{1,3})?"
_COMMA = r"[1-9]\d{0,2}(?:[. \xa0\u202f]\d{3})+(?:,\d+)?|\d+(?:,\d+)?"
_WITH_POINT = _AMOUNT.format(_POINT, _UNIT), str.maketrans("", "", ",' \xa0")
_WITH_COMMA = _AMOUNT.format(_COMMA, _UNIT), str.maketrans(",", ".", ". \xa0\u202f")
_SIZES = {"": 1.0, "B": 1.0} | {
    prefix + suffix: base**power
    for power, prefix in [(1, "k"), *enumerate("KMGT", 1)]
    for suffix, base in (("", 1024.0), ("i", 1024.0), ("iB", 1024.0), ("B", 1000.0))
}
_DURATIONS = {"ns": 1e-9, "µs": 1e-6, "us": 1e-6, "ms": 1e-3, "s": 1.0, "m": 60.0, "h": 3600.0}
_DURATIONS |= {"d": 86400.0}
_PLAIN = re.compile(r"-?\d++(?:\.(?:\d{1,2}|\d{4,}))?")  # Three decimals could be thousands.
_NUMERIC_SHARE = 0.8
_Table = dict[int, int | None]


def is_number(cell: str) -> bool:
    return any(re.fullmatch(form, cell) for form in (_PLAIN, _WITH_POINT[0], _WITH_COMMA[0]))


def numbers(cells: Collection[str]) -> dict[str, float]:
    """The value of each cell that is a number in the column's unit, or nothing if few are.

    `35.029` is thirty-five in English and thirty-five thousand in German. If both notations
    explain the column equally well but disagree on its extremes, it has no values.
    """
    if all(map(_PLAIN.fullmatch, cells)):
        return dict(zip(cells, map(float, cells), strict=True))
    point, comma = _read(cells, *_WITH_POINT), _read(cells, *_WITH_COMMA)
    best = max(point, comma, key=len)
    if len(best) < _NUMERIC_SHARE * len(cells):
        return {}
    if len(point) == len(comma) and extremes(point) != extremes(comma):
        return {}
    return best


def extremes(values: dict[str, float]) -> tuple[str, str]:
    return min(values, key=values.__getitem__), max(values, key=values.__getitem__)


def _read(cells: Collection[str], pattern: str, marks: _Table) -> dict[str, float]:
    matches = [match for match in map(re.compile(pattern).fullmatch, cells) if match]
    units = Counter(match["currency"] + match["unit"] for match in matches)
    scales = {unit: 1.0 for unit, _ in units.most_common(1)}
    for family in (_SIZES, _DURATIONS):
        if units.keys() <= family.keys():
            scales = family
    values = {}
    for match in matches:
        if scale := scales.get(match["currency"] + match["unit"]):
            value = float(match["digits"].translate(marks)) * scale
            values[match[0]] = value if match["sign"] in ("", "+") else -value
    return values
