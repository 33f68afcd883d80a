"""Sorts lines into folds: sets of lines that differ only in their values.

A word is a value if it holds a digit or a slash, if it is a phrase in square brackets, or if many
otherwise equal lines differ in it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from ctxsieve.digest.lines import Lines
from ctxsieve.digest.severity import NONE_COUNTED, severity

SEPARATORS = b" \t\r\v\f;=()[]{}\"'|"
WORD = b"[^%s]+" % re.escape(SEPARATORS)

_VALUE = rb"(?<![^%b])[^%b\d/\0]*+[\d/\0][^%b]*+" % ((re.escape(SEPARATORS),) * 3)
_PHRASE = rb"\[[^][ \n]{1,60}+ [^][\n]{1,200}+\]"
_TO_SPACES = bytes.maketrans(SEPARATORS, b" " * len(SEPARATORS))
_NOT_SEPARATORS = bytes(set(range(256)) - set(SEPARATORS[5:]))
_HEX_TO_ZERO = bytes.maketrans(b"123456789abcdef", b"0" * 15)
# The end of a time, as in `10:15:01,250 ERROR`, is no count.
_COUNT = (
    r"(?<![\w:.-])(?<!\d,)\d[\d,]* (?:\w+ )?(?:fail|err|warn|vuln)"
    r"|(?:fail|err|warn|unreach)\w*\"?[=: ] *\d"
)
_MARGIN = " \t\xa0│├└─┬"
_VARIETY = 4  # So many different words in one position make it a value.
_LONGEST_BYTES = 4000  # A longer line folds only with its exact copies.
_MOST_SKELETONS = 30_000  # This bounds the memory of the cache.


class Fold(NamedTuple):
    numbers: list[int]
    """Its lines, in order. They all have the same number of words."""
    severity: int

    @property
    def size(self) -> int:
        return len(self.numbers)

    @property
    def first(self) -> int:
        return self.numbers[0]

    @property
    def last(self) -> int:
        return self.numbers[-1]

    @property
    def is_run(self) -> bool:
        """Whether its lines stand together."""
        return self.last - self.first < 2 * self.size


class _Template(NamedTuple):
    """Lines that are equal once each word with a digit or a slash is masked."""

    words: list[bytes]
    numbers: list[int]


def words(text: bytes) -> list[bytes]:
    return joined(text).translate(_TO_SPACES).split()


def joined(text: bytes) -> bytes:
    """Makes one word of a phrase in square brackets, such as a thread's name, by using NULs."""
    return re.sub(_PHRASE, lambda phrase: phrase[0].replace(b" ", b"\0"), text)


def fold(lines: Lines) -> list[Fold]:
    """Every line that is not blank is in exactly one fold. Folds are in order of first line."""
    alike: dict[tuple[int, int, int, bytes], list[_Template]] = defaultdict(list)
    for (depth, masked), numbers in _by_masked_text(lines).items():
        if masked:
            found = masked.translate(_TO_SPACES).split()
            punctuation = masked.translate(None, _NOT_SEPARATORS)
            for level, part in _by_severity(lines, numbers):
                alike[level, depth, len(found), punctuation].append(_Template(found, part))
    folds = [
        Fold(sorted(chain.from_iterable(template.numbers for template in merged)), level)
        for (level, *_), templates in alike.items()
        for merged in _merge(templates)
    ]
    return sorted(folds, key=lambda fold: fold.first)


def _by_masked_text(lines: Lines) -> dict[tuple[int, bytes], list[int]]:
    """Masking is slow, so it is done once for each skeleton: a line with its hex digits zeroed."""
    mask = re.compile(_VALUE).sub
    templates: dict[tuple[int, bytes], list[int]] = {}
    cache: dict[bytes, list[int]] = {}
    for first, block in lines.blocks():
        for number, skeleton in enumerate(block.translate(_HEX_TO_ZERO).split(b"\n"), first):
            numbers = cache.get(skeleton)
            if numbers is None:
                line = lines[number]
                if len(line) > _LONGEST_BYTES:
                    numbers = templates.setdefault((0, line), [])
                else:
                    masked = b" ".join(mask(b"0", joined(line)).split())
                    numbers = cache[skeleton] = templates.setdefault((_depth(line), masked), [])
            numbers.append(number)
        if len(cache) > _MOST_SKELETONS:
            cache.clear()
    return templates


def _depth(line: bytes) -> int:
    """How far a line is indented, by spaces or a tree's strokes. A padded number counts as 0."""
    text = line.decode("utf-8", "replace")
    rest = text.lstrip(_MARGIN)
    return 0 if text.lstrip(" [(")[:1].isdigit() else len(text) - len(rest)


def _by_severity(lines: Lines, numbers: list[int]) -> list[tuple[int, list[int]]]:
    """Lines of one template are equally alarming, unless they count: `0 failed` and `3 failed`."""
    example = lines.text(numbers[0])
    level = severity(example)
    if len(numbers) == 1 or not re.search(_COUNT, example[:_LONGEST_BYTES].lower()):
        return [(level, numbers)]
    zeros = re.compile(NONE_COUNTED).findall
    parts = defaultdict(list)
    for number in numbers:
        parts[tuple(zeros(lines.text(number).lower()))].append(number)
    return [(severity(lines.text(part[0])), part) for part in parts.values()]


def _merge(templates: list[_Template]) -> Iterator[list[_Template]]:
    """Splits templates by their least varied position until only much varied positions differ."""
    pending = [templates]
    while pending:
        templates = pending.pop()
        if len(templates) < _VARIETY:
            yield from ([template] for template in templates)
            continue
        columns = [
            set(column) for column in zip(*(template.words for template in templates), strict=True)
        ]
        varied = [(len(column), at) for at, column in enumerate(columns) if len(column) > 1]
        shared = sum(len(column) == 1 and column != {b"0"} for column in columns)
        if not varied or (min(varied)[0] >= _VARIETY and shared >= len(varied)):
            yield templates
            continue
        _, at = min(varied)
        parts = defaultdict(list)
        for template in templates:
            parts[template.words[at]].append(template)
        pending += parts.values()
