"""Lines that have the same shape as their neighbours and stand out only by a value."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ctxsieve.digest.scan import Line

_ENOUGH = 50  # lines of one kind, below which no number counts as unusual
_RARE_SHARE = 0.02
_FEW = 5
_NUMBERS = bytes(byte if chr(byte) in "0123456789" else 32 for byte in range(256))


def differing(lines: Sequence[Line]) -> Iterator[int]:
    """Where two dumps, such as an expected and an actual value, agree but for one line."""
    texts = [line.text for line in lines]
    middles: dict[tuple[bytes, ...], int] = {}
    counts = Counter(texts)
    for index in range(2, len(texts) - 2):
        if counts[texts[index]] == 1 and counts[texts[index - 1]] == counts[texts[index + 1]] == 2:
            other = middles.setdefault((*texts[index - 2 : index], texts[index + 1]), index)
            if other != index:
                yield from (other, index)


def odd_numbers(lines: Sequence[Line]) -> Iterator[int]:
    """A status of 503 among 200s, or a duration with two more digits than the others."""
    groups: defaultdict[tuple[bytes, int], dict[int, list[bytes]]] = defaultdict(dict)
    for index, line in enumerate(lines):
        numbers = line.text.translate(_NUMBERS).split()
        groups[line.signals.kind, len(numbers)][index] = numbers
    for (kind, _), group in groups.items():
        if kind and len(group) >= _ENOUGH:
            indexes = list(group)
            for column in zip(*group.values(), strict=True):
                yield from (indexes[at] for at in _odd(column))


def _odd(column: Sequence[bytes]) -> list[int]:
    counts = Counter(column)
    if len(counts) <= _FEW:
        # A clock or a counter that has just ticked is not unusual.
        ends = column[0], column[-1]
        odd = {x for x, count in counts.items() if count <= len(column) * _RARE_SHARE} - {*ends}
    else:
        usual = sorted(map(len, column))[-int(len(column) * _RARE_SHARE) - 1]
        odd = {number for number in counts if len(number) >= usual + 2}
    return [at for at, number in enumerate(column) if number in odd][:_FEW] if odd else []
