"""Reads the lines worth weighing: all of a short text, a bounded sample of a long one."""

from collections.abc import Iterable

from ctxsieve.digest.blocks import BLOCK, Spot, around, line_end, locate
from ctxsieve.digest.sample import keep_zeros, sample
from ctxsieve.digest.signals import DIGITS, MENTION, Signals, read_signals

READ_BYTES = 400  # of a longer line, the two ends are read
_READ_TAIL = 100
_ALL_LINES = 5000  # up to this many lines, in one block, each is read
_ALARMING, _RARE, _FREQUENT = 400, 200, 30  # the shapes of each sort that a long text keeps
_SURROUNDED = 30  # the gravest of them bring the lines around them
_BEFORE, _AFTER = 10, 25
_HEAD, _TAIL = 20, 200


class Line:
    __slots__ = ("end", "number", "signals", "start", "text", "weight")

    def __init__(self, number: int, start: int, end: int, text: bytes, signals: Signals) -> None:
        self.number, self.start, self.end = number, start, end
        self.text = text  # clipped
        self.signals = signals
        self.weight = 1  # how many lines of the text it stands for


def scan(text: bytes, total: int, wanted: Iterable[int]) -> list[Line]:
    """Lines of `text` in order, among them those with the `wanted` numbers."""
    reader = _Reader(text)
    if total <= _ALL_LINES and len(text) <= BLOCK:
        lines, start = [], 0
        for number, length in enumerate(map(len, text.split(b"\n")[:total]), 1):
            lines.append(reader.line(number, start, start + length))
            start += length + 1
        return lines

    weights, alarming = sample(text)
    by_rarity = sorted(weights, key=lambda spot: (weights[spot].bit_length() // 3, -spot.number))
    seeds = [spot for spot in by_rarity if spot in alarming][:_ALARMING]
    seeds += [spot for spot in by_rarity if spot not in alarming][:_RARE]
    seeds.sort(key=lambda spot: -_gravity(reader.at(spot).signals))
    last = Spot(total, text.rfind(b"\n", 0, len(text) - 1) + 1)
    spots = {*seeds, *by_rarity[-_FREQUENT:]}
    spots.update(around(text, Spot(1, 0), 0, _HEAD), around(text, last, _TAIL, 0))
    spots.update(*(around(text, seed, _BEFORE, _AFTER) for seed in seeds[:_SURROUNDED]))
    spots.update(*(around(text, spot, 0, 1) for spot in locate(text, wanted)))
    lines = []
    for spot in sorted(spots):
        lines.append(reader.at(spot))
        # A line that is here only as context is already counted by the first of its shape.
        lines[-1].weight = weights.get(spot, 0)
    return lines


def _gravity(signals: Signals) -> float:
    severity = max(signals.severity, signals.level)
    return min(severity, 1) * (severity >= MENTION)


class _Reader:
    """Works out the signals once for lines that differ only in digits."""

    def __init__(self, text: bytes) -> None:
        self._text = text
        self._known: dict[bytes, Signals] = {}

    def at(self, spot: Spot) -> Line:
        return self.line(spot.number, spot.start, line_end(self._text, spot.start))

    def line(self, number: int, start: int, end: int) -> Line:
        text = self._text
        if end - start <= READ_BYTES:
            content = text[start:end]
        else:
            content = text[start : start + READ_BYTES - _READ_TAIL] + text[end - _READ_TAIL : end]
        shape = keep_zeros(content).translate(None, DIGITS) or content[:1]
        signals = self._known.get(shape)
        if signals is None or signals.tally:
            signals = self._known[shape] = read_signals(content)
        return Line(number, start, end, content, signals)
