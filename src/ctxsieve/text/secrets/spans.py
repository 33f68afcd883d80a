"""Finds and replaces stretches of a text."""

import re
from collections.abc import Callable, Iterable, Iterator

Span = tuple[int, int]


def matches(sign: bytes, pattern: bytes, text: bytes) -> Iterator[re.Match[bytes]]:
    """Of `pattern`, which cannot match before the first `sign` and is not compiled without one."""
    start = text.find(sign)
    return re.compile(pattern).finditer(text, start) if start >= 0 else iter(())


def replaced(text: bytes, spans: Iterable[Span], by: Callable[[bytes], bytes]) -> bytes:
    """Spans that touch are replaced as one. Their line ends stay, and so do all line numbers."""
    parts: list[bytes] = []
    done = 0
    for start, end in _merged(spans):
        parts += text[done:start], by(text[start:end]), b"\n" * text.count(b"\n", start, end)
        done = end
    return b"".join((*parts, text[done:])) if parts else text


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
