"""What the chunkers share. Each only says where chunks start, so no text can fall between them."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

MAX_TITLE = 160


class Kind(IntEnum):
    """What a chunk holds. The numbers are stored."""

    PROSE = 0
    CODE = 1
    RECORD = 2
    ROWS = 3
    LOG = 4


class Cut(NamedTuple):
    offset: int
    kind: Kind
    title: str = ""
    header: str = ""
    """A piece cannot be read without this: its table's column names, or its record's name."""


def every(
    size: int, boundary: re.Pattern[bytes], text: bytes, start: int, end: int
) -> Iterator[int]:
    """Yield `start`, then the ends of `boundary` matches that lie at least `size` bytes apart."""
    while start < end:
        yield start
        match = boundary.search(text, start + size, end)
        start = match.end() if match else end


def caption(raw: bytes, limit: int = 80) -> str:
    """Make a piece of text fit for a title: on one line, and at most `limit` long."""
    return " ".join(raw[: 4 * limit].decode("utf-8", "ignore").split())[:limit]


def path_title(parts: list[str]) -> str:
    """Join headings or keys. The innermost says most, so a long path loses its start."""
    return " > ".join(filter(None, parts))[-MAX_TITLE:]
