"""Source code by definition, and YAML by record: both show their structure by indentation."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from ctxsieve_retrieval.chunking.cuts import Cut, Kind, caption, path_title
from ctxsieve_retrieval.config import Chunking

_MAX_DEPTH = 24  # each level reads its text again
_LINE_START = re.compile(rb"\n([ \t]*+)(?!end\b)([^\s)\]}{#])")
_PREAMBLE = re.compile(rb"(?:[ \t]*+(?:[#@*\[]|//|/\*|--|template\b)[^\n]*+\n)*+")
_DEFINITION = re.compile(
    rb"[^\n=(]{0,60}?\b(?:def|class|fn|func|function|struct|enum|trait|impl|interface|module|sub"
    rb"|type)\b\*? *(?:\([^)\n]*\) *|<[^>\n]*> *)?([\w.:$?!]+)"
    rb"|[^\n=(]{0,80}?\b(\w+) *(?::[^=\n]*)?= *(?:async *)?(?:\(|function\b)"
    rb"|(?![ \t]*(?:if|for|while|switch|return|else)\b)[^\n=(.]{0,100}?(\w+)\([^\n;]*\n?[ \t]*\{\n"
)
_NEXT_DOCUMENT = re.compile(rb"\n---\n")
_NAME_FIELD = re.compile(rb"\n[ -]*+((?:name|id|title): [^\n]+)")


class _Dialect(NamedTuple):
    kind: Kind
    name: Callable[[bytes], str]
    """The name of the block that starts with this text; empty for loose lines."""
    least: int
    """A smaller block joins its neighbours."""
    most: int
    """A larger block is cut into the blocks inside it."""


def code_cuts(text: bytes, sizes: Chunking) -> Iterator[Cut]:
    dialect = _Dialect(Kind.CODE, _definition_name, sizes.code // 10, sizes.code)
    return _cuts(text, 0, len(text), [], dialect)


def yaml_cuts(text: bytes, sizes: Chunking) -> Iterator[Cut]:
    dialect = _Dialect(Kind.RECORD, _key_name, sizes.record, sizes.whole_record)
    marks = _NEXT_DOCUMENT.finditer(text, _skip_preamble(text, 0, len(text)) + 1)
    documents = [0, *(mark.start() + 1 for mark in marks), len(text)]
    for start, end in pairwise(documents):
        named = len(documents) > 2 and _NAME_FIELD.search(text, start, min(end, start + 400))
        path = [caption(named[1])] if named else []
        if end - start <= sizes.whole_record:
            yield Cut(start, Kind.RECORD, path_title(path))
        else:
            yield from _cuts(text, start, end, path, dialect)


def _cuts(text: bytes, start: int, end: int, path: list[str], dialect: _Dialect) -> Iterator[Cut]:
    loose_since = None
    for at, stop in _blocks(text, start, end, bool(path)):
        if loose_since is not None and stop - at < dialect.least:
            if at - loose_since < dialect.most // 3:
                continue
            loose_since = None
        name = dialect.name(text[at : min(stop, at + 2000)]) if at > start or not path else ""
        if (
            stop - at > dialect.most
            and len(path) < _MAX_DEPTH
            and stop - at < end - start + (not path)
        ):
            loose_since = None
            yield from _cuts(text, at, stop, [*path, name], dialect)
        elif name and stop - at >= dialect.least:
            loose_since = None
            yield Cut(at, dialect.kind, path_title([*path, name]))
        elif loose_since is None or stop - loose_since > dialect.most:
            loose_since = at
            yield Cut(at, dialect.kind, path_title(path))


def _blocks(text: bytes, start: int, end: int, nested: bool) -> Iterator[tuple[int, int]]:
    """Cut at the outermost lines; inside a block, at the outermost lines below its first."""
    body = _skip_preamble(text, start, end)
    lines = _LINE_START.findall(text, body, min(end, body + 20_000))
    indent = min((len(space) for space, _ in lines), default=0) if nested else 0
    # YAML lets a list stand at the indentation of its key, to which its items then belong.
    has_keys = any(len(space) == indent and first != b"-" for space, first in lines)
    sibling = _sibling(indent, has_keys)
    while found := sibling.search(text, body, end):
        yield start, found.start() + 1
        start = found.start() + 1
        body = _skip_preamble(text, start, end)
    yield start, end


@cache
def _sibling(indent: int, has_keys: bool) -> re.Pattern[bytes]:
    return re.compile(rb"\n[ \t]{%d}(?![\s)\]}{]|end\b%s|\Z)" % (indent, b"|- " * has_keys))


def _skip_preamble(text: bytes, start: int, end: int) -> int:
    """Past the comments and decorators, which belong to what follows them."""
    preamble = _PREAMBLE.match(text, start, end)
    assert preamble
    return preamble.end()


def _definition_name(block: bytes) -> str:
    found = _DEFINITION.match(block, _skip_preamble(block, 0, len(block)))
    return caption(found[found.lastindex or 0]).rstrip(":") if found else ""


def _key_name(block: bytes) -> str:
    line = block[_skip_preamble(block, 0, len(block)) :].partition(b"\n")[0]
    return caption(line.lstrip(b" -").rstrip(b":"), 60)
