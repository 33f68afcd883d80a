"""Cuts Markdown and reStructuredText by heading and paragraph, and keeps fences whole."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ctxsieve_retrieval.chunking.cuts import Cut, Kind, caption, every, path_title
from ctxsieve_retrieval.config import Chunking
from ctxsieve_retrieval.outline import blocks
from ctxsieve_retrieval.terms import without_addresses

# A line that ends in a colon stays with what it introduces. The pattern starts with a literal,
# which makes the search for it several times faster.
_PARAGRAPH = re.compile(rb"\n(?<![:\n]\n)(?:\n+|(?=[-*] |\d+\. ))")
_ROW = re.compile(rb"\n")


def cuts(text: bytes, sizes: Chunking) -> Iterator[Cut]:
    """A section is one chunk if it fits; a longer one is cut between its blocks."""
    pending = Cut(0, Kind.PROSE)
    for block, end, opens_section in _blocks(text, sizes):
        held = text[pending.offset : min(block.offset, pending.offset + sizes.prose)].strip()
        only_heading = not held or (held.startswith(b"#") and b"\n" not in held)
        is_full = end - pending.offset > sizes.prose and not held.endswith(b":")
        if only_heading:
            pending = block._replace(offset=pending.offset)
        elif opens_section or block.header or is_full:
            yield pending
            pending = block
        elif block.kind == Kind.CODE:
            pending = pending._replace(kind=Kind.CODE)
    yield pending


def _blocks(text: bytes, sizes: Chunking) -> Iterator[tuple[Cut, int, bool]]:
    """Yield each heading, fence and run of rows or paragraphs, its end, and if it is a heading."""
    path: dict[int, str] = {}
    title, done = "", 0

    def runs(start: int, end: int, columns: str = "") -> Iterator[tuple[Cut, int, bool]]:
        boundary, size = (_ROW, sizes.rows) if columns else (_PARAGRAPH, sizes.prose // 4)
        for at, stop in pairwise([*every(size, boundary, text, start, end), end]):
            yield Cut(at, Kind.PROSE, title, columns if at > start else ""), stop, False

    for block in blocks(text):
        yield from runs(done, block.start)
        done = block.end
        if block.kind == "fence":
            yield Cut(block.start, Kind.CODE, title), done, False
        elif block.kind == "table":
            yield from runs(block.start, done, block.name.decode())
        else:
            path = {level: name for level, name in path.items() if level < block.level}
            path[block.level] = caption(without_addresses(block.name), 160).rstrip(" #")
            title = path_title(list(path.values()))
            yield Cut(block.start, Kind.PROSE, title), done, True
    yield from runs(done, len(text))
