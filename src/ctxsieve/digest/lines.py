"""Reaches the lines of a large text without splitting it whole. Lines are numbered from 1."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

Span = tuple[int, int]
"""The numbers of a first and a last line, both included."""

# Small enough to split for one line, and for no one C call to keep other threads waiting.
_BLOCK_BYTES = 1 << 16


class Block(NamedTuple):
    """Whole lines: `data[start:end]`, without the last line feed."""

    first: int
    start: int
    end: int


class Lines:
    def __init__(self, data: bytes, stdout_bytes: int | None = None) -> None:
        """Where standard error follows standard output, `stdout_bytes` says where."""
        self.data = data
        self._stdout_bytes = len(data) if stdout_bytes is None else stdout_bytes
        self._split: tuple[int, list[bytes]] = (0, [])

    @cached_property
    def total(self) -> int:
        if not self._blocks:
            return 0
        first, start, end = self._blocks[-1]
        return first + self.data.count(b"\n", start, end)

    @cached_property
    def stdout(self) -> "Lines":
        """The lines of standard output, under the same numbers."""
        return (
            self if self._stdout_bytes >= len(self.data) else Lines(self.data[: self._stdout_bytes])
        )

    def __getitem__(self, number: int) -> bytes:
        if "_all" in self.__dict__:
            return self._all[number]
        first, lines = self._split
        if not first <= number < first + len(lines):
            first, start, end = self._blocks[bisect_right(self._blocks, (number + 1,)) - 1]
            lines = self.data[start:end].split(b"\n")
            self._split = first, lines
        return lines[number - first]

    def text(self, number: int) -> str:
        return self[number].decode("utf-8", "replace")

    def pick(self, numbers: Iterable[int]) -> list[bytes]:
        """Many lines from all over the text. This splits it whole, once."""
        return list(map(self._all.__getitem__, numbers))

    def __iter__(self) -> Iterator[bytes]:
        for _, block in self.blocks():
            yield from block.split(b"\n")

    def blocks(self) -> Iterator[tuple[int, bytes]]:
        """Runs of whole lines, each with the number of its first, for work at C speed."""
        return ((first, self.data[start:end]) for first, start, end in self._blocks)

    def between(self, first: int, last: int) -> list[bytes]:
        """The lines from `first` to `last`, as far as there are any."""
        return [self[number] for number in range(max(first, 1), min(last, self.total) + 1)]

    @cached_property
    def _all(self) -> list[bytes]:
        return [b"", *self.data.split(b"\n")]

    @cached_property
    def _blocks(self) -> list[Block]:
        data, found = self.data, []
        first, start, stop = 1, 0, len(self.data) - self.data.endswith(b"\n")
        while data and start <= stop:
            end = data.find(b"\n", start + _BLOCK_BYTES, stop)
            end = stop if end < 0 else end
            found.append(Block(first, start, end))
            first, start = first + data.count(b"\n", start, end) + 1, end + 1
        return found
