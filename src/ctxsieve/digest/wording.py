"""The phrases that every kind of digest shares, so that a reader meets each in one form."""

import re
from collections.abc import Iterable, Sequence

from ctxsieve.digest.lines import Span
from ctxsieve.text.budget import size

_JOINT = "::| [›>] "  # This separates a file's name from the name of a test in it.


def counted(count: int, noun: str) -> str:
    """Writes `1 line` or `2,400 lines`."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def line_range(span: Span) -> str:
    """Writes `line 7` or `lines 7-12`."""
    first, last = span
    return f"line {first}" if first == last else f"lines {first}-{last}"


def times(counts: Iterable[tuple[str, int]]) -> list[str]:
    """Writes each value with its count, or alone if it occurs once."""
    return [f"{value} ×{count:,}" if count > 1 else value for value, count in counts]


def without_repeats(tests: Iterable[str], before: str = "") -> list[str]:
    """Each test's name leaves out its file if the name before it has the same."""
    names = []
    for test in tests:
        file, *rest = re.split(_JOINT, test, maxsplit=1)
        names.append(rest[0] if rest and file == re.split(_JOINT, before)[0] else test)
        before = test
    return names


def listing(items: Sequence[str], room: int, total: int | None = None, joint: str = ", ") -> str:
    """As many `items` as fit in `room` bytes but at least one, then `and 12 more` of `total`."""
    kept = 0
    for item in items:
        room -= size(item) + len(joint)
        if kept and room < 0:
            break
        kept += 1
    rest = (len(items) if total is None else total) - kept
    return joint.join(items[:kept]) + (f" and {rest:,} more" if rest else "")
