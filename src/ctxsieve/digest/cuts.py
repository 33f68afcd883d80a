"""Cuts an over-long line down to its ends and the parts that stand out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from ctxsieve.digest.severity import STEMS

_MARKER_BYTES = 20
_WINDOWS = 3
_MIN_PIECES = 12
_COMPARED_BYTES = 1 << 18  # of a line; its pieces take many times as much memory
_LOWERED_BYTES = 1 << 20  # at one time
_DIGITS = b"0123456789"


def shorten(line: bytes, width: int, neighbours: Sequence[bytes] = ()) -> str:
    """About `width` bytes of `line`, with what differs from `neighbours`. Cuts give their size."""
    if len(line) <= width + 2 * _MARKER_BYTES:
        return line.decode("utf-8", "replace")
    head, tail = width // 3, len(line) - width // 6
    inner = (at for at in _notable(line, neighbours) if head - _MARKER_BYTES < at < tail)
    spots = sorted(islice(inner, _WINDOWS))
    reach = width // (2 * len(spots)) if spots else 0
    spans = [(at - reach // 3, at + reach * 2 // 3) for at in spots]
    if not spots:  # the end of a message often holds its verb
        head, tail = width * 2 // 3, len(line) - width // 3
    spans = [(0, head), *spans, (tail, len(line))]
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


def _notable(line: bytes, neighbours: Sequence[bytes]) -> Iterator[int]:
    """Offsets of the pieces that differ from all others, then of failure words."""
    opening = line[:_COMPARED_BYTES]
    separator = b"," if opening.count(b",") >= _MIN_PIECES else b" "
    pieces = opening.split(separator)
    if len(pieces) >= _MIN_PIECES:
        # An expected and an actual value repeat each other, in one line or two, but for the fault.
        counts = Counter(pieces)
        for other in neighbours:
            counts.update(other[:_COMPARED_BYTES].split(separator))
        odd = [piece for piece in pieces[1:-1] if counts[piece] == 1]
        if len(odd) * 4 > len(pieces):
            shapes = opening.translate(None, _DIGITS).split(separator)
            counts = Counter(shapes)
            odd = [pieces[at] for at in range(1, len(shapes) - 1) if counts[shapes[at]] == 1]
        if len(odd) * 4 <= len(pieces):
            for piece in odd[: 10 * _WINDOWS]:
                at = opening.find(separator + piece + separator)
                yield at + min(len(piece) // 2, _MARKER_BYTES)
    for start in range(0, len(line), _LOWERED_BYTES):
        lowered = line[start : start + _LOWERED_BYTES + _MARKER_BYTES].lower()
        yield from (start + at for stem in STEMS if (at := lowered.find(stem.encode())) >= 0)
