"""The phrases that every kind of digest shares, so that a reader meets each in one form."""

from collections.abc import Iterable, Sequence

from ctxsieve.digest.lines import Span
from ctxsieve.text.budget import size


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
