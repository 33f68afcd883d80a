"""Cuts the reports of failed tests out of a run, so that each failure counts once.

A runner may name a failure three times: as it happens, above its report, and in a closing list.
Each comes in a style of its own. The style with the fullest reports stands for the failure.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from ctxsieve.digest.lines import Span
from ctxsieve.digest.runs.events import Event, Numbered, Sort, explained
from ctxsieve.digest.runs.learning import learned_titles
from ctxsieve.digest.runs.places import is_path
from ctxsieve.digest.runs.reading import ARROWS, EXCEPTION, Line, Role
from ctxsieve.digest.runs.repeats import Names, distinct, unless_doubled
from ctxsieve.digest.runs.tallies import Tallies
from ctxsieve.digest.runs.titles import LOOSE_STYLES, Title
from ctxsieve.digest.runs.transcript import Transcript

_ENDS = (Role.TITLE, Role.START, Role.PASS, Role.HEADING, Role.TALLY, Role.EXIT)
_LONGEST = 3000  # lines of one report
_MOST_LINES = 150_000  # of all reports together
_START_REACH = 5000  # lines from a test's start to its verdict
_NAME_LINES = 8
_PLACED = 0.5  # of the reports under learned titles, to show that they are no coincidence


class Failures(NamedTuple):
    events: list[Event]
    spans: list[Span]
    """The lines of every report and mention, which hold no events of their own."""


def find_failures(transcript: Transcript, tallies: Tallies) -> Failures:
    titles = {n: title for n in transcript.with_role(Role.TITLE) if (title := transcript[n].title)}
    found = _Cutter(transcript, titles).failures(tallies)
    complete = found.events and _fullness(found.events)[0] == len(found.events)
    if complete and len(found.events) >= tallies.failures:
        return found
    for titles in learned_titles(transcript, tallies):
        other = _Cutter(transcript, titles).failures(tallies)
        placed, told, _ = _fullness(other.events)
        convincing = len(other.events) == tallies.failures and placed >= _PLACED * len(titles)
        if convincing and (placed, told) > _fullness(found.events)[:2]:
            found = Failures(other.events, sorted([*other.spans, *found.spans]))
    return found


class _Cutter:
    def __init__(self, transcript: Transcript, titles: dict[int, Title]) -> None:
        self._transcript, self._titles = transcript, titles
        self._spans: list[Span] = []
        self._allowance = _MOST_LINES

    def failures(self, tallies: Tallies) -> Failures:
        styles: dict[str, list[int]] = defaultdict(list)
        parents = {title.name.rpartition("/")[0] for title in self._titles.values()}
        parents.discard("")
        for number, title in self._titles.items():
            if not self._names_no_test(number) and title.name not in parents:
                styles[title.style].append(number)
        reports = [list(self._events(style, numbers)) for style, numbers in styles.items()]
        reports.sort(key=_fullness, reverse=True)
        return Failures(_once_each(reports, tallies), sorted(self._spans))

    def _names_no_test(self, number: int) -> bool:
        """A file, or a linter's finding with a cross."""
        above, below, name = (
            self._transcript[number - 2],
            self._transcript[number + 1],
            self._titles[number].name,
        )
        return (
            below.text.startswith(ARROWS)
            or above.text.endswith("━")
            or ("/" in name and is_path(name))
        )

    def _events(self, style: str, numbers: list[int]) -> Iterator[Event]:
        step = -1 if self._reports_come_first(numbers) else 1
        below = None
        for number in reversed(numbers):
            event = self._event(number, step)
            stacked = style == "label" and not event.message and below and below.first == number + 1
            if stacked and below and below.place:  # several names above one report
                event = below._replace(name=event.name, first=number)
            if style not in LOOSE_STYLES or event.place or self._complains(event):
                below = event
                yield event

    def _event(self, number: int, step: int) -> Event:
        title = self._titles[number]
        event = Event(Sort.FAILURE, number, number, name=title.name)
        body = self._body(number, step)
        if title.message:  # it is read as if it stood on a line of its own
            frames = takewhile(lambda each: each[1].role is Role.FRAME, body)
            body = [(number, Line(Role.TEXT, title.message)), *frames]
        if step > 0:
            name, body = _whole_name(self._transcript[number], title, body)
            event = event._replace(name=name)
        apart = [] if any(line.place for _, line in body) else self._since_start(number)
        event = explained(event, body := apart or body)
        reach = [body[0][0], body[-1][0]] if event.message else [number]
        if not apart:
            reach.append(number)
        if title.style not in LOOSE_STYLES or event.place or self._complains(event):
            self._spans.append((min(reach), max(reach)))
        last = event.last if apart else max(event.last, number)
        return event._replace(
            first=min(reach), last=last, place=event.place or self._transcript[number].place
        )

    def _complains(self, event: Event) -> bool:
        return any(self._transcript[number].gravity for number in event.statement)

    def _body(self, number: int, step: int) -> list[Numbered]:
        """The lines next to a title, up to whatever ends a report."""
        body: list[Numbered] = []
        stop = min(max(number + step * _LONGEST, 0), self._transcript.total + 1)
        for at in range(number + step, stop, step):
            line = self._transcript[at]
            if at in self._titles or (line.role in _ENDS and not self._is_quoted(at, body)):
                break
            if (allowance := self._allowance - 1) < 0:
                self._transcript.give_up(number)
                break
            self._allowance = allowance
            body.append((at, line))
        return body[::step]

    def _is_quoted(self, number: int, body: list[Numbered]) -> bool:
        """A report may quote code or output that looks like the end of a report."""
        line = self._transcript[number]
        if line.role is Role.TITLE:
            return True  # not one of this cutter's
        deep = bool(body) and line.indent > 2 and self._transcript[body[0][0] - 1].indent == 0
        return deep and line.role in (Role.HEADING, Role.TALLY)

    def _reports_come_first(self, numbers: list[int]) -> bool:
        """Between two titles a report could be either's, so the first and the last decide."""

        def placed(number: int, step: int) -> bool:
            body = self._body(number, step)
            return any(x.place for _, x in body) and any(x.gravity for _, x in body)

        if self._titles[numbers[0]].style != "label" or self._since_start(numbers[0]):
            return False
        return placed(numbers[0], -1) and sum(placed(n, -1) - placed(n, 1) for n in numbers) > 0

    def _since_start(self, number: int) -> list[Numbered]:
        """What a test printed under the line that announced it, where it gets its verdict later."""
        starts = self._starts.get(self._titles[number].name, [])
        near = [at for at in starts[-_NAME_LINES:] if 0 < number - at < _START_REACH]
        return next(filter(None, (self._body(at, 1) for at in reversed(near))), [])

    @cached_property
    def _starts(self) -> dict[str, list[int]]:
        starts = defaultdict(list)
        for number in self._transcript.with_role(Role.START):
            if title := self._transcript[number].title:
                starts[title.name].append(number)
        return starts


