"""Keeps a run's causes on the page, and lets each grow while there is room."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum, auto

from ctxsieve.digest.page import Page
from ctxsieve.digest.runs.causes import FEW, Cause, by_sort, causes_of, file_of, grouped
from ctxsieve.digest.runs.entries import Depth, Detail, Entries, list_names, list_places
from ctxsieve.digest.runs.events import Event, Sort
from ctxsieve.digest.runs.reading import Gravity
from ctxsieve.digest.wording import counted, listing, times
from ctxsieve.text.budget import size

_ALL_NAMED = 40  # failing tests
_SHORT_LIST, _LONG_LIST, _REMAINDER = 150, 300, 600  # bytes
_MANY_SHARE = 0.72  # of the budget: many failures have few causes, and more examples add little
_WORDINGS = (3, 4)  # of a cause, in further rounds


class Part(IntEnum):
    """The parts of the page, from the top."""

    CHANGES = auto()
    TALLY = auto()
    FILES = auto()
    NEW = auto()
    CHANGED = auto()
    CAUSES = auto()
    ERRORS = auto()
    RECURRING = auto()
    WARNINGS = auto()


_MARKS = {Part.NEW: "new: ", Part.CHANGED: "now differently: "}


class Layout:
    def __init__(self, page: Page, entries: Entries) -> None:
        self._page, self._entries = page, entries
        self._shown: dict[tuple[Part, int], tuple[Cause, Detail]] = {}

    @contextmanager
    def using(self, share: float) -> Iterator[None]:
        """Holds back all but a share of the room that is left."""
        held = int(self._page.room * (1 - min(max(share, 0), 1)))
        self._page.room -= held
        yield
        self._page.room += held

    def introduce(self, part: Part, events: Sequence[Event], share: float) -> None:
        """Gives each cause its count, message and place."""
        names = [event.name for event in events if event.sort is Sort.FAILURE]
        if len(names) <= _ALL_NAMED:  # they keep their room, up to half of it
            named = size(list_names(names, self._page.room, factored=True))
            share = min(share, max(1 - named / max(self._page.room, 1), 1 / 2))
        with self.using(share):
            self._each(part, events, lambda at, cause: self.show((part, at), cause, Detail()))

    def recall(self, part: Part, events: Sequence[Event], share: float) -> None:
        """Gives each cause one line."""
        with self.using(share):
            brief = self._entries.brief
            self._each(part, events, lambda at, cause: self._page.put((part, at), brief(cause)))

    def count_by_file(self, findings: Sequence[Event]) -> None:
        files = Counter(map(file_of, findings)).most_common()
        if len(findings) > FEW:
            labelled = (Gravity.ERROR, Gravity.WARNING)
            gravities = grouped(findings, lambda event: event.gravity in labelled and event.gravity)
            total = " and ".join(map(self._entries.count, gravities))
            room = min(self._page.room // 4, _LONG_LIST)
            self._page.put((Part.FILES,), f"[{total}, by file: {list_places(files, room)}]")

    def elaborate(self, events: Sequence[Event], *parts: Part) -> None:
        """Spends what is left on the causes of `events`, a round at a time."""
        page, failures = self._page, sum(event.sort is Sort.FAILURE for event in events)

        def grow(more: Callable[[Detail], Detail]) -> None:
            for position, (cause, detail) in list(self._shown.items()):
                if position[0] in parts:
                    self.show(position, cause, more(detail))

        if failures <= _ALL_NAMED:
            grow(lambda detail: detail._replace(name_bytes=page.budget, factored=True))
        grow(lambda detail: detail._replace(name_bytes=detail.name_bytes or _SHORT_LIST))
        grow(lambda detail: detail._replace(factored=False))
        spare = page.room - page.budget * (1 - _MANY_SHARE) if failures > FEW else page.room
        with self.using(spare / max(page.room, 1)):
            grow(lambda detail: detail._replace(wordings=2))
            grow(lambda detail: detail._replace(depth=Depth.STATEMENT))
            grow(lambda detail: detail._replace(place_bytes=_SHORT_LIST))
            for _ in _WORDINGS:
                grow(lambda detail: detail._replace(wordings=detail.wordings + 1))
            if failures <= FEW:
                grow(lambda detail: detail._replace(wordings=FEW, place_bytes=_LONG_LIST))
            if len(events) <= FEW:
                grow(lambda detail: detail._replace(depth=Depth.WHOLE))

    def said(self) -> str:
        return "\n".join(self._entries.write(*shown)[0] for shown in self._shown.values())

    def show(self, position: tuple[Part, int], cause: Cause, detail: Detail) -> bool:
        text, shows = self._entries.write(cause, detail, _MARKS.get(position[0], ""))
        if fits := self._page.put(position, text, shows):
            self._shown[position] = cause, detail
        return fits

    def _each(
        self, part: Part, events: Sequence[Event], show: Callable[[int, Cause], bool]
    ) -> None:
        """Shows causes while they fit, and counts the rest."""
        causes = [cause for same in by_sort(events) for cause in causes_of(same)]
        with self.using(max(1 - _REMAINDER / max(self._page.room, 1), 2 / 3)):
            shown = next((at for at, each in enumerate(causes) if not show(at, each)), len(causes))
        rest = causes[shown:]
        if rest and not (len(rest) == 1 and show(shown, rest[0])):
            self._count_rest((part, shown), rest, named=len(events) <= _ALL_NAMED)

    def _count_rest(self, position: tuple[Part, int], rest: list[Cause], *, named: bool) -> None:
        events = [event for cause in rest for event in cause.events]
        counts = " and ".join(map(self._entries.count, by_sort(events)))
        kinds = counted(len(rest), "other kind" if position[1] else "kind")
        first = min(event.first for event in events)
        said = f"{_MARKS.get(position[0], '')}{counts} of {kinds}, from line {first}"
        self._page.put(position, f"[{said}]")
        room = self._page.room - size(": and 9,999 more")
        if names := [event.name for event in events if event.sort is Sort.FAILURE]:
            items = list_names(names, room if named else min(room, _SHORT_LIST), factored=named)
        else:
            rules = Counter(event.name for event in events if event.name)
            items = listing(times(rules.most_common()), room)
        if items:
            self._page.put(position, f"[{said}: {items}]")
