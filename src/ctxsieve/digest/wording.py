"""The phrases that every kind of digest shares, so that a reader meets each in one form."""

import re
from collections.abc import Iterable, Sequence

from ctxsieve.digest.lines import Span
from ctxsieve.text.budget import size

_JOINT = "::| [›>] "  # This parts a file from the name of a test in it.


def counted(count: int, noun: str) -> str:
    """`1 line`, `2,400 lines`."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def line_range(span: Span) -> str:
    """`line 7`, `lines 7-12`."""
    first, last = span
    return f"line {first}" if first == last else f"lines {first}-{last}"


def times(counts: Iterable[tuple[str, int]]) -> list[str]:
    """Each value with its count, or alone where it occurs once."""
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
