"""Keeps a run's causes on the page, and lets each grow while there is room."""

from collections import Counter
from collections.abc import Callable, Sequence
from enum import IntEnum, auto
from functools import partial

from ctxsieve.digest.page import Page
from ctxsieve.digest.runs.causes import FEW, Cause, by_sort, causes_of, file_of
from ctxsieve.digest.runs.entries import Detail, Entries
from ctxsieve.digest.runs.events import Event, Sort
from ctxsieve.digest.runs.examples import Depth
from ctxsieve.digest.runs.lists import list_names, list_places
from ctxsieve.digest.runs.reading import Gravity
from ctxsieve.digest.wording import counted, listing, times
from ctxsieve.text.budget import size

_FEW_RULES = 3
_ALL_NAMED = 40  # failing tests
_SHORT_LIST, _LONG_LIST, _RULE_LIST, _REMAINDER = 150, 300, 900, 200  # bytes
_MANY_SHARE = 0.72  # of the budget: many events have few causes, and more examples add little


class Part(IntEnum):
    """The parts of the page, from the top."""

    CHANGES = auto()
    TALLY = auto()
    COUNTS = auto()
    NEW = auto()
    CHANGED = auto()
    REMAINING = auto()
    CAUSES = auto()
    ERRORS = auto()
    RECURRING = auto()
    WARNINGS = auto()
    LAST_WORDS = auto()


_MARKS = {Part.NEW: "new: ", Part.CHANGED: "different now, ", Part.REMAINING: "still "}


class Layout:
    def __init__(self, page: Page, entries: Entries) -> None:
        self._page, self._entries = page, entries
        self._shown: dict[tuple[Part, int], tuple[Cause, Detail]] = {}

    def introduce(self, part: Part, events: Sequence[Event], share: float) -> None:
        """Gives each cause its count, message and place."""
        names = [event.name for event in events if event.sort is Sort.FAILURE]
        if len(names) <= _ALL_NAMED:  # they keep their room, up to half of it
            named = size(list_names(names, self._page.room, factored=True))
            share = min(share, max(1 - named / max(self._page.room, 1), 1 / 2))
        with self._page.within(share):
            lean = Detail(Depth.LINE)
            self._each(part, events, lambda at, cause: self.show((part, at), cause, lean))
            self._grow((part,), lambda detail: detail._replace(depth=Depth.MESSAGE))

    def recall(self, events: Sequence[Event], share: float) -> None:
        """Gives each cause one line."""
        part, brief = Part.REMAINING, self._entries.brief
        with self._page.within(share):
            self._each(part, events, lambda at, cause: self._page.lift((part, at), *brief(cause)))

    def count_findings(self, findings: Sequence[Event]) -> None:
        """By file and by rule, where there are too many to see that at a glance."""
        if len(findings) <= FEW:
            return
        page, total = self._page, self._entries.count(findings)
        labelled = [
            [e for e in findings if e.gravity is each] for each in (Gravity.ERROR, Gravity.WARNING)
        ]
        if parts := [
            self._entries.count(each) for each in labelled if 0 < len(each) < len(findings)
        ]:
            total += f" ({', '.join(parts)})"
        files = list_places(
            Counter(map(file_of, findings)).most_common(), min(page.room // 4, _LONG_LIST)
        )
        page.put((Part.COUNTS, 0), f"[{total}, by file: {files}]")
        rules = Counter(event.name or "no rule" for event in findings).most_common()
        if len(rules) > _FEW_RULES:
            page.put(
                (Part.COUNTS, 1),
                f"[by rule: {listing(times(rules), min(page.room // 3, _RULE_LIST))}]",
            )

    def elaborate(self, events: Sequence[Event], *parts: Part) -> None:
        """Spends what is left on the causes of `events`, a round at a time."""
        page, failures = self._page, sum(event.sort is Sort.FAILURE for event in events)
        grow = partial(self._grow, parts)
        if failures <= _ALL_NAMED:
            grow(lambda detail: detail._replace(name_bytes=page.budget, factored=True))
        grow(lambda detail: detail._replace(name_bytes=detail.name_bytes or _SHORT_LIST))
        grow(lambda detail: detail._replace(factored=False))
        many = failures > FEW or len(events) > _ALL_NAMED
        spare = page.room - page.budget * (1 - _MANY_SHARE) * many
        with self._page.within(spare / max(page.room, 1)):
            grow(lambda detail: detail._replace(wordings=2))
            for _ in () if many else events:  # each of them has to be mended
                grow(lambda detail: detail._replace(wordings=detail.wordings + 1))
            grow(lambda detail: detail._replace(depth=Depth.STATEMENT))
            grow(lambda detail: detail._replace(place_bytes=_SHORT_LIST))
            grow(lambda detail: detail._replace(wordings=detail.wordings + 1))
            grow(lambda detail: detail._replace(wordings=detail.wordings + 1))
            if failures <= FEW:
                grow(lambda detail: detail._replace(wordings=max(detail.wordings, FEW)))
                grow(lambda detail: detail._replace(place_bytes=_LONG_LIST))
            if 0 < failures <= FEW or len(events) <= FEW:
                grow(lambda detail: detail._replace(depth=Depth.WHOLE))

    def said(self) -> str:
        return "\n".join(self._entries.write(*shown)[0] for shown in self._shown.values())

    def show(self, position: tuple[Part, int], cause: Cause, detail: Detail) -> bool:
        text, sources = self._entries.write(cause, detail, _MARKS.get(position[0], ""))
        if fits := self._page.lift(position, text, sources):
            self._shown[position] = cause, detail
        return fits

    def _grow(self, parts: Sequence[Part], more: Callable[[Detail], Detail]) -> None:
        for position, (cause, detail) in list(self._shown.items()):
            grown = more(detail)
            grown = grown._replace(wordings=min(grown.wordings, len(cause.wordings)))
            if position[0] in parts and grown != detail:
                self.show(position, cause, grown)

    def _each(
        self, part: Part, events: Sequence[Event], show: Callable[[int, Cause], bool]
    ) -> None:
        """Shows causes while they fit, and counts the rest."""
        causes = [cause for same in by_sort(events) for cause in causes_of(same)]
        with self._page.within(max(1 - _REMAINDER / max(self._page.room, 1), 2 / 3)):
            shown = next((at for at, each in enumerate(causes) if not show(at, each)), len(causes))
        rest = causes[shown:]
        if rest and not (len(rest) == 1 and show(shown, rest[0])):
            self._count_rest((part, shown), rest, named=len(events) <= _ALL_NAMED)

    def _count_rest(self, position: tuple[Part, int], rest: list[Cause], *, named: bool) -> None:
        events = [event for cause in rest for event in cause.events]
        counts = " and ".join(map(self._entries.count, by_sort(events)))
        kinds = counted(len(rest), "other kind" if position[1] else "kind")
        mark, first = _MARKS.get(position[0], ""), events[0].first
        said = f"{mark}{counts} of {kinds}, e.g. output line {first}"
        self._page.put(position, f"[{said}]")
        if names := [event.name for event in events if event.sort is Sort.FAILURE]:
            room = self._page.room - _SHORT_LIST // 2  # for what a list ends with
            items = list_names(names, room if named else min(room, _SHORT_LIST), factored=named)
            self._page.put(position, f"[{said}: {items}]")
