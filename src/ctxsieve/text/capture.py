"""Holds raw output in memory, so that nothing unmasked reaches the disk."""

import mmap
from collections import deque
from collections.abc import Iterable, Iterator

BLOCK = 1 << 20
KEPT_BYTES = 48 * BLOCK

_KEPT_BLOCKS = KEPT_BYTES // BLOCK
_HEAD_BLOCKS = _KEPT_BLOCKS // 2


class Capture:
    """One stream: all of it, or after `trim` its head and its tail.

    Blocks are mapped rather than allocated, because only then does the system get them back.
    """

    def __init__(self) -> None:
        self.size = 0
        self.dropped = 0
        self.head: deque[mmap.mmap] = deque()
        self.tail: deque[mmap.mmap] = deque()

    def write(self, data: bytes) -> None:
        while data:
            room = -self.size % BLOCK
            if not room:
                in_head = not (self.dropped or self.tail) and len(self.head) < _HEAD_BLOCKS
                room = BLOCK
                block = mmap.mmap(-1, BLOCK, access=mmap.ACCESS_COPY)
                (self.head if in_head else self.tail).append(block)
            self.size += (self.tail or self.head)[-1].write(data[:room])
            data = data[room:]

    def drop_block(self) -> None:
        """Give up one block from the middle."""
        if not self.tail:
            self.tail.append(self.head.pop())
        if len(self.head) >= len(self.tail):
            self.head.pop()
        else:
            self.tail.popleft()
        self.dropped += BLOCK

    def chunks(self, *, release: bool) -> Iterator[bytes]:
        """The bytes so far. With `release`, each block is freed as soon as it has been read."""
        head, tail = (self.head, self.tail) if release else (self.head.copy(), self.tail.copy())
        yield from _emptied(head)
        if self.dropped:
            yield f"\n[{self.dropped:,} B dropped here: {KEPT_BYTES >> 20} MiB are kept]\n".encode()
        yield from _emptied(tail)


def trim(captures: Iterable[Capture]) -> None:
    """Keep `captures` within one allowance together, at the cost of the largest."""

    def blocks(capture: Capture) -> int:
        return len(capture.head) + len(capture.tail)

    # A capture keeps its first and last blocks whatever the others need.
    large = [capture for capture in captures if blocks(capture) > 3]
    while sum(map(blocks, large)) > _KEPT_BLOCKS and blocks(largest := max(large, key=blocks)) > 3:
        largest.drop_block()


def _emptied(blocks: deque[mmap.mmap]) -> Iterator[bytes]:
    while blocks:
        block = blocks.popleft()
        yield block[: block.tell()]
