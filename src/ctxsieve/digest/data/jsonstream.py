"""Reads JSON of any size through a window, so that the standard parser does nearly all the work.

A streaming parser such as ijson takes longer to import than a hook may run, rejects the `NaN` that
Python writes, and reports every value in a call of its own.
"""

import codecs
import json
import re
from contextlib import suppress
from typing import Any

_WINDOW = 1 << 18  # a longer array or object is read in pieces
_SPACE = re.compile(r"\s*")
_COLLECTION_START = r'\s*(?:\[\s*)?\{\s*"'
_ITEM_START = r'\s*(?:\{\s*"[^"]{0,80}"|\[|")?'


class Number(str):
    """A number as it was written."""

    __slots__ = ()


DECODER = json.JSONDecoder(
    parse_int=Number, parse_float=Number, parse_constant=Number, strict=False
)


class Stream:
    """Its methods raise ValueError where the text is not what they expect."""

    def __init__(self, data: bytes, start: int) -> None:
        chunks = (data[at : at + _WINDOW] for at in range(start, len(data), _WINDOW))
        self._chunks = codecs.iterdecode(chunks, "utf-8", "replace")
        self._buffer = ""
        self._at = 0
        self._lines_before = data.count(b"\n", 0, start)
        self._may_guess = True
        self.refills = 0

    @property
    def line(self) -> int:
        """The number of the line that reading has reached."""
        return self._lines_before + self._buffer.count("\n", 0, self._at) + 1

    def peek(self) -> str:
        """The next character that is not white space; empty at the end."""
        while True:
            if space := _SPACE.match(self._buffer, self._at):
                self._at = space.end()
            if len(self._buffer) - self._at >= _WINDOW or not self._refill():
                return self._buffer[self._at : self._at + 1]

    def is_followed_by_collection(self) -> bool:
        """Whether an object or an array of them comes next. Reading stays on this line."""
        if len(self._buffer) - self._at < _WINDOW:
            self._refill()
        return bool(re.compile(_COLLECTION_START).match(self._buffer, self._at))

    def take(self, allowed: str) -> str:
        found = self.peek()
        if not found or found not in allowed:
            raise ValueError(f"expected one of {allowed}")
        self._at += 1
        return found

    def value(self) -> Any:
        """The next value, unless it is an array or object that the window does not hold."""
        is_string = self.peek() == '"'
        while True:
            try:
                value, self._at = DECODER.raw_decode(self._buffer, self._at)
                return value
            except json.JSONDecodeError as error:
                is_long = is_string and error.msg.startswith(("Unterminated", "Invalid \\u"))
                if not (is_long and self._refill(len(self._buffer) // _WINDOW + 1)):
                    raise

    def items(self) -> list[Any]:
        """The next items of an array: if possible, all up to the last that starts like the next."""
        start = self._may_guess and re.compile(_ITEM_START).match(self._buffer, self._at)
        if start and (cut := self._buffer.rfind("," + start[0], self._at)) > self._at:
            self._may_guess = False  # once for each window keeps wrong guesses cheap
            with suppress(ValueError):
                items: list[Any] = DECODER.decode(f"[{self._buffer[self._at : cut]}]")
                self._at = cut
                return items
        return [self.value()]

    def _refill(self, chunks: int = 1) -> bool:
        if more := "".join(next(self._chunks, "") for _ in range(chunks)):
            self._lines_before = self.line - 1
            self._buffer, self._at = self._buffer[self._at :] + more, 0
            self._may_guess = True
            self.refills += 1
        return bool(more)
