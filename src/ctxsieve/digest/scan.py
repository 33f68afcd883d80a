"""Finds the lines worth weighing: all of a short text, a bounded sample of a long one.

A long text is reduced at C speed. Deleting the characters of numbers and ids leaves each line's
shape; only the first lines of a shape, and the surroundings of the gravest, are read in Python.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, compress, count
from operator import add
from typing import NamedTuple

from ctxsieve.digest.signals import DIGITS, MENTION, Signals, read_signals

BLOCK = 1 << 20  # short enough that no one C call keeps other threads waiting
_ALL_LINES = 5000  # up to this many lines, in one block, each is read
READ_BYTES = 400  # of a longer line, the two ends are read
_SHAPES_PER_BLOCK = 300  # new shapes taken from one block, alarming and rare ones first
_TOO_VARIED = 1500  # with more shapes in a block, words vary too, and punctuation is the shape
_SEEDS = 600
_SURROUNDED = 30  # the gravest seeds bring the lines around them
_BEFORE, _AFTER = 12, 30
_HEAD, _TAIL = 40, 250
_INSTANCES = 8  # failures that differ only in a number are still different failures
_STEMS = (b"error", b"fail", b"fatal", b"panic", b"exception", b"warn", b"critical", b"not ok")
_ID_BYTES = DIGITS + b"abcdefABCDEF"
_WORD_BYTES = bytes(
    byte for byte in range(256) if chr(byte).isalnum() or byte in b"-_" or byte > 127
)


class Line(NamedTuple):
    number: int
    start: int
    end: int
    text: bytes  # clipped
    signals: Signals
    weight: int  # how many lines of the text it stands for


class Spot(NamedTuple):
    """Where a line starts."""

    number: int
    start: int


def blocks(text: bytes, start: int, end: int, size: int = BLOCK) -> Iterator[tuple[int, bytes]]:
    """Whole lines with their offset, without the last LF. A line longer than a block is clipped."""
    while start < end:
        stop = end if end - start <= size else text.rfind(b"\n", start, start + size)
        if stop < 0:
            stop = line_end(text, start)
        yield start, text[start : min(stop, start + BLOCK)]
        start = stop + 1


def line_end(text: bytes, start: int) -> int:
    end = text.find(b"\n", start)
    return len(text) if end < 0 else end


def count_lines(text: bytes, start: int, end: int) -> int:
    return sum(text.count(b"\n", at, min(at + BLOCK, end)) for at in range(start, end, BLOCK))


def scan(text: bytes, total: int, wanted: Iterable[int]) -> list[Line]:
    """Lines of `text` in order, among them the `wanted` ones."""
    reader = _Reader(text)
    if total <= _ALL_LINES and len(text) <= BLOCK:
        return [reader.line(spot) for spot in _around(text, Spot(1, 0), 0, total - 1)]
    weights = _sample(text, reader)
    seeds = sorted(weights, key=lambda spot: _rank(reader.line(spot, weights[spot])))[:_SEEDS]
    last = Spot(total, text.rfind(b"\n", 0, len(text) - 1) + 1)
    spots = {*seeds, *_around(text, Spot(1, 0), 0, _HEAD), *_around(text, last, _TAIL, 0)}
    spots.update(sorted(weights, key=weights.__getitem__)[-_SURROUNDED:])
    for seed in seeds[:_SURROUNDED]:
        spots.update(_around(text, seed, _BEFORE, _AFTER))
    for spot in _locate(text, wanted):
        spots.update(_around(text, spot, 0, 1))
    # A line that is here only as context is already counted by the first of its shape.
    return [reader.line(spot, weights.get(spot, 0)) for spot in sorted(spots)]


class _Reader:
    """Reads lines, working out the signals once for lines that differ only in digits."""

    def __init__(self, text: bytes) -> None:
        self._text = text
        self._known: dict[bytes, Signals] = {}

    def line(self, spot: Spot, weight: int = 1) -> Line:
        number, start = spot
        text = self._text
        end = line_end(text, start)
        if end - start <= READ_BYTES:
            content = text[start:end]
        else:
            content = text[start : start + READ_BYTES - 100] + b" " + text[end - 100 : end]
        shape = _mark_zeros(content).translate(None, DIGITS) or content
        signals = self._known.get(shape)
        if signals is None or signals.tally:
            signals = self._known[shape] = read_signals(content)
        return Line(number, start, end, content, signals, weight)


def _mark_zeros(text: bytes) -> bytes:
    """Keeps "0 failed" and "2 failed" apart when digits are deleted."""
    return text.replace(b" 0", b" o")


def _rank(line: Line) -> tuple[float, int, int]:
    severity = max(line.signals.severity, line.signals.level)
    return -(severity >= MENTION) * min(severity, 1), line.weight // _INSTANCES, -line.number


def _around(text: bytes, spot: Spot, before: int, after: int) -> Iterator[Spot]:
    number, start = spot
    while start > 0 and number > spot.number - before:
        number, start = number - 1, text.rfind(b"\n", 0, start - 1) + 1
    while start < len(text) and number <= spot.number + after:
        yield Spot(number, start)
        number, start = number + 1, line_end(text, start) + 1


def _locate(text: bytes, numbers: Iterable[int]) -> Iterator[Spot]:
    pending, first = sorted(numbers, reverse=True), 1
    for offset, block in blocks(text, 0, len(text)):
        if not pending:
            return
        following = first + block.count(b"\n") + 1
        starts = _starts(block, offset) if pending[-1] < following else []
        while pending and pending[-1] < following:
            yield Spot(pending[-1], starts[pending.pop() - first])
        first = following


def _starts(block: bytes, offset: int) -> list[int]:
    return list(map(add, accumulate(map(len, block.split(b"\n")), initial=0), count(offset)))


def _sample(text: bytes, reader: _Reader) -> dict[Spot, int]:
    """The first line of each shape, with the number of lines that have it."""
    firsts: dict[bytes, Spot] = {}
    weights: dict[Spot, int] = {}
    again: dict[bytes, int] = {}  # alarming shapes, and how many more instances are wanted
    number = 1
    for offset, block in blocks(text, 0, len(text) - text.endswith(b"\n")):
        shapes, counts, alarming = _shapes(block)
        fresh = [shape for shape in counts if shape not in firsts]
        fresh.sort(key=lambda shape: (shape not in alarming, counts[shape]))
        fresh[_SHAPES_PER_BLOCK:-_SURROUNDED] = []
        if fresh or not again.keys().isdisjoint(counts):
            starts = _starts(block, offset)
            indexes = dict(zip(reversed(shapes), range(len(shapes) - 1, -1, -1), strict=True))
            for shape in fresh:
                index = indexes[shape]
                spot = firsts[shape] = Spot(number + index, starts[index])
                weights[spot] = 0
                if len(again) < _SURROUNDED and reader.line(spot).signals.severity >= MENTION:
                    again[shape] = _INSTANCES
            for index in compress(range(len(shapes)), map(again.__contains__, shapes)):
                if (shape := shapes[index]) in again:
                    weights.setdefault(Spot(number + index, starts[index]), 0)
                    again[shape] -= 1
                    if not again[shape]:
                        del again[shape]
        for shape in counts.keys() & firsts.keys():
            weights[firsts[shape]] += counts[shape]
        number += len(shapes)
    return weights


def _shapes(block: bytes) -> tuple[list[bytes], Counter[bytes], set[bytes]]:
    """Each line's shape, how often each occurs, and those to take first if there are too many."""
    fine = _mark_zeros(block).translate(None, _ID_BYTES).split(b"\n")
    counts = Counter(fine)
    if len(counts) <= _SHAPES_PER_BLOCK:
        return fine, counts, set()
    shapes = fine if len(counts) <= _TOO_VARIED else block.translate(None, _WORD_BYTES).split(b"\n")
    alarming: set[bytes] = set()
    lowered = block.lower()
    for stem in _STEMS:
        indexes = list(_lines_with(lowered, stem))
        few = shapes is fine or len({fine[index] for index in indexes}) <= _SHAPES_PER_BLOCK // 2
        for index in indexes:
            shapes[index] = fine[index] if few else stem + shapes[index]
            alarming.add(shapes[index])
    return shapes, counts if shapes is fine else Counter(shapes), alarming


def _lines_with(block: bytes, stem: bytes) -> Iterator[int]:
    index = at = 0
    while (hit := block.find(stem, at)) >= 0:
        index += block.count(b"\n", at, hit)
        yield index
        at = line_end(block, hit)
