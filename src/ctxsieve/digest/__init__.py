"""Chooses the lines of a large output that are enough to act on.

Hooks import this package, so it needs only the standard library.
"""

from bisect import bisect_left
from collections.abc import Sequence

from ctxsieve.digest.choose import Chooser
from ctxsieve.digest.page import Page
from ctxsieve.digest.scan import Spot, count_lines, scan
from ctxsieve.digest.weigh import Weights

WHOLE_BYTES = 5000
"""Output up to this size comes back whole."""

_STDERR = b"[stderr]\n"
_FLOOR = 0.04
_SUCCESS_FLOOR = 0.18


def digest(
    text: bytes,
    *,
    budget: int = 4000,
    label: str | None = None,
    status: str | None = None,
    failed: bool | None = None,
    first: Sequence[tuple[int, int]] = (),
) -> str:
    """The reply for `text`, in at most `budget` bytes of UTF-8.

    `failed` is None when nothing is known of the outcome. `first` holds the line ranges that the
    reader has already been shown.
    """
    total = _total(text)
    head = _head(total, len(text), label, status)
    reply = head + _page(text, total, budget - len(head), failed, first).render()
    return reply[: max(budget, 0)].decode("utf-8", "ignore")


def kept_lines(text: bytes, *, budget: int = 4000, failed: bool | None = None) -> list[int]:
    """The numbers of the lines that a digest with no label or status shows."""
    total = _total(text)
    head = _head(total, len(text), None, None)
    return _page(text, total, budget - len(head), failed, ()).numbers()


def _total(text: bytes) -> int:
    return count_lines(text, 0, len(text) - 1) + bool(text)


def _head(total: int, size: int, label: str | None, status: str | None) -> bytes:
    facts = f"{status}; " * bool(status) + f"{total:,} line{'s' * (total != 1)}, {size:,} B"
    more = f': ctx_read or ctx_search source "{label}"' if label else ""
    return f"[{facts}; … marks lines left out{more}]".encode("utf-8", "replace")


def _page(
    text: bytes, total: int, budget: int, failed: bool | None, first: Sequence[tuple[int, int]]
) -> Page:
    page = Page(text, total, budget)
    if not text:
        return page
    at = 0 if text.startswith(_STDERR) else text.rfind(b"\n" + _STDERR) + 1 or None
    stderr = [] if at is None else [Spot(count_lines(text, 0, at) + 1, at)]
    lines = scan(text, total, stderr)
    weights = Weights(lines)
    placed = [(0, 0.3), *weights.closing(len(lines) - 1)]
    for spot in stderr:
        index = bisect_left(lines, (spot.number,))
        placed += [(index, 3), (len(lines) - 1, 3), *weights.closing(index - 1)]
    barred = {i for i, line in enumerate(lines) for a, b in first if a <= line.number <= b}
    floor = _SUCCESS_FLOOR if failed is False else _FLOOR
    Chooser(text, lines, weights, page).fill(weights.own(), placed, barred, floor)
    return page
