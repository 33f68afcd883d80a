"""Markdown and reStructuredText: by heading path and paragraph, with fences intact."""

import re
from collections.abc import Iterator

from ctxsieve_retrieval.chunking.cuts import Cut, Kind, caption, every, path_title
from ctxsieve_retrieval.config import Chunking
from ctxsieve_retrieval.terms import without_addresses

_BLOCK_START = (
    rb"(?P<level>#{1,6}) +(?P<heading>[^\n]+)"
    rb"|[ \t]{0,8}(?P<fence>`{3,}+(?![^\n`]*`)|~{3,})"
    rb"|(?P<columns>\|[^\n]+)\n\|? *:?--[-:| ]*(?=\n)"
    rb"|(?P<underlined>\w[^\n]{0,100}+)\n(?P<rule>={3,}|-{3,}|~{4,}|\^{3,})(?=\n)"
)
_FIRST_BLOCK = re.compile(_BLOCK_START)
_BLOCK = re.compile(rb"\n(?:%s)" % _BLOCK_START)
# Never after a lead-in. A pattern that starts with a literal is searched several times faster.
_PARAGRAPH = re.compile(rb"\n(?<![:\n]\n)(?:\n+|(?=[-*] |\d+\. ))")
_ROW = re.compile(rb"\n")
_TABLE_END = re.compile(rb"\n(?!\|)")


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
    """Each heading, fence, run of rows or run of paragraphs; its end; whether it is a heading."""
    path: dict[int, str] = {}
    title, done = "", 0

    def runs(
        block: Cut, end: int, boundary: re.Pattern[bytes], size: int
    ) -> Iterator[tuple[Cut, int, bool]]:
        starts = list(every(size, boundary, text, block.offset, end))
        for at, stop in zip(starts, [*starts[1:], end], strict=False):
            yield (
                Cut(at, block.kind, block.title, block.header if at > block.offset else ""),
                stop,
                False,
            )

    found = _FIRST_BLOCK.match(text) or _BLOCK.search(text)
    while found:
        start = found.start() + (found.re is _BLOCK)
        yield from runs(Cut(done, Kind.PROSE, title), start, _PARAGRAPH, sizes.prose // 4)
        if fence := found["fence"]:
            closing = re.compile(rb"\n[ \t]*%s+[ \t]*(?:\n|\Z)" % fence)
            done = _end_of(closing, text, found.end())
            yield Cut(start, Kind.CODE, title), done, False
        elif found["columns"]:
            done = _end_of(_TABLE_END, text, found.end())
            rows = Cut(start, Kind.PROSE, title, found["columns"].decode())
            yield from runs(rows, done, _ROW, sizes.rows)
        else:
            level = len(found["level"] or b"") or 1 + b"=-~^".index(found["rule"][:1])
            path = {depth: name for depth, name in path.items() if depth < level}
            path[level] = caption(
                without_addresses(found["heading"] or found["underlined"]), 160
            ).rstrip(" #")
            title, done = path_title(list(path.values())), min(found.end() + 1, len(text))
            yield Cut(start, Kind.PROSE, title), done, True
        found = _BLOCK.search(text, done - 1)
    yield from runs(Cut(done, Kind.PROSE, title), len(text), _PARAGRAPH, sizes.prose // 4)


def _end_of(pattern: re.Pattern[bytes], text: bytes, start: int) -> int:
    found = pattern.search(text, start)
    return found.end() if found else len(text)
