"""A run's lines, read only where something may have happened.

Lines that differ only in their digits share a *shape*. Each shape is searched once, at C speed,
for a sign of trouble, so that a long run of routine lines costs little.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from functools import cached_property
from itertools import compress, count, islice

from ctxsieve.digest.lines import Lines
from ctxsieve.digest.runs.reading import ARROWS, PANIC, STEMS, Gravity, Line, Role, read_line

# As they look in a shape, in lower case.
_SIGNS = (
    *STEMS,
    *(":0", "(0", ": 0", ":[0", "line 0", "@ 0", "^-"),  # places
    *("0)", "_ ", "stdout -", "** (", *"●✖✕×✗✘⨯❌"),  # titles
    *("0 pass", "0 test", "0 example", "0 spec", "0 problem", "0 offense", "0 issue"),  # tallies
    *(
        "0 skip",
        "0 pending",
        "pass 0",
        "passed 0",
        "tests 0",
        "skipped 0",
        "cancelled 0",
        "ok  ",
        "total ",
        "all files ",
    ),
)
_START_SIGNS = ("=== ", "[ run")
_PASS_SIGNS = ("ok", "pass", "skip", "ignored", *"✓✔√✅○↓﹣")
_SPACES = bytes(
    byte if byte > 127 or chr(byte).isalnum() or byte == ord("_") else 32 for byte in range(256)
)
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)

_MOST_NOTABLE = 20_000  # lines: about a second's work
_MOST_LATE = 2000  # past that, the first lines of new shapes that are still taken
_MOST_READ = 100_000  # first lines of shapes
_MOST_KNOWN = 50_000  # shapes or lines that are remembered at one time
_BLOCK_BYTES = 1 << 17  # only a block's last line can be so long, and that is cut
_LAST_LINES = 40  # always notable, since runs sum up at their end
_BLANK = Line(Role.BLANK)


class Transcript:
    def __init__(self, lines: Lines) -> None:
        self.lines, self.total = lines, lines.total
        self.partial_from: int | None = None
        """The line from which there was too much to read, so that counts are lower bounds."""
        self._known: dict[bytes, Line] = {}
        self._shapes: Counter[bytes] = Counter()
        self._firsts: dict[bytes, int] = {}
        self._forgot = False
        ends = self.total, lines.stdout.total
        last = (n for end in ends for n in range(max(end - _LAST_LINES, 0) + 1, end + 1))
        self.notable = sorted({*self._scan(), *last})
        """The numbers of the lines that may be a title, a tally, a finding or an error."""

    def __getitem__(self, number: int) -> Line:
        if not 1 <= number <= self.total:
            return _BLANK
        raw = self.lines[number]
        if (line := self._known.get(raw)) is None:
            if len(self._known) > _MOST_KNOWN:
                self._known.clear()
            line = self._known[raw] = read_line(raw)
        return line

    def give_up(self, number: int) -> None:
        self.partial_from = min(number, self.partial_from or number)

    def with_role(self, role: Role) -> list[int]:
        return [number for number in self.notable if self[number].role is role]

    def starts(self) -> list[int]:
        """Starts and passes are not notable, so they are searched for when they are needed."""
        return [n for n in self._holding(_START_SIGNS) if self[n].role is Role.START]

    def passes(self, words: Set[bytes] | None = None) -> list[int]:
        """With `words`, only those that hold one of them."""
        numbers = self._holding(_PASS_SIGNS)
        if words is not None:
            numbers = [n for n in numbers if not words.isdisjoint(words_of(self.lines[n]))]
        return [number for number in numbers if self[number].role is Role.PASS]

    def repeats(self, number: int) -> int:
        """About how many lines have this line's shape. It guides choices and is never shown."""
        return self._alike.get(_collapsed(_shape(self.lines[number])), (0, 0))[1]

    def by_shape(self, most: int) -> dict[bytes, int]:
        """The first line of each shape; none if there are more shapes than that."""
        return {} if self._forgot or len(self._firsts) > most else self._firsts

    def rare(self) -> list[int]:
        """The lines whose shape occurs once."""
        return sorted(first for first, times in self._alike.values() if times == 1)

    def commonest(self, most: int) -> list[tuple[int, int]]:
        """The first and the count of lines that differ only in numbers; none if that was lost."""
        return [] if self._forgot else sorted(self._alike.values(), key=lambda x: -x[1])[:most]

    @cached_property
    def _alike(self) -> dict[bytes, tuple[int, int]]:
        same: dict[bytes, tuple[int, int]] = {}
        for shape, times in self._shapes.items():
            first, earlier = same.get(key := _collapsed(shape), (self._firsts[shape], 0))
            same[key] = first, earlier + times
        return same

    def _scan(self) -> list[int]:
        numbers: list[int] = []
        late: list[int] = []
        eventful: set[bytes] = set()
        read = 0
        for first, block in self.lines.blocks():
            shapes = _shape(block).split(b"\n")
            signed = _with_signs(self._new(shapes, first, eventful))
            if read > _MOST_READ or len(numbers) > _MOST_NOTABLE:
                self.give_up(first)
                grave = (self._firsts[shape] for shape in _with_signs(signed, STEMS))
                late += islice(grave, _MOST_LATE - len(late))
                continue
            read += len(signed)
            eventful.update(x for x in signed if _is_eventful(self[self._firsts[x]]))
            if not eventful.isdisjoint(shapes):
                numbers += compress(count(first), map(eventful.__contains__, shapes))
        return numbers + late

    def _new(self, shapes: list[bytes], first: int, eventful: set[bytes]) -> list[bytes]:
        """Counts a block's shapes, and returns those not seen before."""
        if len(self._shapes) > _MOST_KNOWN:
            self._forgot = True
            for known in (self._shapes, self._firsts, eventful):
                known.clear()
        before = len(self._shapes)
        self._shapes.update(shapes)
        new = [*islice(reversed(self._shapes), len(self._shapes) - before)][::-1]
        if new:
            firsts = dict(zip(reversed(shapes), count(first + len(shapes) - 1, -1), strict=False))
            self._firsts.update((shape, firsts[shape]) for shape in new)
        return new

    def _holding(self, signs: Iterable[str]) -> list[int]:
        numbers = (
            first + index
            for first, block in self.lines.blocks()
            for index in _lines_with(block[:_BLOCK_BYTES], signs)
        )
        return sorted({*islice(numbers, _MOST_READ)})


