"""Fills the page of a log: the gravest kinds, its end, the commonest, then all in brief."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING

from ctxsieve.digest.data.excerpts import text_of
from ctxsieve.digest.data.tally import GRAVE, RARE
from ctxsieve.digest.data.values import brief
from ctxsieve.digest.logs.fields import ERROR, FATAL, ROUTINE, WARNING, continues
from ctxsieve.digest.logs.kind import FEW, LineKind
from ctxsieve.digest.logs.rows import (
    BRIEF,
    END,
    FULL,
    LEFT_OUT,
    OTHERS,
    TERSE,
    TITLE,
    WIDE,
    Room,
    Rows,
    position,
)
from ctxsieve.digest.logs.trace import is_wrapper
from ctxsieve.digest.page import Page
from ctxsieve.digest.wording import counted

if TYPE_CHECKING:
    from ctxsieve.digest.logs.log import Log

# Shares of the room that is left at each step.
_ERROR_SHARE = 0.6
_KEYWORD_SHARE = 0.35  # for what only speaks of a failure, in a log that names no levels
_DETAIL_SHARE = 0.4
_EXTRA_SHARE = 0.25

_LEGEND = "[log, errors first. 9× is 9 lines that are alike; <…> is what varies]"
_CALM = 'no "error" or "fail"'
_GIST_BYTES = 75
_COMMON_KINDS, _COMMON_SHARE = 5, 0.02
_MAX_KINDS = 150  # more than a page holds
_FEW_ERRORS, _MANY_ERRORS = 6, 12  # the more kinds, the less room each gets at first
_MISSES = 3  # after so many kinds that do not fit, the page counts as full
_ODD_LINES = 3
_LAST_LINES, _TAIL_LINES, _TAIL_REACH = 3, 60, 3000
_CROWD_LINES = 8
_FOOTER_BYTES, _FOOTER_LEVELS = 150, 2


class LogPage:
    def __init__(self, log: "Log", page: Page) -> None:
        self._log, self._lines, self._page = log, log.lines, page
        self._rows = Rows(log, page)
        self._unseen = dict.fromkeys(log.kinds)
        self._detailed: dict[LineKind, Room] = {}
        self._merged: set[LineKind] = set()  # these share a gist, so none can have its own row
        self._ending: set[int] = set()

    def write(self, *, essentials: bool) -> None:
        log, page, markers = self._log, self._page, self._rows.markers
        facts = [log.timeline.whole(), ", ".join(log.levels(log.kinds))]
        facts += [_CALM] * log.is_calm(log.kinds, (block for _, block in self._lines.blocks()))
        markers.put((TITLE,), _LEGEND)
        page.put((TITLE, 1), "; ".join(filter(None, facts)))
        errors = self._errors()
        room = BRIEF if errors[_MANY_ERRORS:] else TERSE if errors[_FEW_ERRORS:] else WIDE
        with markers.holding_back(_FOOTER_BYTES):
            self._detail([x for x in errors if x.level.rank == FATAL], _DETAIL_SHARE, WIDE)
            self._detail(errors, _ERROR_SHARE if log.names_levels else _KEYWORD_SHARE, room)
            if essentials:
                return
            with page.holding_back(_FOOTER_BYTES):
                self._write_the_rest(errors)
        markers.put((LEFT_OUT,), self._footer())
        if not self._unseen:
            self._put_end(_TAIL_LINES, while_marked=True)

    def _write_the_rest(self, errors: list[LineKind]) -> None:
        log, kinds = self._log, self._log.kinds
        warnings = sorted((x for x in kinds if ERROR < x.level.rank < ROUTINE), key=_rank)
        common = [x for x in kinds[:_COMMON_KINDS] if x.count > self._lines.total * _COMMON_SHARE]
        rest = _by_interest(kinds, self._lines.total)
        rest.sort(key=lambda kind: log.names_levels and not kind.level.word)
        # Where no level is named, words such as "failed" are too weak a sign to go first.
        sure = [x for x in [*errors, *warnings] if log.names_levels and x.level.rank <= WARNING]
        with self._page.within(_EXTRA_SHARE):
            self._put_end(_LAST_LINES)
            self._put_latest(errors)
        # However many kinds of error there are, the commonest other trouble gets a row.
        self._detail([x for x in common if ERROR < x.level.rank < ROUTINE][:1], _EXTRA_SHARE, BRIEF)
        self._detail([x for x in sure if x.level.rank <= ERROR], _DETAIL_SHARE, BRIEF)
        with self._page.within(_DETAIL_SHARE):
            self._put_gists(x for x in sure if x.level.rank <= ERROR)
        self._detail(warnings, _DETAIL_SHARE, BRIEF if warnings[_MANY_ERRORS:] else TERSE)
        self._detail([x for x in common if x.count > FEW], _DETAIL_SHARE, TERSE)
        if slowest := log.slowest:
            self._rows.put_marked((OTHERS,), "[the longest such time]", slowest)
        self._put_odd_lines(_EXTRA_SHARE, GRAVE, 1)
        self._put_gists(sure or _in_turn(rest, [*errors, *warnings]))
        self._put_gists(rest)
        self._detail(errors, 1, WIDE)
        self._detail([*warnings, *rest], 1, TERSE)
        self._put_odd_lines(1, RARE, _ODD_LINES)
        self._detail(list(self._detailed), 1, FULL)

    def _errors(self) -> list[LineKind]:
        """The commonest and the latest in turn, without exceptions that wrap another.

        A failed request names no cause, so it comes after the errors that do.
        """
        kinds = [kind for kind in self._log.kinds if kind.level.rank <= ERROR]
        latest = sorted(kinds, key=lambda kind: -kind.numbers[-1])
        kinds = _in_turn(kinds, latest)
        kinds.sort(key=lambda kind: (kind.level.rank, bool(kind.level.status)))
        del kinds[_MAX_KINDS:]
        return [x for x in kinds if x.level.word or not is_wrapper(self._lines, x.first)]

    def _put_latest(self, errors: Sequence[LineKind]) -> None:
        """Of a kind that varies, the row does not tell what its last line says."""
        telling = [kind for kind in errors if not kind.level.status] or errors
        latest = max(telling, key=lambda kind: kind.numbers[-1], default=None)
        if latest and latest.varies and not self._page.shows(number := latest.numbers[-1]):
            self._rows.put_marked((TITLE, 2), "[the last error]", number)

    def _detail(self, kinds: Iterable[LineKind], share: float, room: Room) -> None:
        """Gives each kind this much room, unless it has more."""
        misses, grave = 0, []
        with self._page.within(share):
            for kind in kinds:
                if kind in self._detailed and self._detailed[kind] >= room:
                    continue
                if kind in self._merged or self._is_at_end(kind):
                    continue
                if self._page.room > _GIST_BYTES and self._rows.put_kind(kind, room):
                    self._detailed[kind] = room
                    self._unseen.pop(kind, None)
                    grave += [kind] * (kind.level.rank <= WARNING)
                elif (misses := misses + 1) == _MISSES:
                    break
        with self._page.within(max(share, _DETAIL_SHARE)):
            for kind in grave:
                self._rows.put_trace(kind, room.frames)

    def _put_gists(self, kinds: Iterable[LineKind]) -> None:
        """A few words of many kinds beat all the words of a few."""
        for kind in islice(filter(self._unseen.__contains__, kinds), _MAX_KINDS):
            if self._page.room < _GIST_BYTES:
                break
            if self._is_at_end(kind) or self._put_gist(kind):
                del self._unseen[kind]
            elif self._page.room < 2 * _GIST_BYTES:
                break

    def _put_gist(self, kind: LineKind) -> bool:
        """A reader takes its count for that of all the lines that it fits."""
        if not any(map(str.isalpha, gist := kind.gist(_GIST_BYTES))):
            return False
        if kind.count == 1:
            return self._rows.put_abridged(kind, gist)
        fitting = self._log.others_fitting(kind, gist)
        same = [
            x for x in fitting[:_MAX_KINDS] if x in self._unseen and x.gist(_GIST_BYTES) == gist
        ]
        if not self._rows.put_count([kind, *same], gist, is_partial=len(same) < len(fitting)):
            return False
        for other in same:
            del self._unseen[other]
            self._merged |= {kind, other}
        return True

    def _put_odd_lines(self, share: float, urgency: int, most: int) -> None:
        if self._page.room * share < TERSE.text:
            return
        found = [(odd, kind) for kind in self._detailed for odd in kind.odd_lines()]
        taken: Counter[LineKind] = Counter()
        with self._page.within(share):
            for odd, kind in sorted(found, key=lambda pair: pair[0]):
                if (
                    taken[kind] < most
                    and odd.dullness <= urgency
                    and odd.number != self._log.slowest
                ):
                    at, marker = (*position(kind), odd.number), f"[unusual: {brief(odd.value, 20)}]"
                    taken[kind] += self._rows.put_marked(at, marker, odd.number)

    def _put_end(self, most: int, *, while_marked: bool = False) -> None:
        """The last records, as `tail` would show them but for the frames of a trace."""
        total, markers = self._lines.total, self._rows.markers
        numbers = range(total, max(total - _TAIL_REACH, 0), -1)
        records = (number for number in numbers if not continues(text_of(self._lines, number)))
        for seen, number in enumerate(islice(records, most)):
            if while_marked and not markers.are_too_many():
                break
            if not self._page.shows(number):
                heading = f"[the last lines{', traces aside' * (number < total - seen)}]"
                if not (
                    markers.put((END,), heading)
                    and self._rows.put_lines((END, number), [number], TERSE.text)
                ):
                    break
                self._ending.add(number)
        if not self._ending:
            markers.put((END,), "")

    def _is_at_end(self, kind: LineKind) -> bool:
        is_little = kind.level.rank == ROUTINE and kind.count <= len(self._ending)
        return is_little and self._ending.issuperset(kind.numbers)

    def _footer(self) -> str:
        grouping, unseen, parts = self._log.grouping, self._unseen, []
        ungrouped = sum(map(len, grouping.ungrouped.values()))
        if lines := sum(kind.count for kind in unseen) + ungrouped:
            many = "many kinds" if ungrouped else counted(len(unseen), "kind")
            bare = sum(x.count for x in unseen if x.level.rank <= ERROR and not any(x.level[1:]))
            counts = self._log.levels(unseen)[:_FOOTER_LEVELS] + [
                f"other failures ×{bare:,}"
            ] * bool(bare)
            levels = ", ".join(counts)
            if not levels and self._log.is_calm(unseen, (x.example.encode() for x in unseen)):
                levels = _CALM
            parts.append(f"{counted(lines, 'line')} of {many}" + f" ({levels})" * bool(levels))
        if len(grouping.left_out) > self._page.budget // _GIST_BYTES:
            parts.append(f"most of {len(grouping.left_out):,} indented or trace lines")
        return f"[not shown: {'; '.join(parts)}]" * bool(parts)


def _rank(kind: LineKind) -> int:
    return kind.level.rank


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
