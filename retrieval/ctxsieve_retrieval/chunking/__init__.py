"""Cuts text into bounded chunks along its own structure. Joined, the chunks are the text."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from ctxsieve_retrieval.chunking.cuts import Cut, Kind
from ctxsieve_retrieval.config import Chunking

__all__ = ["Chunk", "Kind", "chunk"]

_BREAKS = (b"\n\n", b"\n", b". ", b",", b" ")


class Chunk(NamedTuple):
    first_line: int
    last_line: int
    kind: Kind
    title: str
    header: str
    text: bytes


def chunk(text: bytes, sizes: Chunking, name: str = "") -> Iterator[Chunk]:
    """Cut UTF-8 `text` into chunks. A `name` such as `app.py` settles the format."""
    # The chunkers are slow to import, and searching and reading need none of them.
    from ctxsieve_retrieval.chunking.detect import chunker_for

    line, opened = 1, Cut(0, Kind.LOG)
    for cut in chain(chunker_for(text, name)(text, sizes), [Cut(len(text), Kind.LOG)]):
        start, kind, title, header = opened
        while start < cut.offset:
            end = cut.offset
            if end - start > sizes.limit:
                end = _break_before(text, start, start + sizes.limit // 2)
            piece = text[start:end]
            next_line = line + piece.count(b"\n")
            yield Chunk(line, next_line - piece.endswith(b"\n"), kind, title, header, piece)
            start, line = end, next_line
        opened = cut


def _break_before(text: bytes, start: int, end: int) -> int:
    """Find the most natural place to end a chunk in the latter part of the range."""
    for mark in _BREAKS:
        if (found := text.rfind(mark, start + (end - start) // 3, end)) >= 0:
            return found + len(mark)
    while text[end] & 0xC0 == 0x80:  # This byte lies inside a character.
        end -= 1
    return end
