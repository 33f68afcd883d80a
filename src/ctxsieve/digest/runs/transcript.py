"""A run's lines, read only where something may have happened.

Lines that differ only in their digits share a *shape*. Each shape is searched once, at C speed,
for a sign of trouble, so that a long run of routine lines costs little.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import compress, islice

from ctxsieve.digest.lines import Lines
from ctxsieve.digest.runs.reading import STEMS, Line, Role, read_line

_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_SIGNS = [
    *(stem.encode() for stem in STEMS),
    *(b"n't ", b"cannot"),
    *(sign.encode() for sign in "●✖✕×✗✘⨯❌"),
    *(
        b":0",
        b"(0",
        b": 0",
        b":[0",
        b"line 0",
        b"0)",
        b"_ ",
        b"stdout -",
        b"** (",
    ),  # places, titles
    *(
        b"0 pass",
        b"0 test",
        b"0 example",
        b"0 spec",
        b"pass 0",
        b"tests 0",
        b"0 problem",
    ),  # tallies
    *(b"0 offense", b"0 issue", b"0 skip", b"0 pending", b"skipped 0", b"ok  \t", b"total "),
]
_MOST_READ = 60_000  # lines read one by one: about a second's work
_MOST_NEW = 4000  # past that, first lines of new shapes that are still read
_MOST_SHAPES = 50_000  # remembered at one time
_LAST_LINES = 200  # always read, since runs sum up at their end


class Transcript:
    def __init__(self, lines: Lines) -> None:
        self.lines = lines
        self.total = lines.total
        self.partial = False
        """Whether there was too much to read, so that counts are lower bounds."""
        self._known: dict[bytes, Line] = {}
        self._shapes: Counter[bytes] = Counter()
        self._firsts: dict[bytes, int] = {}

    def __getitem__(self, number: int) -> Line:
        if not 1 <= number <= self.total:
            return Line(Role.BLANK)
        raw = self.lines[number]
        if (line := self._known.get(raw)) is None:
            if len(self._known) > _MOST_SHAPES:
                self._known.clear()
            line = self._known[raw] = read_line(raw)
        return line

    @cached_property
    def notable(self) -> list[int]:
        """The numbers of the lines that may be a title, a tally, a finding or an error."""
        numbers: list[int] = []
        signed: set[bytes] = set()
        for first, block in self.lines.blocks():
            shapes = _shape(block).split(b"\n")
            if len(self._shapes) > _MOST_SHAPES:
                self._forget(signed)
            new = set(shapes).difference(self._shapes)
            self._shapes.update(shapes)
            signed.update(fresh := _with_signs(list(new)))
            if new:
                firsts = dict(
                    zip(shapes[::-1], range(first + len(shapes) - 1, 0, -1), strict=False)
                )
                self._firsts.update((shape, firsts[shape]) for shape in new)
            if len(numbers) < _MOST_READ:
                if not signed.isdisjoint(shapes):
                    numbers += compress(
                        range(first, self.total + 1), map(signed.__contains__, shapes)
                    )
            else:
                self.partial = True
                room = _MOST_READ + _MOST_NEW - len(numbers)
                numbers += sorted(self._firsts[shape] for shape in fresh)[: max(room, 0)]
        last = range(max(self.total - _LAST_LINES, 0) + 1, self.total + 1)
        return sorted({*numbers, *last})

    def with_role(self, role: Role) -> list[int]:
        return self._roles.get(role, [])

    def starts(self) -> list[int]:
        """The lines that announce a test. Like passes, they are read only if they are needed."""
        return self._search(Role.START, "=== ", "[ RUN")

    def passes(self) -> list[int]:
        return self._search(
            Role.PASS, "ok", "OK", "PASS", "ass", "SKIP", "kip", "ignored", *"✓✔√✅○↓﹣"
        )

    def repeats(self, number: int) -> int:
        """About how many lines have this line's shape. It guides choices and is never shown."""
        return self._shapes[_shape(self.lines[number])] if self.notable else 0

    def rare(self) -> list[int]:
        """The lines whose shape occurs once."""
        counts = self._shapes if self.notable else {}
        return sorted(self._firsts[shape] for shape, count in counts.items() if count == 1)

    @cached_property
    def _roles(self) -> dict[Role, list[int]]:
        roles: dict[Role, list[int]] = {}
        for number in self.notable:
            roles.setdefault(self[number].role, []).append(number)
        return roles

    def _search(self, role: Role, *signs: str) -> list[int]:
        found = (
            first + index
            for first, block in self.lines.blocks()
            for sign in signs
            for index in _lines_with(block, sign.encode())
        )
        return [
            number for number in sorted({*islice(found, _MOST_READ)}) if self[number].role is role
        ]

    def _forget(self, signed: set[bytes]) -> None:
        for known in (self._shapes, self._firsts, signed):
            known.clear()


def _shape(text: bytes) -> bytes:
    """Times go, as they would look like the position in a file."""
    return text.translate(_ZEROS).replace(b"00:00:00", b"")


def _with_signs(shapes: list[bytes]) -> set[bytes]:
    joined = b"\n".join(shapes).lower()
    return {shapes[index] for sign in _SIGNS for index in _lines_with(joined, sign)}


def _lines_with(block: bytes, sign: bytes) -> Iterator[int]:
    index = at = 0
    while (hit := block.find(sign, at)) >= 0:
        index += block.count(b"\n", at, hit)
        yield index
        if (at := block.find(b"\n", hit)) < 0:
            return
