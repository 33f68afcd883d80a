"""Moves through a large text without splitting it whole."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, count
from operator import add
from typing import NamedTuple

BLOCK = 1 << 20  # short enough that no one C call keeps other threads waiting
_BLOCK_LINES = 1 << 16  # a list of lines costs far more memory than very short lines do


class Spot(NamedTuple):
    """Where a line starts."""

    number: int
    start: int


def blocks(text: bytes, end: int, size: int = BLOCK) -> Iterator[tuple[int, bytes]]:
    """Whole lines up to `end` with their offset, without the last LF.

    A line longer than `BLOCK` is clipped.
    """
    start = 0
    while start < end:
        span = size
        if text.count(b"\n", start, start + size // 64) > _BLOCK_LINES // 64:
            span = min(size, 2 * _BLOCK_LINES)
        stop = end if end - start <= span else text.rfind(b"\n", start, start + span)
        if stop < 0:
            stop = line_end(text, start)
        yield start, text[start : min(stop, start + BLOCK)]
        start = stop + 1


def line_end(text: bytes, start: int) -> int:
    end = text.find(b"\n", start)
    return len(text) if end < 0 else end


def line_starts(lines: list[bytes], offset: int) -> list[int]:
    return list(map(add, accumulate(map(len, lines), initial=0), count(offset)))


def count_line_feeds(text: bytes, end: int) -> int:
    return sum(text.count(b"\n", at, min(at + BLOCK, end)) for at in range(0, end, BLOCK))


def around(text: bytes, spot: Spot, before: int, after: int) -> Iterator[Spot]:
    number, start = spot
    while start > 0 and number > spot.number - before:
        number, start = number - 1, text.rfind(b"\n", 0, start - 1) + 1
    while start < len(text) and number <= spot.number + after:
        yield Spot(number, start)
        number, start = number + 1, line_end(text, start) + 1


def locate(text: bytes, numbers: Iterable[int]) -> Iterator[Spot]:
    pending, first = sorted(numbers, reverse=True), 1
    for offset, block in blocks(text, len(text)):
        if not pending:
            return
        following = first + block.count(b"\n") + 1
        starts = line_starts(block.split(b"\n"), offset) if pending[-1] < following else []
        while pending and pending[-1] < following:
            number = pending.pop()
            yield Spot(number, starts[number - first])
        first = following
