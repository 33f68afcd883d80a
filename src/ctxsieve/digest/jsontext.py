"""Reads JSON of any size in bounded pieces, and writes a record back in short."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import Any

from ctxsieve.digest.fields import ITEMS, MAX_DEPTH, MEMBERS, Path, scalar

_WINDOW = 1 << 18  # a longer array or object is read in pieces
_BATCH = 200
_SPACE = re.compile(r"\s*")
_ITEM_START = re.compile(r'\s*(?:\{\s*"[^"]{0,80}"|\[)?')


class Number(str):
    """A number as it was written."""

    __slots__ = ()


DECODER = json.JSONDecoder(
    parse_int=Number, parse_float=Number, parse_constant=Number, strict=False
)


def pieces(text: bytes, start: int, end: int) -> Iterator[tuple[Path, Any]]:
    """One value as (path, part of the value there). Raises ValueError if it is not JSON."""
    stream = _Stream(text, start, end)
    if text.find(b"\n}\n{", start, start + _WINDOW) >= 0:  # one object after another, as from jq
        while stream.peek():
            yield (), [stream.value() for _ in range(_BATCH) if stream.peek()]
        return
    try:
        yield (), stream.value()
    except ValueError:
        yield from _collection(stream, ())
    if stream.peek():
        raise ValueError("text follows the value")


class _Stream:
    def __init__(self, text: bytes, start: int, end: int) -> None:
        chunks = (text[at : min(at + _WINDOW, end)] for at in range(start, end, _WINDOW))
        self._chunks = codecs.iterdecode(chunks, "utf-8", "replace")
        self._buffer = ""
        self._at = 0
        self._guessed = False
        self.refills = 0

    def peek(self) -> str:
        """The next character that is not white space."""
        while True:
            space = _SPACE.match(self._buffer, self._at)
            self._at = space.end() if space else self._at
            if len(self._buffer) - self._at >= _WINDOW or not (chunk := next(self._chunks, "")):
                return self._buffer[self._at : self._at + 1]
            self._buffer, self._at = self._buffer[self._at :] + chunk, 0
            self._guessed = False
            self.refills += 1

    def take(self, allowed: str) -> str:
        found = self.peek()
        if not found or found not in allowed:
            raise ValueError(f"expected one of {allowed}")
        self._at += 1
        return found

    def value(self) -> Any:
        self.peek()
        value, self._at = DECODER.raw_decode(self._buffer, self._at)
        return value

    def items(self) -> list[Any]:
        """The next items of an array: if possible, all up to the last that starts like the next."""
        start = _ITEM_START.match(self._buffer, self._at)
        if start and not self._guessed:
            self._guessed = True
            cut = self._buffer.rfind("," + start[0], self._at)
            try:
                items: list[Any] = DECODER.decode(f"[{self._buffer[self._at : max(cut, 0)]}]")
            except ValueError:
                items = []
            if items:
                self._at = cut
                return items
        return [self.value()]


def _collection(stream: _Stream, path: Path) -> Iterator[tuple[Path, Any]]:
    if len(path) > MAX_DEPTH:
        raise ValueError("nested too deeply")
    is_array = stream.take("[{") == "["
    close, gather = ("]", list) if is_array else ("}", dict)
    batch: list[Any] = []
    refills = stream.refills
    while True:
        key = ""
        if not is_array:
            if not isinstance(key := stream.value(), str):
                raise ValueError("expected a key")
            stream.take(":")
        try:
            batch += stream.items() if is_array else [(key, stream.value())]
        except ValueError:
            yield path, gather(batch)
            batch = []
            yield from _collection(stream, (*path, ITEMS if is_array else f".{key}"))
        closed = stream.take("," + close) == close
        if closed or stream.refills > refills + 1:
            yield path, gather(batch)
            batch, refills = [], stream.refills
        if closed:
            return


def shorten(value: Any, path: Path, wanted: str | None, width: int) -> str:
    """Compact JSON that keeps what leads along `path` to `wanted`. "…" marks what is left out."""
    if isinstance(value, list):
        keep = (
            [next((item for item in value if _holds(item, path[1:], wanted)), None)] if path else []
        )
        keep = keep if keep and keep[0] is not None else value[: 1 if width < 60 else 3]
        parts = [shorten(item, path[1:], wanted, width // len(keep)) for item in keep]
        return "[" + ",".join(parts + ["…"] * (len(value) > len(keep))) + "]"
    if isinstance(value, dict):
        parts, room = [], 3 * width
        for key, member in value.items():
            on_path = (
                bool(path) and path[0] in (f".{key}", MEMBERS) and _holds(member, path[1:], wanted)
            )
            if on_path or room > 0:
                share = width if on_path or isinstance(member, str) else width // 2
                shown = shorten(member, path[1:] if on_path else (), wanted, share)
                parts.append(f"{shorten(key, (), None, 100)}:{shown}")
                room -= len(parts[-1])
                path = () if on_path else path
        return "{" + ",".join(parts + ["…"] * (len(value) > len(parts))) + "}"
    if type(value) is not str:
        return scalar(value)
    kept = max(width, 30)
    return json.dumps(value[:kept] + "…" * (len(value) > kept), ensure_ascii=False)


def _holds(value: Any, path: Path, wanted: str | None) -> bool:
    if not path:
        return wanted is None or scalar(value) == wanted
    if isinstance(value, dict):
        key = path[0][1:]
        inner = list(value.values()) if path[0] == MEMBERS else [value[key]] if key in value else []
    else:
        inner = value if isinstance(value, list) and path[0] == ITEMS else []
    return any(_holds(member, path[1:], wanted) for member in inner)
