"""Groups lines that differ only in their values.

A line is reduced in steps, each made once for each result of the one before. Its *outline* has a 0
for every digit, its *skeleton* one for every run of them, and its *shape* has only its words.
"""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain, islice, pairwise, takewhile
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
_INNER = r"(?:[^][\n]++|\[(?:[^][\n]++|\[[^][\n]*+\])*+\])*+"
_BRACKETED = rf"\[(?![\da-f]++[-/:.][\da-f]++[-/:. ]){_INNER}\]"  # nor a time
_QUERY = r'/[^\s"?]*+\?[^\s"]*+'  # an address is one value, however many parameters it has
_TOKEN = rf"(?a){_QUERY}|{_WORD}|{_QUOTED}|{_BRACKETED}|[.:]++|\S"
_IS_VALUE = rf"(?:(?<==)|(?='|[^{_BREAKS}\d/\\@]*+[\d/\\@]))"
_SHAPE = (
    rf"(?a){_QUERY}|{_IS_VALUE}{_WORD}|{_QUOTED}(?!:)|{_BRACKETED}|({_WORD}|{_QUOTED}|[.:]++|\S)"
)
_DATE_WORDS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec Mon Tue Wed Thu Fri Sat Sun AM PM"
_VALUE_WORDS = dict.fromkeys([*_DATE_WORDS.split(), "-"], "")  # a dash stands for a missing value

_HEX_TO_ZERO = bytes.maketrans(b"123456789abcdef", b"0" * 15)
_MAX_CACHED_BYTES = 1 << 22  # of skeletons, and of the shapes of a label; memory is bounded by this
_MAX_LINE_BYTES = 1 << 14  # a longer line is a group of its own
_UNLIKE = b"\xff"  # stands in for such a line: no text holds this byte
_MAX_MERGED_TOKENS = 80
_ENTRY_BYTES, _TOKEN_BYTES = 100, 16  # about what they take in memory
_VARIETY = 4  # so many different words in one place make it a variable
_BATCH_BYTES = 1 << 18