def _whole_name(line: Line, title: Title, body: list[Numbered]) -> tuple[str, list[Numbered]]:
    """A name may stand on the next line, or go on in steps of indentation up to a colon."""
    indent = line.indent
    for at, (_, part) in enumerate(body[:_NAME_LINES]):
        if not part.text or EXCEPTION.match(part.text) or part.text.startswith("Failure/"):
            break
        if not title.name and part.indent <= indent:
            name = part.text[: part.place.start] if part.place else part.text
            return name.rstrip(" [:"), body[1:] if not part.place else [
                (body[0][0], part._replace(role=Role.FRAME)),
                *body[1:],
            ]
        if part.indent <= indent or title.style != "numbered" or title.name.endswith(":"):
            break
        if part.text.endswith(":") and part.indent > line.indent + 3:
            parts = [title.name, *(each.text for _, each in body[: at + 1])]
            return " ".join(parts).strip(" :"), body[at + 1 :]
        indent = part.indent
    return title.name.removesuffix(":"), body


def _fullness(events: list[Event]) -> tuple[int, int, int]:
    placed = sum(bool(event.place and event.message) for event in events)
    return placed, sum(bool(e.message) for e in events), sum(e.last - e.first for e in events)


def _once_each(reports: list[list[Event]], tallies: Tallies) -> list[Event]:
    """Of the ways to count, the one that the run's own tally bears out."""
    every: list[Event] = []
    for events in reports:
        known = Names(event.name for event in every)
        every += [event for event in events if event.name not in known]
    every.sort(key=lambda event: event.first)
    told = [event for event in every if event.message]
    known = Names(event.name for event in told)
    named = [event for event in every if event.message or event.name not in known]
    fullest = sorted(reports[0], key=lambda event: event.first) if reports else []
    placed = [event for event in told if event.place]
    ways = [way for events in (told, named, placed, fullest) for way in (events, distinct(events))]
    confirmed = (events for events in ways if tallies.counts_failures(len(events)))
    return next(confirmed, unless_doubled(told or named))
