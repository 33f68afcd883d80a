"""Groups lines that differ only in their values.

A line is reduced in two steps. Its *skeleton* has no digits, and is made at C speed for every line.
Its *shape* has only its words, and is made once for each skeleton.
"""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, chain, pairwise
from typing import Generic, TypeVar

from ctxsieve.digest.lines import Lines

Label = TypeVar("Label", bound=Hashable)
Shape = tuple[str, ...]
"""The tokens of a line, with "" for each value."""

# Where a token starts and ends never depends on which digits or hex letters it holds.
_BREAKS = r'\s=,;|()\[\]{}"'
_JOINT = r"[.:]++|(?<=[\da-f]),(?=[\da-f]++(?![\w=]))"  # within a word, as in a.b or 1,024
_WORD = rf"[^{_BREAKS}.:]++(?:(?:{_JOINT})[^{_BREAKS}.:]++)*+"
_QUOTED = r'"(?<![^\s=:(,\[{]")(?:(?<![:=]")(?<!": ")[^"\n]*+|[^"\s]*+)"'  # but not msg="a b"
_BRACKETED = r"\[(?![\da-f]++[-/:.][\da-f]++[-/:. ])(?:[^][\n]++|\[[^][\n]*+\])*+\]"  # nor a time
_TOKEN = rf"(?a){_WORD}|{_QUOTED}|{_BRACKETED}|[.:]++|\S"
_IS_VALUE = rf"(?:(?<==)|(?='|[^{_BREAKS}\d/\\@]*+[\d/\\@]))"
_SHAPE = rf"(?a){_IS_VALUE}{_WORD}|{_QUOTED}(?!:)|{_BRACKETED}|({_WORD}|{_QUOTED}|[.:]++|\S)"
_DATE_WORDS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec Mon Tue Wed Thu Fri Sat Sun AM PM"
_CALENDAR = dict.fromkeys(_DATE_WORDS.split(), "")

_HEX_TO_ZERO = bytes.maketrans(b"123456789abcdef", b"0" * 15)
_MAX_CACHED_BYTES = 1 << 22  # of skeletons, and of the shapes of a label; memory is bounded by this
_MAX_LINE_BYTES = 1 << 14  # a longer line is a group of its own
_UNLIKE = b"\xff"  # stands in for such a line: no text holds this byte
_MAX_MERGED_TOKENS = 80
_ENTRY_BYTES, _TOKEN_BYTES = 100, 16  # about what they take in memory
_VARIETY = 4  # so many different words in one place make it a variable
_BATCH_BYTES = 1 << 18


class Group(Generic[Label]):
    """Lines with the same number of tokens, by their rising `numbers`."""

    def __init__(
        self, label: Label, numbers: Sequence[int], text_of: Callable[[Sequence[int]], str]
    ) -> None:
        self.label, self.numbers, self._text_of = label, numbers, text_of

    @cached_property
    def example(self) -> str:
        return self._text_of(self.numbers[:1])

    @cached_property
    def tokens(self) -> list[re.Match[str]]:
        return list(re.finditer(_TOKEN, self.example))

    def batches(self) -> Iterator[tuple[Sequence[int], list[list[str]]]]:
        """Line numbers, and for each place the tokens that these lines have there."""
        width, step = len(self.tokens), _BATCH_BYTES // len(self.example) + 1
        for at in range(0, len(self.numbers), step):
            numbers = self.numbers[at : at + step]
            tokens = re.findall(_TOKEN, self._text_of(numbers))
            yield numbers, [tokens[place::width] for place in range(width)]


