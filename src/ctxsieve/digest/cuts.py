"""Cuts an over-long line down to its ends and the part that stands out."""

import re
from collections.abc import Sequence

from ctxsieve.digest.severity import STEMS

_MARKER_BYTES = 20
_COMPARED_BYTES = 1 << 18  # This bounds the memory that the pieces of a line take.
_COMPARED_PIECES = 30
_SEPARATOR = rb"[, ]"


def shorten(line: bytes, width: int, neighbours: Sequence[bytes] = ()) -> str:
    """About `width` bytes of `line`, with what differs from `neighbours`. Cuts give their size."""
    if len(line) <= width + 2 * _MARKER_BYTES:
        return line.decode("utf-8", "replace")
    spans = [(0, width * 2 // 3), (len(line) - width // 3, len(line))]
    head, tail = width // 3, len(line) - width // 6
    if spot := _notable(line, neighbours, head - _MARKER_BYTES, tail):
        spans = [(0, head), (spot - width // 6, spot + width // 3), (tail, len(line))]
    shown, done = b"", 0
    for start, end in spans:
        start, end = _boundary(line, start), _boundary(line, min(end, len(line)))
        if start > done + _MARKER_BYTES:
            shown += f"[… {start - done} B cut]".encode()
            done = start
        shown += line[done:end]
        done = max(done, end)
    return shown.decode("utf-8", "replace")


def _boundary(line: bytes, at: int) -> int:
    """The start of the UTF-8 character at this offset."""
    while 0 < at < len(line) and line[at] & 0xC0 == 0x80:
        at -= 1
    return at


def _notable(line: bytes, neighbours: Sequence[bytes], start: int, stop: int) -> int:
    """The offset of the first piece that a like line lacks, or else of a word of failure, or 0."""
    pieces = set(re.split(_SEPARATOR, line[start:stop][:_COMPARED_BYTES])[1:-1])
    for other in neighbours:
        # An expected and an actual value repeat each other, but for the fault.
        odd = pieces.difference(re.split(_SEPARATOR, other[: start + _COMPARED_BYTES]))
        if 0 < 4 * len(odd) <= len(pieces):
            return min(line.find(piece, start) for piece in sorted(odd)[:_COMPARED_PIECES])
    lowered = line[:stop].lower()
    return min((at for stem in STEMS if (at := lowered.find(stem.encode(), start)) > 0), default=0)
