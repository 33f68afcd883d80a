"""Groups lines that differ only in their values, and tells what varies in each group.

Grouping is a guess, but what is said of a group is not: its template is computed from all of its
lines, so a word stays in the template only if every line has it there.
"""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import Any, Generic, TypeVar

from ctxsieve.digest.data.column import Column, brief
from ctxsieve.digest.lines import Lines
from ctxsieve.text.budget import size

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
_MAX_MERGED_TOKENS = 80
_LONG_TOKEN = 30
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


class Template:
    """What the lines of a group share, and a column for each place where they differ.

    The tokens at the places in `clock` are a time, which is left out.
    """

    def __init__(self, group: Group[Label], clock: range = range(0)) -> None:
        self._example, self._tokens, self._clock = group.example, group.tokens, clock
        self.slots: dict[int, Column] = {}
        times: list[tuple[Any, ...]] = []
        done = 0
        for numbers, places in group.batches():
            for place, tokens in enumerate(places):
                usual = self._tokens[place][0]
                if place in clock or (
                    place not in self.slots and tokens.count(usual) == len(tokens)
                ):
                    continue
                if place not in self.slots:
                    self.slots[place] = Column(".")
                    self.slots[place].add([usual] * done, group.numbers[:done])
                self.slots[place].add(tokens, numbers)
            stamped = list(zip(*places[clock.start : clock.stop], numbers, strict=True))
            times += min(stamped), max(stamped)
            done += len(numbers)
        self.clock_ends: tuple[int, int] = min(times)[-1], max(times)[-1]
        """The numbers of the lines whose time comes first and last when read as text."""

    def render(self, room: int, slot_room: int) -> str:
        """About `room` bytes, with what varies in `<…>`. A cut never falls inside a figure."""
        parts, done = [], 0
        for place, token in enumerate(self._tokens):
            if place in self._clock[1:] or place == self._clock.start == 0 < len(self._clock):
                done = token.end()
                continue
            text = brief(token[0], room)
            if place in self._clock:
                text = "<time>"
            elif place in self.slots and _is_origin(text, slot_room):
                text = "<…>"
            elif place in self.slots:
                text = f"<{self.slots[place].sketch(slot_room)}>"
            gap = self._example[done : token.start()]
            parts.append((gap[:1] if place else gap) + text)
            done = token.end()
        return _fitted(parts, room).lstrip(" |-" * bool(self._clock))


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
        self.left_out = array("I")
        self.ungrouped: dict[Label, array[int]] = defaultdict(lambda: array("I"))
        """Lines that came after too many shapes: the counts under their label are too low."""
        known: dict[bytes, array[int]] = {}
        room = _MAX_CACHED_BYTES
        for first, block in lines.blocks():
            rows = block.split(b"\n")
            self._starts.extend(accumulate([len(x) + 1 for x in rows], initial=self._starts.pop()))
            for number, skeleton in enumerate(_skeletons(key(block)), first):
                if (numbers := known.get(skeleton)) is None:
                    row = rows[number - first]
                    numbers = self._numbers_like(row, number)
                    if room > 0 and len(row) <= _MAX_LINE_BYTES:
                        known[skeleton], room = numbers, room - len(skeleton) - 100
                numbers.append(number)

    def _numbers_like(self, row: bytes, number: int) -> "array[int]":
        line = row[:_MAX_LINE_BYTES].decode("utf-8", "replace")
        if (label := self._label(line)) is None:
            return self.left_out
        tokens = re.findall(_SHAPE, line) if len(row) <= _MAX_LINE_BYTES else [str(number)]
        key = label, tuple(map(_CALENDAR.get, tokens, tokens))
        if key not in self._shapes:
            if self._shape_bytes[label] > _MAX_CACHED_BYTES:
                return self.ungrouped[label]
            self._shapes[key] = array("I")
            self._shape_bytes[label] += 16 * len(tokens) + 100
        return self._shapes[key]

    @cached_property
    def groups(self) -> list[Group[Label]]:
        """In the order of their first lines."""
        alike: dict[tuple[Label, int], dict[Shape, list[array[int]]]] = defaultdict(dict)
        for (label, shape), numbers in self._shapes.items():
            alike[label, len(shape)][shape] = [numbers]
        groups = [
            Group(
                label,
                parts[0] if len(parts) == 1 else array("I", sorted(chain(*parts))),
                self._text_of,
            )
            for (label, _), shapes in alike.items()
            for parts in _merged(shapes)
        ]
        return sorted(groups, key=lambda group: group.numbers[0])

    def _text_of(self, numbers: Sequence[int]) -> str:
        data, starts = self._data, self._starts
        return b"".join([data[starts[n - 1] : starts[n]] for n in numbers]).decode(
            "utf-8", "replace"
        )


def _is_origin(token: str, room: int) -> bool:
    """Brackets mostly hold a process's id, or a thread's name, which is worth only spare room."""
    return token[0] == "[" and (token[1:-1].isdigit() or room < 2 * _LONG_TOKEN)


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

    def join(blanked: dict[Shape, Shape]) -> None:
        variants = Counter(blanked.values())
        for shape, general in blanked.items():
            if variants[general] >= _VARIETY or general in shapes:
                shapes.setdefault(general, []).extend(shapes.pop(shape))

    for at in reversed(range(width)):
        if len({shape[at] for shape in shapes}) > 1:
            join(
                {
                    x: y
                    for x in shapes
                    if _is_variable(x, [at]) and (y := (*x[:at], "", *x[at + 1 :]))
                }
            )
    # Words that vary together, such as a name and its group, are each found in one shape only.
    counts = Counter(chain.from_iterable(map(enumerate, shapes)))
    for_each = {
        x: [at for at, word in enumerate(x) if word and counts[at, word] == 1] for x in shapes
    }
    join(
        {
            shape: tuple("" if at in places else word for at, word in enumerate(shape))
            for shape, places in for_each.items()
            if len(places) > 1 and _is_variable(shape, places)
        }
    )
    return shapes.values()


def _is_variable(shape: Shape, places: Sequence[int]) -> bool:
    """Whether the words at these places could be values: enough of a message must remain."""
    if not all(shape[at][:1].isalpha() for at in places):
        return False
    if any(b - a == 1 for a, b in pairwise(places)):
        return False
    words = sum(len(word) > 1 for word in shape)
    return words >= 3 * len(places) or (len(places) == 1 and shape[: places[0]][-1:] == (":",))


def _fitted(parts: list[str], room: int) -> str:
    """Too long a line loses its long tokens, such as a thread's name, and then its end."""
    excess = size("".join(parts)) - room
    for at, part in enumerate(parts[: len(parts) // 2]):
        if excess > 0 and len(part) > _LONG_TOKEN:
            parts[at] = " …"
            excess -= size(part) - size(" …")
    kept = max(sum(total <= room for total in accumulate(map(size, parts))), 1)
    return "".join(parts[:kept]) + " …" * (kept < len(parts))
