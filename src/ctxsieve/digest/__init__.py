"""Chooses the lines of a large output that are enough to act on.

Hooks import this package, so it needs only the standard library.
"""

from collections.abc import Sequence

from ctxsieve.digest.blocks import count_line_feeds
from ctxsieve.digest.output import Digest, Outcome, Output, asks_about_failures
from ctxsieve.digest.plan import lay_out

__all__ = ["Digest", "Outcome", "Output", "asks_about_failures", "digest", "kept_lines"]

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
    """The reply for `text`, in at most `budget` bytes of UTF-8.

    `failed` is None when nothing is known of the outcome. `first` holds the line ranges that the
    reader has already been shown.
    """
    total = _total(text)
    head = _head(total, len(text), label, status)
    if len(head) > budget // 2:  # the lines matter more than a label that ctx_read can list
        head = _head(total, len(text), None, status)
    reply = head + lay_out(text, total, budget - len(head), failed, first).render()
    return reply[: max(budget, 0)].decode("utf-8", "ignore")


def kept_lines(text: bytes, *, budget: int = 4000, failed: bool | None = None) -> list[int]:
    """The numbers of the lines that a digest with no label or status shows."""
    total = _total(text)
    head = _head(total, len(text), None, None)
    return lay_out(text, total, budget - len(head), failed, ()).numbers()


def _total(text: bytes) -> int:
    return count_line_feeds(text, len(text) - 1) + bool(text)


def _head(total: int, size: int, label: str | None, status: str | None) -> bytes:
    facts = f"{status}; " * bool(status) + f"{total:,} line{'s' * (total != 1)}, {size:,} B"
    more = f': ctx_read or ctx_search source "{label}"' if label else ""
    return f"[{facts}; … marks lines left out{more}]".encode("utf-8", "replace")
