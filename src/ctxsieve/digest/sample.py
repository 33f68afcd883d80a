"""Reduces a long text, at C speed, to the first line of each shape.

A line's shape is what remains when the characters of numbers and hex ids are deleted. Where
that leaves too many shapes, words vary too, and only punctuation is kept.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import compress

from ctxsieve.digest.blocks import Spot, blocks, line_end, line_starts
from ctxsieve.digest.signals import ID_BYTES, WORD_BYTES

_TOO_VARIED = 2500  # shapes in one block
_NEW_SHAPES = 400  # taken from one block: alarming ones, then rare ones
_FREQUENT = 30  # and always these
_INSTANCES = 8  # failures that differ only in a number are still different failures
_FOLLOWED = 30  # alarming shapes whose instances are being collected at one time
_STEMS = (b"error", b"fail", b"fatal", b"panic", b"exception", b"warn", b"critical", b"not ok")


def keep_zeros(text: bytes) -> bytes:
    """Keeps "exited with 0" and "exited with 2" apart when digits are deleted."""
    return text.replace(b" 0", b" o")


def sample(text: bytes) -> tuple[dict[Spot, int], set[Spot]]:
    """Lines with the number of lines that each stands for, and those that hold an alarm word."""
    firsts: dict[bytes, Spot] = {}
    weights: dict[Spot, int] = {}
    alarming: set[Spot] = set()
    followed: dict[bytes, int] = {}  # how many more instances are wanted
    number = 1
    for offset, block in blocks(text, len(text) - text.endswith(b"\n")):
        shapes, counts = _shapes(block)
        fresh = [shape for shape in counts if shape not in firsts]
        if fresh or not followed.keys().isdisjoint(counts):
            lines = block.split(b"\n")
            starts = line_starts(lines, offset)
            indexes = dict(zip(reversed(shapes), range(len(shapes) - 1, -1, -1), strict=True))
            lowered = b"\n".join([lines[indexes[shape]] for shape in fresh]).lower()
            alarms = {fresh[at] for stem in _STEMS for at in _lines_with(lowered, stem)}
            fresh.sort(key=lambda shape: (shape not in alarms, counts[shape]))
            del fresh[_NEW_SHAPES:-_FREQUENT]
            for shape in fresh:
                spot = firsts[shape] = Spot(number + indexes[shape], starts[indexes[shape]])
                weights[spot] = 0
                if shape in alarms:
                    alarming.add(spot)
                    if len(followed) < _FOLLOWED:
                        followed[shape] = _INSTANCES
            for index in _instances(shapes, followed):
                weights.setdefault(spot := Spot(number + index, starts[index]), 0)
                alarming.add(spot)
        for shape in counts.keys() & firsts.keys():
            weights[firsts[shape]] += counts[shape]
        number += len(shapes)
    return weights, alarming


def _instances(shapes: list[bytes], followed: dict[bytes, int]) -> Iterator[int]:
    """The indexes of lines whose shape is still `followed`, which counts them down."""
    for index in compress(range(len(shapes)), map(followed.__contains__, shapes)):
        yield index
        followed[shapes[index]] -= 1
        if not followed[shapes[index]]:
            del followed[shapes[index]]


def _shapes(block: bytes) -> tuple[list[bytes], Counter[bytes]]:
    fine = keep_zeros(block).translate(None, ID_BYTES).split(b"\n")
    counts = Counter(fine)
    if len(counts) <= _TOO_VARIED:
        return fine, counts
    shapes = block.translate(None, WORD_BYTES).split(b"\n")
    lowered = block.lower()
    for stem in _STEMS:
        indexes = list(_lines_with(lowered, stem))
        few = len({fine[index] for index in indexes}) <= _NEW_SHAPES // 2
        for index in indexes:
            shapes[index] = fine[index] if few else stem + shapes[index]
    return shapes, Counter(shapes)


def _lines_with(block: bytes, stem: bytes) -> Iterator[int]:
    index = at = 0
    while (hit := block.find(stem, at)) >= 0:
        index += block.count(b"\n", at, hit)
        yield index
        at = line_end(block, hit)
