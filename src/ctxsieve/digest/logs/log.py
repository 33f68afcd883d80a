"""The digest of a log: the gravest kinds of line first, then the commonest and the rarest."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice, takewhile, zip_longest

from ctxsieve.digest.data.excerpts import numbered, within
from ctxsieve.digest.data.grouping import Grouping
from ctxsieve.digest.data.values import brief
from ctxsieve.digest.kind import Wish
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.logs.fields import ERROR, FATAL, ROUTINE, WARNING, Level, level_of, sorting_key
from ctxsieve.digest.logs.kind import FEW, LineKind
from ctxsieve.digest.logs.timeline import Timeline
from ctxsieve.digest.page import WIDTH, Page, Position
from ctxsieve.digest.wording import counted

# The parts of the page, from the top. Within its part, a kind stands where its first line does.
_TITLE, _FATAL, _ERRORS, _OTHERS, _GISTS, _LEFT_OUT = range(6)

# Shares of the room that is left at each step.
_GRAVE_SHARE = _WARNING_SHARE = 0.6
_COMMON_SHARE = 0.4
_DETAIL_SHARE = 0.3
_DETAILED_SHARE = 0.5  # at least, however many kinds wait for a gist

_TERSE, _FULL = (220, 45), (600, 100)  # bytes for a template, and for each thing that varies
_GIST_BYTES = 70
_HEADER_KINDS, _HEADER_SHARE = 20, 0.75
_WIDER = {FATAL: 2.5, ERROR: 1.5, WARNING: 1.5}
_BULK_SHARE = 0.2  # a kind with this much of the log gets twice the room
_COMMON_KINDS = 5
_MAX_KINDS = 150  # more than a page holds
_ODD_LINES = _LAST_LINES = 3
_CROWD_LINES = 8
_FOOTER_BYTES = 110


class Log:
    def __init__(self, lines: Lines) -> None:
        self._lines, self._timeline = lines, Timeline(lines)

    @cached_property
    def _grouping(self) -> Grouping[Level]:
        return Grouping(self._lines, level_of, sorting_key)

    @cached_property
    def _kinds(self) -> list[LineKind]:
        """Gravest first, then commonest."""
        kinds = [LineKind(self._lines, group) for group in self._grouping.groups]
        return sorted(kinds, key=lambda kind: (kind.level.rank, -kind.count))

    @cached_property
    def _names_levels(self) -> bool:
        return sum(kind.count if kind.level.word else -kind.count for kind in self._kinds) > 0

    def write(self, page: Page, wish: Wish) -> None:
        kinds, total = self._kinds, self._lines.total
        unseen = dict.fromkeys(kinds)
        shown: list[LineKind] = []

        def add(some: Iterable[LineKind], share: float, keeping: int = 0) -> None:
            """Leaves `keeping` bytes for each kind that is still unseen."""
            with within(page, share):
                for kind in islice(filter(unseen.__contains__, some), _MAX_KINDS):
                    if page.room < keeping * len(unseen) + WIDTH // 3:
                        break
                    if self._put(page, kind, *_TERSE):
                        shown.append(kind)
                        del unseen[kind]

        def widen(some: Iterable[LineKind], share: float) -> None:
            with within(page, share):
                for kind in some:
                    self._put(page, kind, *_FULL)

        facts = ", ".join(["log", *self._timeline.whole()]) + self._levels(kinds)
        page.put((_TITLE,), f"[{facts}. Each kind of line once, errors first; <…> is what varies]")
        errors = [kind for kind in kinds if kind.level.rank <= ERROR]
        # Where no level is named, words such as "failed" are a weaker sign.
        add(errors, _GRAVE_SHARE if self._names_levels else _COMMON_SHARE)
        if wish.essentials:
            return
        grave, by_count = list(shown), sorted(kinds, key=lambda kind: -kind.count)
        rest = list(dict.fromkeys(chain(*zip(by_count, _rarest_first(kinds), strict=True))))
        with page.holding_back(_FOOTER_BYTES):
            self._put_traces(page, grave)
            for_gists = _GIST_BYTES * len(unseen) / max(page.room, 1)
            with within(page, max(_DETAILED_SHARE, 1 - for_gists)):
                add((kind for kind in kinds if kind.numbers[-1] == total), _DETAIL_SHARE)
                add(by_count[:_COMMON_KINDS], _GRAVE_SHARE)
                add((kind for kind in kinds if kind.level.rank < ROUTINE), _WARNING_SHARE)
                self._put_odd_lines(page, shown, _GRAVE_SHARE)
            add(rest, 1, keeping=_GIST_BYTES)
            warnings = (kind for kind in kinds if kind.level.word and kind.level.rank <= WARNING)
            for kind in self._put_gists(page, filter(unseen.__contains__, chain(warnings, rest))):
                del unseen[kind]
            widen(shown, 1)
            self._put_odd_lines(page, shown, 1)
            if len(shown) == len(kinds):
                page.quote(total - _LAST_LINES + 1, total)
        page.put((_LEFT_OUT,), self._footer(list(unseen)))

    def _put(self, page: Page, kind: LineKind, room: int, slot_room: int) -> bool:
        is_bulk = kind.count > self._lines.total * _BULK_SHARE
        room = int(room * max(_WIDER.get(kind.level.rank, 1), 1 + is_bulk))
        size = sum(len(self._lines[number]) for number in kind.numbers[:FEW])
        if kind.count == 1 or (kind.count <= FEW and size <= room):
            return self._put_lines(page, _position(kind), kind.numbers, room)
        count = "at least " * (kind.level in self._grouping.ungrouped) + counted(kind.count, "line")
        facts = ", ".join(filter(None, (count, self._timeline.span(*kind.ends()))))
        facts += f"; first: line {kind.first}" * (kind.level.rank < ROUTINE)
        return page.put(_position(kind), f"[{facts}] {kind.template.render(room, slot_room)}")

    def _put_traces(self, page: Page, kinds: Sequence[LineKind]) -> None:
        with within(page, _DETAIL_SHARE):
            for kind in kinds:
                if frames := kind.frames():
                    part, first = _position(kind)
                    self._put_lines(page, (part, min(first, frames[0]), 0), frames, WIDTH // 2)

    def _put_gists(self, page: Page, kinds: Iterable[LineKind]) -> Iterator[LineKind]:
        """Yields each kind that fits. A few words of many kinds beat all the words of a few."""
        heading = "[the other kinds, in brief]"
        for kind in kinds:
            gist = kind.gist(_GIST_BYTES, self._header)
            place = f"{kind.count:,} from line" if kind.count > 1 else "line"
            at_least = "at least " * (kind.count > 1 and kind.level in self._grouping.ungrouped)
            if not page.put((_GISTS,), heading):
                return
            if not page.put((_GISTS, kind.first), f"{at_least}{place} {kind.first}: {gist}"):
                return
            yield kind

    @cached_property
    def _header(self) -> list[str]:
        """The words that nearly all kinds start with, such as a host's name."""
        sample = [kind.words() for kind in self._kinds[:: len(self._kinds) // _HEADER_KINDS + 1]]
        usual = (Counter(words).most_common(1)[0] for words in zip_longest(*sample, fillvalue=" "))
        return [word for word, _ in takewhile(lambda x: x[1] > _HEADER_SHARE * len(sample), usual)]

    def _put_odd_lines(self, page: Page, kinds: Sequence[LineKind], share: float) -> None:
        found = [(odd, kind) for kind in kinds for odd in kind.odd_lines()]
        taken: dict[LineKind, list[int]] = defaultdict(list)
        with within(page, share):
            for odd, kind in sorted(found, key=lambda pair: pair[0]):
                if odd.number not in taken[kind] and len(taken[kind]) < _ODD_LINES:
                    at, marker = (*_position(kind), odd.number), f"[odd: {brief(odd.value, 20)}] "
                    if self._put_lines(page, at, [odd.number], WIDTH, marker):
                        taken[kind].append(odd.number)

    def _put_lines(
        self, page: Page, at: Position, numbers: Sequence[int], width: int, marker: str = ""
    ) -> bool:
        text = "\n".join(marker + numbered(self._lines, number, width) for number in numbers)
        return page.put(at, text, [(number, number) for number in numbers])

    def _footer(self, kinds: Sequence[LineKind]) -> str:
        ungrouped = sum(map(len, self._grouping.ungrouped.values()))
        if not (lines := sum(kind.count for kind in kinds) + ungrouped):
            return ""
        many = "many kinds" if ungrouped else counted(len(kinds), "kind")
        return f"[not shown: {counted(lines, 'line')} of {many}{self._levels(kinds)}]"

    def _levels(self, kinds: Sequence[LineKind]) -> str:
        """The lines of each level, the ungrouped included. Nothing, if most lines name none."""
        if not self._names_levels:
            return ""
        sizes = [(kind.level, kind.count) for kind in kinds]
        sizes += [(level, len(lines)) for level, lines in self._grouping.ungrouped.items()]
        counts: Counter[str] = Counter()
        for level, count in sorted(sizes, reverse=True):  # a word stands at its own, lowest rank
            counts[level.word] += count
        named = [f"{word} ×{count:,}" for word, count in reversed(counts.items()) if word]
        return ": " * bool(named) + ", ".join(named)


def _position(kind: LineKind) -> tuple[int, int]:
    return {FATAL: _FATAL, ERROR: _ERRORS}.get(kind.level.rank, _OTHERS), kind.first


def _rarest_first(kinds: Sequence[LineKind]) -> list[LineKind]:
    """A rare line after routine ones is an event. A crowd of them is mostly a start-up."""
    rare = {kind.first for kind in kinds if kind.count <= FEW}

    def crowd(kind: LineKind) -> int:
        return len(rare.intersection(range(kind.first - _CROWD_LINES, kind.first)))

    return sorted(kinds, key=lambda kind: (max(kind.count, FEW), crowd(kind)))
