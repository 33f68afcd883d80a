"""Cuts YAML and accessibility snapshots by record, as the indentation shows them."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from ctxsieve_retrieval.chunking.cuts import Cut, Kind, caption, path_title
from ctxsieve_retrieval.config import Chunking

_MAX_DEPTH = 24  # Each level reads its text again.
_LINE_START = re.compile(rb"\n([ \t]*+)([^\s\]}{#])")
_COMMENTS = re.compile(rb"(?:[ \t]*+(?:#|---)[^\n]*+\n)*+")
_NEXT_DOCUMENT = re.compile(rb"\n---\n")
_NAME_FIELD = re.compile(rb"\n[ -]*+((?:name|id|title): [^\n]+)")


def cuts(text: bytes, sizes: Chunking) -> Iterator[Cut]:
    marks = _NEXT_DOCUMENT.finditer(text, _skip_comments(text, 0, len(text)) + 1)
    documents = [0, *(mark.start() + 1 for mark in marks), len(text)]
    for start, end in pairwise(documents):
        named = len(documents) > 2 and _NAME_FIELD.search(text, start, min(end, start + 400))
        path = [caption(named[1])] if named else []
        if end - start <= sizes.whole_record:
            yield Cut(start, Kind.RECORD, path_title(path))
        else:
            yield from _cuts(text, start, end, path, sizes)


def _cuts(text: bytes, start: int, end: int, path: list[str], sizes: Chunking) -> Iterator[Cut]:
    """A small block joins its neighbours, and a large one is cut into the blocks inside it."""
    loose_since = None
    for at, stop in _blocks(text, start, end, bool(path)):
        if loose_since is not None and stop - at < sizes.record:
            if at - loose_since < sizes.whole_record // 3:
                continue
            loose_since = None
        name = _key_name(text[at : min(stop, at + 2000)]) if at > start or not path else ""
        can_split = len(path) < _MAX_DEPTH and (not path or stop - at < end - start)
        if stop - at > sizes.whole_record and can_split:
            loose_since = None
            yield from _cuts(text, at, stop, [*path, name], sizes)
        elif name and stop - at >= sizes.record:
            loose_since = None
            yield Cut(at, Kind.RECORD, path_title([*path, name]))
        elif loose_since is None or stop - loose_since > sizes.whole_record:
            loose_since = at
            yield Cut(at, Kind.RECORD, path_title(path))


def _blocks(text: bytes, start: int, end: int, nested: bool) -> Iterator[tuple[int, int]]:
    """Cut at the outermost lines; inside a block, at the outermost lines below its first."""
    body = _skip_comments(text, start, end)
    lines = _LINE_START.findall(text, body, min(end, body + 20_000))
    indent = min((len(space) for space, _ in lines), default=0) if nested else 0
    # YAML lets a list stand at the indentation of its key, to which its items then belong.
    has_keys = any(len(space) == indent and first != b"-" for space, first in lines)
    sibling = _sibling(indent, has_keys)
    while found := sibling.search(text, body, end):
        yield start, found.start() + 1
        start = found.start() + 1
        body = _skip_comments(text, start, end)
    yield start, end


@cache
def _sibling(indent: int, has_keys: bool) -> re.Pattern[bytes]:
    item = b"|- " if has_keys else b""
    return re.compile(rb"\n[ \t]{%d}(?![\s\]}{]%s|\Z)" % (indent, item))


def _skip_comments(text: bytes, start: int, end: int) -> int:
    """Return where the comments at `start` end. They belong to the block after them."""
    comments = _COMMENTS.match(text, start, end)
    assert comments
    return comments.end()


def _key_name(block: bytes) -> str:
    line = block[_skip_comments(block, 0, len(block)) :].partition(b"\n")[0]
    return caption(line.lstrip(b" -").rstrip(b":"), 60)
