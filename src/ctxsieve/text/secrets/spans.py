"""Finds and replaces stretches of a text."""

import re
from collections.abc import Callable, Iterable
from functools import cache

Span = tuple[int, int]

WORD_CHARACTERS = b"_-0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
_CONTEXT = 200  # So many bytes of a line are looked at, on either side of a place.


@cache
def compiled(pattern: bytes) -> re.Pattern[bytes]:
    """Compiles a pattern on its first use. Looking it up is five times as fast as in `re`."""
    return re.compile(pattern)


def line_before(text: bytes, at: int) -> bytes:
    """In a JSON string, an escaped line end ends a line too."""
    return text[max(0, at - _CONTEXT) : at].rpartition(b"\n")[2].rpartition(b"\\n")[2]


def line_after(text: bytes, at: int) -> bytes:
    return text[at : at + _CONTEXT].partition(b"\n")[0].partition(b"\\n")[0]


def replaced(text: bytes, spans: Iterable[Span], by: Callable[[bytes, Span], bytes]) -> bytes:
    """Spans that touch are replaced as one. Their line ends stay, and so do all line numbers."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    parts, done = [], 0
    for start, end in merged:
        parts += [text[done:start], by(text, (start, end)), b"\n" * text.count(b"\n", start, end)]
        done = end
    return b"".join((*parts, text[done:]))
