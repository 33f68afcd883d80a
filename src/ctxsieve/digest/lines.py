"""Reaches the lines of a large text without splitting it whole. Lines are numbered from 1."""

from array import array
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate

Span = tuple[int, int]
"""The numbers of a first and a last line, both included."""

# A block is small enough that no single C call keeps other threads waiting.
_BLOCK_BYTES = 1 << 16
_SAMPLE_LINES, _SAMPLE_LINE_BYTES = 40, 2000


class Lines:
    def __init__(self, data: bytes, stdout_bytes: int | None = None) -> None:
        """Where standard error follows standard output, `stdout_bytes` says where."""
        self.data = data
        self._stdout_bytes = len(data) if stdout_bytes is None else stdout_bytes

    @cached_property
    def total(self) -> int:
        return len(self._starts) - 1

    @cached_property
    def stdout(self) -> "Lines":
        """The lines of standard output, under the same numbers."""
        is_all = self._stdout_bytes >= len(self.data)
        return self if is_all else Lines(self.data[: self._stdout_bytes])

    def __getitem__(self, number: int) -> bytes:
        return self.data[self._starts[number - 1] : self._starts[number] - 1]

    def text(self, number: int) -> str:
        return self[number].decode("utf-8", "replace")

    def pick(self, numbers: Iterable[int]) -> list[bytes]:
        data, starts = self.data, self._starts
        return [data[starts[number - 1] : starts[number] - 1] for number in numbers]

    def __iter__(self) -> Iterator[bytes]:
        for _, block in self.blocks():
            yield from block.split(b"\n")

    def blocks(self) -> Iterator[tuple[int, bytes]]:
        """Runs of whole lines, each with the number of its first, for work at C speed."""
        first, start = 1, 0
        stop = len(self.data) - 1 if self.data.endswith(b"\n") else len(self.data)
        while self.data and start <= stop:
            end = self.data.find(b"\n", start + _BLOCK_BYTES, stop)
            block = self.data[start : stop if end < 0 else end]
            yield first, block
            first, start = first + block.count(b"\n") + 1, start + len(block) + 1

    @cached_property
    def sample(self) -> list[str]:
        """Lines from all over the text. The steps are uneven, lest they match a record's length."""
        step = self.total // _SAMPLE_LINES + 1
        starts = enumerate(range(1, self.total + 1, step))
        numbers = (min(start + place * place % step, self.total) for place, start in starts)
        return [self[number][:_SAMPLE_LINE_BYTES].decode("utf-8", "replace") for number in numbers]

    def between(self, first: int, last: int) -> list[bytes]:
        """The lines from `first` to `last`, as far as there are any."""
        return [self[number] for number in range(max(first, 1), min(last, self.total) + 1)]

    @cached_property
    def _starts(self) -> "array[int]":
        """The offset of each line, and of the line that would follow the last."""
        starts = array("Q", [0])
        for _, block in self.blocks():
            sizes = [len(line) + 1 for line in block.split(b"\n")]
            starts.extend(accumulate(sizes, initial=starts.pop()))
        return starts
