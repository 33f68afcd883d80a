"""Cuts an over-long line down to its ends and the parts that stand out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from ctxsieve.digest.blocks import BLOCK
from ctxsieve.digest.scan import Line
from ctxsieve.digest.signals import DIGITS

_STEMS = (b"fatal", b"error", b"exception", b"fail")
_MARKER_BYTES = 20
_WINDOWS = 3
_MIN_PIECES = 12


def excerpt(text: bytes, line: Line, width: int, neighbours: Sequence[Line]) -> bytes:
    """About `width` bytes of `line`. Each cut is marked with its size."""
    if line.end - line.start <= width + 2 * _MARKER_BYTES:
        return text[line.start : line.end]
    head, tail = line.start + width // 3, line.end - width // 6
    inner = (at for at in _notable(text, line, neighbours) if head - _MARKER_BYTES < at < tail)
    spots = sorted(islice(inner, _WINDOWS))
    reach = width // (2 * len(spots)) if spots else 0
    spans = [(at - reach // 3, at + reach * 2 // 3) for at in spots]
    spans = [(line.start, head if spots else head + width // 2), *spans, (tail, line.end)]
    shown, done = b"", line.start
    for start, end in spans:
        start, end = _boundary(text, start), _boundary(text, min(end, line.end))
        if start > done + _MARKER_BYTES:
            shown += f"[… {start - done} B cut]".encode()
            done = start
        shown += text[done:end]
        done = max(done, end)
    return shown


def _boundary(text: bytes, at: int) -> int:
    """The start of the UTF-8 character at this offset."""
    while 0 < at < len(text) and text[at] & 0xC0 == 0x80:
        at -= 1
    return at


def _notable(text: bytes, line: Line, neighbours: Sequence[Line]) -> Iterator[int]:
    """Offsets of the pieces that differ from all others, then of failure words."""
    content = _opening(text, line)
    separator = b"," if content.count(b",") >= _MIN_PIECES else b" "
    pieces = content.split(separator)
    if len(pieces) >= _MIN_PIECES:
        # An expected and an actual value repeat each other, in one line or two, but for the fault.
        twins = (_opening(text, other).split(separator) for other in neighbours)
        counts = Counter(pieces)
        for twin in twins:
            counts.update(twin)
        odd = [piece for piece in pieces[1:-1] if counts[piece] == 1]
        if len(odd) * 4 > len(pieces):
            shapes = content.translate(None, DIGITS).split(separator)
            counts = Counter(shapes)
            odd = [pieces[at] for at in range(1, len(shapes) - 1) if counts[shapes[at]] == 1]
        if len(odd) * 4 <= len(pieces):
            for piece in odd[: 10 * _WINDOWS]:
                at = content.find(separator + piece + separator)
                yield line.start + at + min(len(piece) // 2, _MARKER_BYTES)
    for start in range(line.start, line.end, BLOCK):
        lowered = text[start : min(start + BLOCK + 10, line.end)].lower()
        yield from (start + at for stem in _STEMS if (at := lowered.find(stem)) >= 0)


def _opening(text: bytes, line: Line) -> bytes:
    return text[line.start : min(line.end, line.start + BLOCK // 4)]
