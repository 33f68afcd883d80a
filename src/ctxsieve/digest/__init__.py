"""Chooses the lines of a large output that are enough to act on."""

from collections.abc import Sequence

WHOLE_BYTES = 5000
"""Output up to this size comes back whole."""


def digest(
    text: bytes,
    *,
    budget: int = 4000,
    label: str | None = None,
    status: str | None = None,
    failed: bool | None = None,
    first: Sequence[tuple[int, int]] = (),
) -> str:
    """The reply for `text`, in at most `budget` bytes of UTF-8."""
    lines = text.removesuffix(b"\n").split(b"\n")
    head = f"[{status or 'output'}; {len(lines)} lines; ctx_read source={label}]"
    kept = kept_lines(text, budget=budget - len(head.encode()) - 30)
    gap = f"[… 1-{len(lines) - len(kept)}]"
    reply = b"\n".join([head.encode(), gap.encode(), *(lines[n - 1] for n in kept)])
    return reply[:budget].decode("utf-8", "ignore")


def kept_lines(text: bytes, *, budget: int = 4000, failed: bool | None = None) -> list[int]:
    """The numbers of the lines that a digest shows."""
    text = text.removesuffix(b"\n")
    total = text.count(b"\n") + 1
    return list(range(total - text[-max(budget, 1) :].count(b"\n") + 1, total + 1))