class Group(Generic[Label]):
    """Lines with the same number of tokens, by their rising `numbers`.

    In an *open* group they only start alike, as `shape` does, and all the rest is one last token.
    """

    def __init__(
        self,
        label: Label,
        shape: Shape,
        numbers: Sequence[int],
        text_of: Callable[[Sequence[int]], str],
        *,
        is_open: bool = False,
    ) -> None:
        self.label, self.shape, self.numbers = label, shape, numbers
        self._text_of, self._is_open = text_of, is_open

    @cached_property
    def example(self) -> str:
        return self._text_of(self.numbers[:1])

    @cached_property
    def tokens(self) -> list[re.Match[str]]:
        return self._tokens_of(self.example)

    @cached_property
    def words(self) -> list[str]:
        return [token[0] for token in self.tokens]

    def is_apart(self, place: int) -> bool:
        """Whether a space stands before this token."""
        return self.example[self.tokens[place].start() - 1].isspace()

    def places(self, start: int, end: int) -> range:
        """Of the tokens that overlap these characters of the example."""
        first = bisect_right(self.tokens, start, key=re.Match.end)
        return range(first, bisect_left(self.tokens, end, key=re.Match.start))

    def batches(self) -> Iterator[tuple[Sequence[int], list[list[str]]]]:
        """Line numbers, and for each place the tokens that these lines have there."""
        width, step = len(self.tokens), _BATCH_BYTES // len(self.example) + 1
        for at in range(0, len(self.numbers), step):
            numbers = self.numbers[at : at + step]
            text = self._text_of(numbers)
            if self._is_open:
                lines = text.split("\n")[: len(numbers)]
                tokens = [token[0] for line in lines for token in self._tokens_of(line)]
            else:
                tokens = re.findall(_TOKEN, text)
            yield numbers, [tokens[place::width] for place in range(width)]

    def joined(self, others: Sequence["Group[Label]"]) -> "Group[Label]":
        shapes = [self.shape[:-1], *(other.shape[:-1] for other in others)]
        shared = takewhile(lambda words: len(set(words)) == 1, zip(*shapes, strict=False))
        numbers = array("I", sorted(chain(self.numbers, *(other.numbers for other in others))))
        return Group(self.label, tuple(x for x, *_ in shared), numbers, self._text_of, is_open=True)

    def _tokens_of(self, line: str) -> list[re.Match[str]]:
        tokens = re.finditer(_TOKEN, line)
        if not self._is_open:
            return list(tokens)
        opening = list(islice(tokens, len(self.shape)))
        return [*opening, *islice(re.compile(r"(?a)\S.*").finditer(line, opening[-1].end()), 1)]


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
        self._sizes = array("I", [0])  # of all lines so far, without their line feeds
        self._shapes: dict[tuple[Label, Shape], array[int]] = {}
        self._shape_bytes: Counter[Label] = Counter()  # or routine lines crowd out grave ones
        self.left_out = array("I")
        self.ungrouped: dict[Label, array[int]] = defaultdict(lambda: array("I"))
        """Lines that came after too many shapes: the counts under their label are too low."""
        self._known: dict[bytes, array[int]] = {}
        self._room = _MAX_CACHED_BYTES
        known = self._known.get
        for first, block in lines.blocks():
            rows = block.split(b"\n")
            sizes = list(map(len, rows))
            self._sizes.extend(accumulate(sizes, initial=self._sizes.pop()))
            if max(sizes) > _MAX_LINE_BYTES:
                block = b"\n".join(row if len(row) <= _MAX_LINE_BYTES else _UNLIKE for row in rows)
            for number, outline in enumerate(
                key(block).translate(_HEX_TO_ZERO).split(b"\n"), first
            ):
                if (numbers := known(outline)) is None:
                    numbers = self._numbers_of(outline, rows[number - first], number)
                numbers.append(number)

    def _numbers_of(self, outline: bytes, row: bytes, number: int) -> "array[int]":
        skeleton = outline
        for run in (8, 3, 2, 2):  # leaves one 0 of each run, or nearly so
            skeleton = skeleton.replace(b"0" * run, b"0")
        if (numbers := self._known.get(skeleton)) is None:
            numbers = self._numbers_like(row, number)
        # A skeleton stands for many outlines, so it has the first claim on the room.
        for form, kept in (skeleton, 0), (outline, _MAX_CACHED_BYTES * 3 // 4):
            if self._room > kept and form not in self._known and len(row) <= _MAX_LINE_BYTES:
                self._known[form] = numbers
                self._room -= len(form) + _ENTRY_BYTES
        return numbers

    def _numbers_like(self, row: bytes, number: int) -> "array[int]":
        line = row[:_MAX_LINE_BYTES].decode("utf-8", "replace")
        if (label := self._label(line)) is None:
            return self.left_out
        tokens = re.findall(_SHAPE, line) if len(row) <= _MAX_LINE_BYTES else [str(number)]
        key = label, tuple(map(_VALUE_WORDS.get, tokens, tokens))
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
            for shape, (first, *others) in _merged(shapes).items():
                numbers = array("I", sorted(chain(first, *others))) if others else first
                groups.append(Group(label, shape, numbers, self._text_of))
        return sorted(groups, key=lambda group: group.numbers[0])

    def _text_of(self, numbers: Sequence[int]) -> str:
        data, sizes = self._data, self._sizes
        lines = [data[sizes[n - 1] + n - 1 : sizes[n] + n] for n in numbers]
        return b"".join(lines).decode("utf-8", "replace")


def joined_by_opening(
    groups: Sequence[Group[Label]], opening: Callable[[Shape], int], small: float
) -> list[Group[Label]]:
    """Groups of up to `small` lines become one if their shapes share their `opening` tokens."""
    alike: dict[Hashable, list[Group[Label]]] = defaultdict(list)
    for group in groups:
        width = opening(group.shape) if len(group.numbers) <= max(small, _VARIETY) else 0
        may_join = 0 < width < len(group.shape)
        alike[(group.label, group.shape[:width]) if may_join else group].append(group)
    return [x.joined(others) if others else x for x, *others in alike.values()]


def _merged(shapes: dict[Shape, list["array[int]"]]) -> dict[Shape, list["array[int]"]]:
    """Joins shapes of one length that differ in a word, such as a user's name."""
    width = len(next(iter(shapes)))
    if len(shapes) == 1 or width > _MAX_MERGED_TOKENS:
        return shapes

    def join(places: dict[Shape, list[int]]) -> None:
        blanked = {x: _blanked(x, at) for x, at in places.items() if at and x[at[0]][:1].isalpha()}
        variants = Counter(blanked.values())
        for shape, general in blanked.items():
            is_one_of_many = variants[general] >= _VARIETY or general in shapes
            if is_one_of_many and _is_variable(shape, places[shape]):
                shapes.setdefault(general, []).extend(shapes.pop(shape))

    for at in reversed(range(width)):
        if len({shape[at] for shape in shapes}) > 1:
            join({shape: [at] for shape in shapes})
    # Words that vary together, such as a name and its group, are each found in one shape only.
    counts = Counter(chain.from_iterable(map(enumerate, shapes)))
    join({x: [at for at, word in enumerate(x) if word and counts[at, word] == 1] for x in shapes})
    return shapes


def _blanked(shape: Shape, places: Sequence[int]) -> Shape:
    for at in places:
        shape = (*shape[:at], "", *shape[at + 1 :])
    return shape


def _is_variable(shape: Shape, places: Sequence[int]) -> bool:
    """Whether the words at these places could be values: enough of a message must remain."""
    if not all(shape[at][:1].isalpha() for at in places):
        return False
    if any(shape[at].endswith(("Error", "Exception")) for at in places):
        return False
    if len(places) > 1 and any(b - a == 1 for a, b in pairwise(places)):
        return False
    words = sum(len(word) > 1 for word in shape)
    if words >= 3 * len(places) or len(places) > 1:
        return words >= 3 * len(places)
    # In a terse message, only what follows a colon or looks like a name: `tzdata:all`.
    return shape[: places[0]][-1:] == (":",) or (words > 1 and ":" in shape[places[0]])