class Grouping(Generic[Label]):
    """Lines are grouped only if `label` gives them the same label; None leaves a line out.

    Lines are taken to be alike without a look if they differ only in digits and hex letters, after
    `key` has rewritten their block. It must leave the tokens of each line in their places.
    """

    def __init__(
        self,
        lines: Lines,
        label: Callable[[str], Label | None],
        key: Callable[[bytes], bytes] = bytes,
    ) -> None:
        self._data, self._label = lines.data, label
        self._starts = array("I", [0])
        self._shapes: dict[tuple[Label, Shape], array[int]] = {}
        self._shape_bytes: Counter[Label] = Counter()  # or routine lines crowd out grave ones
        self._left_out = array("I")
        self.ungrouped: dict[Label, array[int]] = defaultdict(lambda: array("I"))
        """Lines that came after too many shapes: the counts under their label are too low."""
        known: dict[bytes, array[int]] = {}
        room = _MAX_CACHED_BYTES
        for first, block in lines.blocks():
            rows = block.split(b"\n")
            self._starts.extend(accumulate([len(x) + 1 for x in rows], initial=self._starts.pop()))
            if max(map(len, rows)) > _MAX_LINE_BYTES:
                block = b"\n".join(row if len(row) <= _MAX_LINE_BYTES else _UNLIKE for row in rows)
            for number, skeleton in enumerate(_skeletons(key(block)), first):
                if (numbers := known.get(skeleton)) is None:
                    row = rows[number - first]
                    numbers = self._numbers_like(row, number)
                    if room > 0 and len(row) <= _MAX_LINE_BYTES:
                        known[skeleton], room = numbers, room - len(skeleton) - _ENTRY_BYTES
                numbers.append(number)

    def _numbers_like(self, row: bytes, number: int) -> "array[int]":
        line = row[:_MAX_LINE_BYTES].decode("utf-8", "replace")
        if (label := self._label(line)) is None:
            return self._left_out
        tokens = re.findall(_SHAPE, line) if len(row) <= _MAX_LINE_BYTES else [str(number)]
        key = label, tuple(map(_CALENDAR.get, tokens, tokens))
        if key not in self._shapes:
            if self._shape_bytes[label] > _MAX_CACHED_BYTES:
                return self.ungrouped[label]
            self._shapes[key] = array("I")
            self._shape_bytes[label] += _TOKEN_BYTES * len(tokens) + _ENTRY_BYTES
        return self._shapes[key]

    @cached_property
    def groups(self) -> list[Group[Label]]:
        """In the order of their first lines."""
        alike: dict[tuple[Label, int], dict[Shape, list[array[int]]]] = defaultdict(dict)
        for (label, shape), numbers in self._shapes.items():
            alike[label, len(shape)][shape] = [numbers]
        groups = []
        for (label, _), shapes in alike.items():
            for first, *others in _merged(shapes):
                numbers = array("I", sorted(chain(first, *others))) if others else first
                groups.append(Group(label, numbers, self._text_of))
        return sorted(groups, key=lambda group: group.numbers[0])

    def _text_of(self, numbers: Sequence[int]) -> str:
        data, starts = self._data, self._starts
        lines = [data[starts[number - 1] : starts[number]] for number in numbers]
        return b"".join(lines).decode("utf-8", "replace")


def _skeletons(block: bytes) -> list[bytes]:
    """The lines with each run of digits and hex letters written as one 0, or nearly so."""
    block = block.translate(_HEX_TO_ZERO)
    for run in (8, 3, 2, 2):
        block = block.replace(b"0" * run, b"0")
    return block.split(b"\n")


def _merged(shapes: dict[Shape, list["array[int]"]]) -> Iterable[list["array[int]"]]:
    """Joins shapes of one length that differ in a word, such as a user's name."""
    width = len(next(iter(shapes)))
    if len(shapes) == 1 or width > _MAX_MERGED_TOKENS:
        return shapes.values()

    def join(places: dict[Shape, list[int]]) -> None:
        blanked = {x: _blanked(x, at) for x, at in places.items() if _is_variable(x, at)}
        variants = Counter(blanked.values())
        for shape, general in blanked.items():
            if variants[general] >= _VARIETY or general in shapes:
                shapes.setdefault(general, []).extend(shapes.pop(shape))

    for at in reversed(range(width)):
        if len({shape[at] for shape in shapes}) > 1:
            join({shape: [at] for shape in shapes})
    # Words that vary together, such as a name and its group, are each found in one shape only.
    counts = Counter(chain.from_iterable(map(enumerate, shapes)))
    join({x: [at for at, word in enumerate(x) if word and counts[at, word] == 1] for x in shapes})
    return shapes.values()


def _blanked(shape: Shape, places: Sequence[int]) -> Shape:
    for at in places:
        shape = (*shape[:at], "", *shape[at + 1 :])
    return shape


def _is_variable(shape: Shape, places: Sequence[int]) -> bool:
    """Whether the words at these places could be values: enough of a message must remain."""
    if not places or not all(shape[at][:1].isalpha() for at in places):
        return False
    if len(places) > 1 and any(b - a == 1 for a, b in pairwise(places)):
        return False
    words = _word_count(shape)
    if words >= 3 * len(places) or len(places) > 1:
        return words >= 3 * len(places)
    # In a terse message, only what follows a colon or looks like a name: `tzdata:all`.
    return shape[: places[0]][-1:] == (":",) or (words > 1 and ":" in shape[places[0]])


@lru_cache(maxsize=1024)
def _word_count(shape: Shape) -> int:
    return sum(len(word) > 1 for word in shape)
