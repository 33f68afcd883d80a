"""Writes the digest of a log: the gravest kinds, its end, the commonest, then all in brief."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING, NamedTuple

from ctxsieve.digest.data.excerpts import text_of
from ctxsieve.digest.data.markers import Markers
from ctxsieve.digest.data.tally import GRAVE, RARE
from ctxsieve.digest.data.values import brief
from ctxsieve.digest.logs.fields import ERROR, FATAL, ROUTINE, WARNING, Level, continues
from ctxsieve.digest.logs.kind import FEW, LineKind
from ctxsieve.digest.logs.trace import TRACE_LINES, is_wrapper, telling_lines
from ctxsieve.digest.page import WIDTH, Page, Position
from ctxsieve.digest.wording import counted

if TYPE_CHECKING:
    from ctxsieve.digest.logs.log import Log

# The parts of the page, from the top. Within its part, a kind stands where its first line does.
_TITLE, _FATAL, _ERRORS, _WARNINGS, _OTHERS, _LEFT_OUT, _END = range(7)

# Shares of the room that is left at each step.
_ERROR_SHARE = 0.55
_KEYWORD_SHARE = 0.35  # for what only speaks of a failure, in a log that names no levels
_DETAIL_SHARE = 0.4
_EXTRA_SHARE = 0.25

_LEGEND = "[log, errors first. 9× is 9 lines that are alike; <…> is what varies]"
_GIST_BYTES, _LONGEST_GIST = 75, 150
_WIDER = {FATAL: 2.5, ERROR: 1.5, WARNING: 1.5}
_BULK_SHARE = 0.2  # a kind with this much of the log gets twice the room
_COMMON_KINDS, _COMMON_SHARE = 5, 0.02
_MAX_KINDS = 150  # more than a page holds
_ROOMY_ERRORS = 12  # of more kinds, none gets extra width before all are shown
_MISSES = 3  # after so many kinds that do not fit, the page counts as full
_ODD_LINES = 3
_LAST_LINES, _TAIL_LINES, _TAIL_REACH = 3, 60, 400
_SHORT_WIDTH = 160
_CROWD_LINES = 8
_FOOTER_BYTES, _FOOTER_LEVELS = 120, 2


class Room(NamedTuple):
    text: int
    slot: int
    """For each thing that varies."""


_TERSE, _FULL = Room(220, 45), Room(600, 100)


class LogPage:
    def __init__(self, log: "Log", page: Page) -> None:
        self._log, self._lines, self._page = log, log.lines, page
        self._markers = Markers(page)
        self._unseen = dict.fromkeys(log.kinds)
        self._detailed: list[LineKind] = []
        self._gists: dict[tuple[Level, str], list[LineKind]] = {}
        self._settled: set[LineKind] = set()  # these get no more room
        self._ending: set[int] = set()
        self._is_crowded = sum(kind.level.rank <= ERROR for kind in log.kinds) > _ROOMY_ERRORS

    def write(self, *, essentials: bool) -> None:
        log, page, kinds = self._log, self._page, self._log.kinds
        facts = "; ".join(filter(None, [log.timeline.whole(), ", ".join(log.levels(kinds))]))
        self._markers.put((_TITLE,), _LEGEND)
        page.put((_TITLE, 1), facts)
        errors = self._errors()
        with self._markers.holding_back(_FOOTER_BYTES):
            self._detail(errors, _ERROR_SHARE if log.names_levels else _KEYWORD_SHARE)
            if essentials:
                return
            with page.holding_back(_FOOTER_BYTES):
                self._write_the_rest(errors)
        self._markers.put((_LEFT_OUT,), self._footer())
        if not self._unseen:
            self._put_end(_TAIL_LINES, while_marked=True)

    def _write_the_rest(self, errors: list[LineKind]) -> None:
        log, page, kinds = self._log, self._page, self._log.kinds
        warnings = sorted((x for x in kinds if ERROR < x.level.rank < ROUTINE), key=_rank)
        common = [x for x in kinds[:_COMMON_KINDS] if x.count > self._lines.total * _COMMON_SHARE]
        rest = _by_interest(kinds, self._lines.total)
        rest.sort(key=lambda kind: log.names_levels and not kind.level.word)
        # Where no level is named, words such as "failed" are too weak a sign to go first.
        sure = [x for x in [*errors, *warnings] if log.names_levels and x.level.rank <= WARNING]
        with page.within(_EXTRA_SHARE):
            self._put_end(_LAST_LINES)
        self._put_traces(self._detailed)
        self._put_gists(sure, _DETAIL_SHARE)
        self._detail([x for x in common if x.count > FEW], _DETAIL_SHARE)
        self._detail(warnings, _DETAIL_SHARE)
        self._put_odd_lines(_EXTRA_SHARE, GRAVE, 1)
        self._put_gists(sure or _in_turn(rest, [*errors, *warnings]), 1)
        self._put_gists(rest, 1)
        self._detail(errors, 1)
        self._put_traces(self._detailed)
        self._detail([*warnings, *rest], 1)
        self._put_odd_lines(1, RARE, _ODD_LINES)
        for kind in self._detailed if page.room > WIDTH else ():
            self._put(kind, _FULL)

    def _errors(self) -> list[LineKind]:
        """The commonest and the latest in turn, but exceptions that wrap another come last."""
        kinds = [kind for kind in self._log.kinds if kind.level.rank <= ERROR]
        latest = sorted(kinds, key=lambda kind: -kind.numbers[-1])
        kinds = sorted(_in_turn(kinds, latest), key=_rank)[:_MAX_KINDS]
        return sorted(kinds, key=lambda x: not x.level.word and is_wrapper(self._lines, x.first))

    def _detail(self, kinds: Iterable[LineKind], share: float) -> None:
        misses = 0
        with self._page.within(share):
            for kind in kinds:
                if kind in self._settled or self._is_at_end(kind):
                    continue
                if self._page.room > _GIST_BYTES and self._put(kind, _TERSE):
                    self._detailed.append(kind)
                    self._settled.add(kind)
                    self._unseen.pop(kind, None)
                elif (misses := misses + 1) == _MISSES:
                    break

    def _put(self, kind: LineKind, room: Room) -> bool:
        is_bulk = kind.count > self._lines.total * _BULK_SHARE
        wider = 1 if room is _TERSE and self._is_crowded else _WIDER.get(kind.level.rank, 1)
        width = int(room.text * max(wider, 1 + is_bulk))
        few = [self._lines[number] for number in kind.numbers[:FEW]]
        is_alone = kind.count == 1 and not kind.is_of_fields
        is_rare = kind.count == 1 or (
            kind.count <= FEW and kind.level.rank < ROUTINE and kind.varies
        )
        if is_alone or (is_rare and sum(map(len, few)) <= width):
            return self._put_lines(_position(kind), kind.numbers, width)
        # An exception has the times of the record under which it stands.
        above = (x for x in self._detailed if 0 < kind.first - x.first < TRACE_LINES)
        is_implied = not kind.is_timed and any(x.count == kind.count > 1 for x in above)
        span = "" if is_implied else self._log.timeline.span(*kind.ends())
        return self._put_row([kind], kind.text(width, room.slot), span)

    def _put_gists(self, kinds: Iterable[LineKind], share: float) -> None:
        """A few words of many kinds beat all the words of a few."""
        with self._page.within(share):
            for kind in islice(filter(self._unseen.__contains__, kinds), _MAX_KINDS):
                if self._page.room < _GIST_BYTES:
                    break
                if self._is_at_end(kind) or self._put_gist(kind):
                    del self._unseen[kind]
                elif self._page.room < _LONGEST_GIST:
                    break

    def _put_gist(self, kind: LineKind) -> bool:
        """Kinds whose gists read the same share a row, or its count would be too low."""
        gist = kind.gist(int(_GIST_BYTES * _WIDER.get(kind.level.rank, 1)))
        earlier = self._gists.get((kind.level, gist), [])
        alike = [*(x for x in earlier if x not in self._detailed), kind]
        is_once = len(alike) == kind.count == 1 and kind.is_timed
        time = self._log.timeline.span(kind.first, kind.first) if is_once else ""
        if not (any(map(str.isalpha, gist)) and self._put_row(alike, gist, time)):
            return False
        self._gists[kind.level, gist] = alike
        self._settled.update(alike * (len(alike) > 1))
        return True

    def _put_row(self, kinds: Sequence[LineKind], text: str, span: str) -> bool:
        kind, lines = kinds[0], sum(kind.count for kind in kinds)
        at = _position(kind)
        if lines == 1:
            abridged = f"{kind.first}: {span} … {text}" if span else f"{kind.first}: {text}"
            whole = self._numbered(kind.first, _FULL.text)
            return self._page.put(at, min(whole, abridged, key=len), [(kind.first, kind.first)])
        count = "at least " * (kind.level in self._log.grouping.ungrouped) + f"{lines:,}×"
        count += f" from line {min(x.first for x in kinds)}" * (kind.level.rank < ROUTINE)
        if span and self._markers.put(at, f"[{span}]", before=f"{count} ", after=f" {text}"):
            return True
        return self._page.put(at, f"{count}{':' * (kind.level.rank < ROUTINE)} {text}")

    def _put_traces(self, kinds: Sequence[LineKind]) -> None:
        seen: set[bytes] = set()
        with self._page.within(_EXTRA_SHARE):
            for kind in (kind for kind in kinds if kind.level.rank <= WARNING):
                numbers = telling_lines(self._lines, kind.first)
                if numbers and self._lines[numbers[0]] not in seen:
                    seen.add(self._lines[numbers[0]])
                    at = _position(kind)[0], min(kind.first, numbers[0]), 0
                    self._put_lines(at, numbers, _SHORT_WIDTH)

    def _put_odd_lines(self, share: float, urgency: int, most: int) -> None:
        if self._page.room * share < _SHORT_WIDTH:
            return
        found = [(odd, kind) for kind in self._detailed for odd in kind.odd_lines()]
        taken: Counter[LineKind] = Counter()
        with self._page.within(share):
            for odd, kind in sorted(found, key=lambda pair: pair[0]):
                at, line = (*_position(kind), odd.number), self._numbered(odd.number, _TERSE.text)
                marker, shows = f"[unusual: {brief(odd.value, 20)}]", [(odd.number, odd.number)]
                if taken[kind] < most and odd.dullness <= urgency:
                    taken[kind] += self._markers.put(at, marker, after=f" {line}", shows=shows)

    def _put_end(self, most: int, *, while_marked: bool = False) -> None:
        """The last records, as `tail` would show them but for the frames of a trace."""
        total = self._lines.total
        numbers = range(total, max(total - _TAIL_REACH, 0), -1)
        records = (number for number in numbers if not continues(text_of(self._lines, number)))
        for number in islice(records, most):
            if while_marked and not self._markers.are_too_many():
                break
            if not self._page.shows(number):
                if not self._markers.put((_END,), "[the last lines]"):
                    break
                if not self._put_lines((_END, number), [number], _TERSE.text):
                    break
                self._ending.add(number)

    def _is_at_end(self, kind: LineKind) -> bool:
        is_little = kind.level.rank == ROUTINE and kind.count <= len(self._ending)
        return is_little and self._ending.issuperset(kind.numbers)

    def _put_lines(self, at: Position, numbers: Sequence[int], width: int) -> bool:
        text = "\n".join(self._numbered(number, width) for number in numbers)
        return self._page.put(at, text, [(number, number) for number in numbers])

    def _numbered(self, number: int, width: int) -> str:
        """A long line keeps its start, where the message is, and its end, where the place is."""
        line = self._lines[number]
        if len(line) <= width:
            return f"{number}: {line.decode('utf-8', 'replace')}"
        start, end = line[: width * 3 // 4], line[-width // 4 :]
        return f"{number}: {start.decode('utf-8', 'ignore')} … {end.decode('utf-8', 'ignore')}"

    def _footer(self) -> str:
        grouping, parts = self._log.grouping, []
        ungrouped = sum(map(len, grouping.ungrouped.values()))
        if lines := sum(kind.count for kind in self._unseen) + ungrouped:
            many = "many kinds" if ungrouped else counted(len(self._unseen), "kind")
            levels = ", ".join(self._log.levels(self._unseen)[:_FOOTER_LEVELS])
            parts.append(f"{counted(lines, 'line')} of {many}" + f" ({levels})" * bool(levels))
        if len(grouping.left_out) > self._page.budget // _GIST_BYTES:
            parts.append(f"most of {len(grouping.left_out):,} indented or trace lines")
        return f"[not shown: {'; '.join(parts)}]" * bool(parts)


def _rank(kind: LineKind) -> int:
    return kind.level.rank


def _position(kind: LineKind) -> tuple[int, int]:
    part = {FATAL: _FATAL, ERROR: _ERRORS, WARNING: _WARNINGS}.get(kind.level.rank, _OTHERS)
    return part, kind.first


def _in_turn(some: Sequence[LineKind], others: Sequence[LineKind]) -> list[LineKind]:
    """Two orders as one."""
    return list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(some, others)))))


def _by_interest(kinds: Sequence[LineKind], total: int) -> list[LineKind]:
    """The common ones, then the commonest and the rarest in turn.

    A kind amid others that occur as often is part of a start-up or of one request, and no event.
    """
    counts = {kind.first: max(kind.count, FEW) for kind in kinds}

    def crowd(kind: LineKind) -> int:
        above = range(kind.first - _CROWD_LINES, kind.first)
        return list(map(counts.get, above)).count(counts[kind.first])

    crowds = {kind: crowd(kind) for kind in kinds}
    commonest = sorted(kinds, key=lambda kind: -kind.count / (1 + crowds[kind]))
    rarest = sorted(kinds, key=lambda kind: (counts[kind.first], crowds[kind], -kind.first))
    common = [x for x in commonest if x.count / (1 + crowds[x]) > total * _COMMON_SHARE]
    return list(dict.fromkeys(common + _in_turn(commonest, rarest)))
