"""Finds the lines that match a regular expression. No pattern can take more than a few seconds."""

import math
import re
import time
import unicodedata
from collections.abc import Iterator

import regex  # Unlike `re`, it takes a timeout.

from ctxsieve.base.errors import UserError
from ctxsieve.text.long import LongText

SECONDS = 10.0  # One pattern may take this long.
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
        # This overestimates the compiled size, by supposing that every count after a bracket is
        # nested in the others. Nine digits of a count are already past the limit.
        counts = [(bool(bracket), int(count[:9])) for bracket, count in _COUNT.findall(text)]
        repeats = math.prod(count or 1 for may_nest, count in counts if may_nest)
        repeats *= sum(count for may_nest, count in counts if not may_nest) or 1
        if len(text) > _MAX_LENGTH or repeats > _MAX_REPEATS:
            raise UserError("the pattern is too long, or repeats too often")
        try:
            self._compiled = regex.compile(_composed(text), regex.MULTILINE)
        except (regex.error, RecursionError, OverflowError, ValueError) as error:
            raise UserError(f"{text!r} is not a regular expression: {error}") from error
        self.text = text
        self._can_skip_blocks = not _LOOKS_PAST_ITS_LINE.search(text)

    def lines_in(
        self, text: LongText, first: int, last: int | None, deadline: float
    ) -> Iterator[int]:
        """Yield the numbers of the matching lines. `deadline` is a monotonic time."""
        previous = 0
        for start, block in _small_blocks(text, first, last):
            if self._may_match(block):
                for number, line in enumerate(block.split("\n"), start):
                    if time.monotonic() > deadline:
                        raise OutOfTime(number)
                    # A line of many megabytes lies in several blocks.
                    if number > previous and self._search(line):
                        yield (previous := number)
            elif time.monotonic() > deadline:
                raise OutOfTime(start)

    def shortened(self, raw: bytes) -> str:
        """Return the line, or of a very long one the parts around its first matches."""
        if len(line := raw.decode("utf-8", "replace")) <= _WHOLE_LINE:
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

    def _search(self, line: str, start: int = 0) -> regex.Match[str] | None:
        try:
            return self._compiled.search(line, start, timeout=_LINE_SECONDS)
        except (TimeoutError, MemoryError):
            raise UserError(
                f"{self.text!r} takes too long on a line of {len(line):,} characters;"
                " avoid a repeat inside a repeat, or a leading .*"
            ) from None


def _small_blocks(text: LongText, first: int, last: int | None) -> Iterator[tuple[int, str]]:
    """Yield runs of whole lines, each with the number of its first."""
    for number, block in text.blocks(first, last):
        start = 0
        while start < len(block):
            end = block.find(b"\n", start + _BLOCK) + 1 or len(block)
            yield number, _composed(block[start:end].decode("utf-8", "replace").removesuffix("\n"))
            start, number = end, number + block.count(b"\n", start, end)


def _composed(text: str) -> str:
    """An accent can be written in one piece or two, and either spelling is to find the other."""
    return unicodedata.normalize("NFC", text)
