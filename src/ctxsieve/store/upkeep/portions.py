"""Cuts indexing into portions, so that no question waits long for it."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

BRIEF_WAIT = 0.5  # seconds that a reader waits for another process's write lock
# Indexing takes up to a quarter of a second for each MiB, and for each 1,700 texts however small.
PORTION = 1 << 20
WORTH_FINISHING = 6 << 20
_LEAST_COST = 600

T = TypeVar("T")


def soon(work: Sequence[T], size: Callable[[T], int]) -> list[T]:
    """Return all of `work` if that is done in a moment, and otherwise a first portion."""
    whole = portion(work, size, WORTH_FINISHING)
    return whole if len(whole) == len(work) else portion(work, size, PORTION)


def portion(work: Sequence[T], size: Callable[[T], int], most_bytes: int) -> list[T]:
    """Return the first pieces of `work` that fit, and at least one."""
    for taken, piece in enumerate(work):
        most_bytes -= max(size(piece), _LEAST_COST)
        if most_bytes < 0:
            return list(work[: max(1, taken)])
    return list(work)


def size_of(path: str) -> int:
    with suppress(OSError):
        return os.path.getsize(path)
    return 0
