"""The rows of a log's digest: a kind of line at some length, a trace, a single line."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ctxsieve.digest.data.markers import Markers
from ctxsieve.digest.logs.fields import ERROR, FATAL, ROUTINE, WARNING
from ctxsieve.digest.logs.kind import FEW, LineKind
from ctxsieve.digest.logs.trace import TRACE_LINES, short_frame, telling_lines
from ctxsieve.digest.page import Page, Position

if TYPE_CHECKING:
    from ctxsieve.digest.logs.log import Log

# The parts of the page, from the top. Within its part, a kind stands where its first line does.
TITLE, _FATAL, _ERRORS, _WARNINGS, OTHERS, LEFT_OUT, END = range(7)

_BULK_SHARE = 0.2  # a kind with this much of the log gets twice the room
_FRAME_BYTES = 160


class Room(NamedTuple):
    text: int
    slot: int
    """For each thing that varies."""
    frames: int


BRIEF, TERSE, WIDE, FULL = Room(140, 35, 1), Room(220, 45, 1), Room(330, 60, 2), Room(600, 100, 2)


class Rows:
    """Each `put` tells whether its row fitted. A kind's row replaces any earlier one."""

    def __init__(self, log: "Log", page: Page) -> None:
        self._log, self._lines, self._page = log, log.lines, page
        self.markers = Markers(page)
        self._timed: list[LineKind] = []
        self._frames: dict[bytes, LineKind] = {}

    def put_kind(self, kind: LineKind, room: Room) -> bool:
        width = room.text * (1 + (kind.count > self._lines.total * _BULK_SHARE))
        is_rare = kind.count <= FEW and kind.level.rank < ROUTINE and kind.varies
        whole = sum(len(self._lines[n]) for n in kind.numbers) if kind.count <= FEW else width + 1
        if (kind.count == 1 or is_rare) and whole <= width:
            return self.put_lines(position(kind), kind.numbers, width)
        if kind.count == 1:
            return self.put_abridged(kind, kind.text(width, room.slot))
        return self.put_count([kind], kind.text(width, room.slot), self._span(kind))

    def put_abridged(self, kind: LineKind, text: str) -> bool:
        """For a kind of one line, which is shown whole where that takes no more room."""
        time = self._log.timeline.span(kind.first, kind.first) if kind.is_timed else ""
        abridged = f"{kind.first}: {f'{time} … ' * bool(time)}{text}"
        text = min(self.numbered(kind.first, FULL.text), abridged, key=len)
        return self._page.put(position(kind), text, [(kind.first, kind.first)])

    def put_count(
        self, kinds: Sequence[LineKind], text: str, span: str = "", *, is_partial: bool = False
    ) -> bool:
        """Without room for a `span` of time, the last line's number tells whether it goes on."""
        kind, at = kinds[0], position(kinds[0])
        is_partial |= kind.level in self._log.grouping.ungrouped
        count = "at least " * is_partial + f"{sum(x.count for x in kinds):,}×"
        first, last = min(x.first for x in kinds), max(x.numbers[-1] for x in kinds)
        is_grave = kind.level.rank < ROUTINE
        before = count + f" from line {first}" * is_grave
        if span and self.markers.put(at, f"[{span}]", before=f"{before} ", after=f" {text}"):
            self._timed.append(kind)
            return True
        return self._page.put(at, count + f" in lines {first}-{last}:" * is_grave + f" {text}")

    def put_trace(self, kind: LineKind, most: int) -> None:
        """Under the kind, unless an exception of the same trace already shows that place."""
        if not (numbers := telling_lines(self._lines, kind.first)[:most]):
            return
        other = self._frames.setdefault(self._lines[numbers[0]], kind)
        if other is kind or abs(other.first - kind.first) > TRACE_LINES:
            frames = (_ends(short_frame(self._lines[n]), _FRAME_BYTES) for n in numbers)
            lead = "  e.g. " if kind.count > 1 else "  "  # the others may have other traces
            text = "\n".join(f"{lead}{n}: {x}" for n, x in zip(numbers, frames, strict=True))
            self._page.put((*position(kind), 0), text, [(n, n) for n in numbers])

    def put_marked(self, at: Position, marker: str, number: int) -> bool:
        line = self.numbered(number, TERSE.text)
        return self.markers.put(at, marker, after=f" {line}", shows=[(number, number)])

    def put_lines(self, at: Position, numbers: Sequence[int], width: int) -> bool:
        text = "\n".join(self.numbered(number, width) for number in numbers)
        return self._page.put(at, text, [(number, number) for number in numbers])

    def numbered(self, number: int, width: int) -> str:
        return f"{number}: {_ends(self._lines[number], width)}"

    def _span(self, kind: LineKind) -> str:
        """An exception has the times of its record, which may already show them."""
        above = (x.count for x in self._timed if 0 < kind.first - x.first < TRACE_LINES)
        is_needed = kind.is_timed or (kind.level.rank <= ERROR and kind.count not in above)
        return self._log.timeline.span(*kind.ends()) if is_needed else ""


def position(kind: LineKind) -> tuple[int, int]:
    part = {FATAL: _FATAL, ERROR: _ERRORS, WARNING: _WARNINGS}.get(kind.level.rank, OTHERS)
    return part, kind.first


def _ends(line: bytes, width: int) -> str:
    """A long line keeps its start, where the message is, and its end, where the place is."""
    if len(line) <= width:
        return line.decode("utf-8", "replace")
    start, end = line[: width * 3 // 4], line[-width // 4 :]
    start, end = start.rpartition(b" ")[0] or start, end.partition(b" ")[2] or end
    return f"{start.decode('utf-8', 'ignore')} … {end.decode('utf-8', 'ignore')}"