def words_of(line: bytes) -> list[bytes]:
    return line.translate(_SPACES).split()


def _is_eventful(line: Line) -> bool:
    """Whether lines of this one's shape matter. Another number can make an exit a failure."""
    if line.role is Role.TEXT:
        located = line.place or line.text.startswith(("^", *"0123456789"))
        grave = line.gravity > Gravity.TROUBLE or line.level.startswith(("err", "warn"))
        return bool(located or grave or "exit" in line.text.lower())
    return (
        line.role in (Role.TITLE, Role.TALLY, Role.EXIT)
        or line.text.startswith(ARROWS)
        or PANIC in line.text
    )


def _shape(text: bytes) -> bytes:
    """Times go, as they would look like a position in a file."""
    return text[:_BLOCK_BYTES].translate(_ZEROS).replace(b"00:00:00", b"")


def _collapsed(shape: bytes) -> bytes:
    """Equal for numbers of any length."""
    return re.sub(b"00+", b"0", shape)


def _with_signs(shapes: list[bytes], signs: Iterable[str] = _SIGNS) -> list[bytes]:
    return [shapes[index] for index in sorted({*_lines_with(b"\n".join(shapes), signs)})]


def _lines_with(block: bytes, signs: Iterable[str]) -> Iterator[int]:
    """The index of a line, once for each sign in it."""
    block = block.lower() + b"\n"
    for sign in map(str.encode, signs):
        index = at = 0
        while (hit := block.find(sign, at)) >= 0:
            index += block.count(b"\n", at, hit)
            yield index
            at = block.index(b"\n", hit)
