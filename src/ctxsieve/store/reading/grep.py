"""Finds the lines that match a regular expression. No pattern can take more than a few seconds."""

import math
import re
import time
import unicodedata
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ctxsieve.base.errors import UserError

if TYPE_CHECKING:
    import regex

_MAX_LENGTH = 2000
_MAX_REPEATS = 100_000  # Compiling writes counted repeats out, and it has no timeout.
_COUNT = re.compile(r"([)}]?)\{(\d+)")
_LOOKS_PAST_ITS_LINE = re.compile(r"\(\?<?!|\\[AZzG]|\(\?-|[*+?}]\+|\(\?>|\(\*")
_BLOCK = 1 << 16
_GLANCE_SECONDS = 0.02
_LINE_SECONDS = 1.0  # A sound pattern gets through a line of many megabytes in this time.
_WHOLE_LINE = 1000  # Of a line with more characters, only the parts around matches are shown.
_AROUND_MATCH = 200
_MATCHES_IN_LINE = 4


class OutOfTime(Exception):
    """Lines from `number` on were not looked at."""

    def __init__(self, number: int) -> None:
        self.number = number


class Pattern:
    def __init__(self, text: str) -> None:
        import regex  # Unlike `re`, it takes a timeout. It is too slow to import for every read.

        counts = [(bool(nested), int(count[:9])) for nested, count in _COUNT.findall(text)]
        repeats = math.prod(count or 1 for nested, count in counts if nested)
        repeats *= sum(count for nested, count in counts if not nested) or 1
        if len(text) > _MAX_LENGTH or repeats > _MAX_REPEATS:
            raise UserError("the pattern is too long, or repeats too often")
        try:
            self._compiled = regex.compile(_composed(text), regex.MULTILINE)
        except (regex.error, RecursionError, OverflowError, ValueError) as error:
            raise UserError(f"{text!r} is not a regular expression: {error}") from error
        self.text = text
        self._can_skip_blocks = not _LOOKS_PAST_ITS_LINE.search(text)

    def matches(self, text: bytes, first: int, deadline: float) -> Iterator[int]:
        """Yield the numbers of matching lines, from `first`. `deadline` is a monotonic time."""
        start = 0
        while start < len(text):
            end = text.find(b"\n", start + _BLOCK) + 1 or len(text)
            block = _composed(text[start:end].decode("utf-8", "replace").removesuffix("\n"))
            if self._may_match(block):
                for number, line in enumerate(block.split("\n"), first):
                    if time.monotonic() > deadline:
                        raise OutOfTime(number)
                    if self._search(line):
                        yield number
            elif time.monotonic() > deadline:
                raise OutOfTime(first)
            start, first = end, first + block.count("\n") + 1

    def shortened(self, line: str) -> str:
        """Return the line, or of a very long one the parts around its first matches."""
        if len(line) <= _WHOLE_LINE:
            return line
        line = _composed(line)
        parts: list[str] = []
        end = 0
        while len(parts) < _MATCHES_IN_LINE and end < len(line) and (at := self._search(line, end)):
            start = max(end, at.start() - _AROUND_MATCH)
            gap, end = start > end, min(at.end(), at.start() + _AROUND_MATCH) + _AROUND_MATCH
            parts.append(f"…{line[start:end]}" if gap else line[start:end])
        shown = "".join(parts) or line[: 2 * _AROUND_MATCH]
        return f"{shown}{'…' if end < len(line) else ''} [cut from {len(line):,} characters]"

    def _may_match(self, block: str) -> bool:
        """One look at many lines is far quicker than one at each."""
        if not self._can_skip_blocks:
            return True
        try:
            return bool(self._compiled.search(block, timeout=_GLANCE_SECONDS, concurrent=True))
        except (TimeoutError, MemoryError):
            return True

    def _search(self, line: str, start: int = 0) -> "regex.Match[str] | None":
        try:
            return self._compiled.search(line, start, timeout=_LINE_SECONDS)
        except (TimeoutError, MemoryError):
            raise UserError(
                f"{self.text!r} takes too long on a line of {len(line):,} characters;"
                " avoid a repeat inside a repeat, or a leading .*"
            ) from None


def _composed(text: str) -> str:
    """An accent can be written in one piece or two, and either spelling is to find the other."""
    return unicodedata.normalize("NFC", text)
