"""Text that is too long to hold in memory, and is read from its file one block at a time."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

BLOCK = 1 << 20

_LONGEST_LINE = 8 * BLOCK


class LongText:
    """Iterating gives its bytes in chunks, and starts again from the beginning each time."""

    def __init__(self, chunks: Callable[[], Iterable[bytes]], size: int) -> None:
        self._chunks, self._size = chunks, size

    @classmethod
    def of(cls, text: "bytes | LongText") -> "LongText":
        return cls(lambda: [text], len(text)) if isinstance(text, bytes) else text

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[bytes]:
        return iter(self._chunks())

    @cached_property
    def lines(self) -> int:
        count, chunk = 0, b"\n"
        for chunk in filter(None, self):
            count += chunk.count(b"\n")
        return count if chunk.endswith(b"\n") else count + 1

    def blocks(self, first: int = 1, last: int | None = None) -> Iterator[tuple[int, bytes]]:
        """Lines `first` to `last` in blocks, each with the number of the line that it starts in."""
        number = 1
        for block in self._whole_lines():
            start, number = number, number + block.count(b"\n")
            if last is not None and number > last:
                after = block.split(b"\n", last - start + 1)[-1]
                block = block.removesuffix(after)
            if number >= first and (wanted := block.split(b"\n", max(0, first - start))[-1]):
                yield max(start, first), wanted
            if last is not None and number > last:
                return

    def read(self, first: int, last: int, most: int | None = None) -> bytes:
        """Lines `first` to `last`, cut off after `most` bytes."""
        text = bytearray()
        for _, block in self.blocks(first, last):
            text += block
            if most is not None and len(text) >= most:
                break
        return bytes(text[:most])

    def _whole_lines(self) -> Iterator[bytes]:
        """Only a line of many megabytes is spread over several blocks."""
        rest = b""
        for chunk in self:
            rest += chunk
            cut = len(rest) if len(rest) > _LONGEST_LINE else rest.rfind(b"\n") + 1
            yield rest[:cut]
            rest = rest[cut:]
        yield rest
