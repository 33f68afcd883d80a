"""Cuts JSON and JSON Lines, minified or not, by record, and titles each with its key path.

The text is scanned, never parsed: offsets stay exact, and a cut-off document still splits well.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ctxsieve_retrieval.chunking.cuts import MAX_TITLE, Cut, Kind, caption
from ctxsieve_retrieval.config import Chunking

_MAX_DEPTH = 64  # Below this depth, the rest of a document is cut by size alone.
_IDENTITY_WITHIN = 3000
_JSON_LINES_WITHIN = 1 << 20
_STRING = rb'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"'


def _container(depth: int) -> bytes:
    inner = b"|" + _container(depth - 1) if depth else b""
    return rb'[\[{](?:[^\[\]{}"]++|%s%s)*+[\]}]' % (_STRING, inner)


_KEY = re.compile(rb"\s*+(?:(%s)\s*:\s*+)?" % _STRING)
_SEPARATOR = rb"[ \t]*+,?[ \t]*+\n?"
_CONTAINER = re.compile(_container(8) + _SEPARATOR)
_SCALAR = re.compile(rb"(?:%s|[^,\[\]{}\n]++|[\]}]|)%s" % (_STRING, _SEPARATOR))
_IDENTITY = re.compile(
    rb'"(?:\w*(?:_id|Id)|id|number|name|title|key|sku)"\s*:\s*(?:%s|\d+)' % _STRING
)


@dataclass
class _Level:
    path: str
    identity: str
    """These fields name the record, and its later pieces carry them as their header."""
    members: int = 0


def cuts(text: bytes, sizes: Chunking) -> Iterator[Cut]:
    levels = [_Level("", "")]
    # A lone document's name says nothing about the records inside it.
    outermost_record = 1 if b"}\n{" in text[:_JSON_LINES_WITHIN] else 2
    at, chunk_start, can_extend = 0, 0, False
    while at < len(text) and len(levels) <= _MAX_DEPTH:
        level = levels[-1]
        key = _KEY.match(text, at)
        assert key
        value = key.end()
        first = text[value : value + 1]
        opens = first in (b"{", b"[")
        whole = (
            _CONTAINER.match(text, value, value + sizes.whole_record)
            if opens
            else _SCALAR.match(text, value)
        )
        end = whole.end() if whole else value + 1
        if first in (b"}", b"]"):
            levels = levels[:-1] or levels
            at, can_extend = end, False
            continue

        level.members += 1
        stands_alone = opens and (not whole or end - at >= sizes.record)
        if stands_alone or not can_extend or at - chunk_start >= sizes.record:
            step = f".{caption(key[1][1:-1])}" if key[1] else f"[{level.members - 1}]"
            path = level.path + step if len(levels) > 1 else ""
            if not whole:
                is_field = key[1] and level.identity
                is_record = first == b"{" and len(levels) >= outermost_record and not is_field
                level = _Level(path, (is_record and _identity(text, value)) or level.identity)
                levels.append(level)
            # A record that follows nothing but opening brackets takes them along.
            if not (can_extend and at - chunk_start < 40 and not whole):
                chunk_start, title = at, path if opens else level.path
                yield Cut(at, Kind.RECORD, title.removeprefix(".")[-MAX_TITLE:], level.identity)
        at, can_extend = (
            end + 1 if text.startswith(b"\n", end) else end,
            not (stands_alone and whole),
        )


def _identity(text: bytes, start: int) -> str:
    """Return the first fields that name the object at `start`, ignoring nested objects."""
    own = _CONTAINER.sub(b"", text[start + 1 : start + _IDENTITY_WITHIN]).partition(b"{")[0]
    fields = [field for field in _IDENTITY.findall(own) if b"://" not in field]
    # People ask by name or number sooner than by an internal id.
    fields.sort(key=lambda field: field.partition(b":")[0].lower().endswith(b'id"'))
    return " ".join(caption(field, 70) for field in fields[:2])
