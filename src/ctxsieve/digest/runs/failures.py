"""Cuts the reports of failed tests out of a run, so that each failure counts once.

A runner may name a failure three times: as it happens, above its report, and in a closing list.
Each comes in a style of its own. The style with the fullest reports stands for the failure.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise, takewhile
from typing import NamedTuple

from ctxsieve.digest.lines import Span
from ctxsieve.digest.runs.events import Event, Numbered, Sort, explained
from ctxsieve.digest.runs.patterns import pattern
from ctxsieve.digest.runs.places import is_path
from ctxsieve.digest.runs.reading import ARROWS, EXCEPTION, Line, Role
from ctxsieve.digest.runs.repeats import Names, distinct, unless_doubled
from ctxsieve.digest.runs.tallies import Tallies
from ctxsieve.digest.runs.titles import LOOSE_STYLES, Title
from ctxsieve.digest.runs.transcript import Transcript

_ENDS = (Role.START, Role.PASS, Role.HEADING, Role.TALLY, Role.EXIT)
_EXCUSED = pattern(
    r"Pending:|There w\w+ \d+ (?!error|failure)|\d+ tests? triggered"
)  # opens a list
_OF_SUBTESTS = pattern(r"\d+ subtests? failed")
_LONGEST = 3000  # lines of one report
_MOST_LINES = 150_000  # of all reports together
_START_REACH = 5000  # lines from a test's start to its verdict
_STARTS = 8  # of one test: it may pause and go on
_NAME_LINES = 8
_QUOTED_INDENT = 4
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

    from ctxsieve.digest.runs.learning import learned_titles  # which most runs need not load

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
        # Go fails a test for its subtests, whose names it writes without spaces.
        names = (title.name for title in self._titles.values() if " " not in title.name)
        parents = {name.rpartition("/")[0] for name in names} - {""}
        excused = False
        for number, title in self._titles.items():
            if title.style == "numbered" and self._transcript[number].text.startswith("1)"):
                heading = (self._transcript[number - up].text for up in (1, 2))
                excused = any(map(_EXCUSED.match, heading))
            if excused and title.style == "numbered":
                self._spans.append(self._event(number, 1)[1])
            elif not self._names_no_test(number) and title.name not in parents:
                styles[title.style].append(number)
        reports = [list(self._events(style, numbers)) for style, numbers in styles.items()]
        reports.sort(key=_fullness, reverse=True)
        return Failures(_once_each(reports, tallies), sorted(self._spans))

    def _names_no_test(self, number: int) -> bool:
        """A file, or a linter's finding with a cross."""
        name = self._titles[number].name
        above, below = self._transcript[number - 2], self._transcript[number + 1]
        finding = below.text.startswith(ARROWS) or above.text.endswith("━")
        return finding or ("/" in name and is_path(name))

    def _events(self, style: str, numbers: list[int]) -> Iterator[Event]:
        step = -1 if style == "label" and self._reports_come_first(numbers) else 1
        below = None
        for number in reversed(numbers):
            event, span = self._event(number, step)
            shares = below and below.place and below.first == number + 1 and not event.message
            if below and shares and style == "label":  # several names above one report
                event = below._replace(name=event.name, first=number)
            complains = any(self._transcript[at].gravity for at in event.statement)
            if style not in LOOSE_STYLES or event.place or complains:
                self._spans.append(span)
                if event.message or number not in self._suites:
                    yield (below := event)

    def _event(self, number: int, step: int) -> tuple[Event, Span]:
        """The failure, and all the lines up to the next thing."""
        line, title = self._transcript[number], self._titles[number]
        name, body = title.name, self._body(number, step)
        if title.message:  # it is read as if it stood on a line of its own
            frames = takewhile(lambda each: each[1].role is Role.FRAME, body)
            body = [(number, Line(Role.TEXT, title.message)), *frames]
        elif step > 0:
            name, body = _whole_name(line, title, body)
        if title.style == "tap" and EXCEPTION.match(name):  # tape names the test in a comment
            above = self._transcript[number - 1].text
            name = above[2:] if above.startswith("# ") else name
        if name.endswith("failed to run") and (file := self._titles.get(number - 1)):
            name = f"{name}: {file.name}"  # every file's would have the same name
        if not any(each.place for _, each in body) and (apart := self._since_start(number)):
            body = apart
            number = number if number == apart[-1][0] + 1 else apart[0][0]
        event = explained(Event(Sort.FAILURE, number, number, name=name), body)
        ends = [number, body[0][0], body[-1][0]] if event.message else [number]
        event = event._replace(first=min(ends), last=max(event.last, number))
        return event._replace(place=event.place or line.place), (min(ends), max(ends))

    def _body(self, number: int, step: int) -> list[Numbered]:
        """The lines next to a title, up to whatever ends a report."""
        body: list[Numbered] = []
        stop = min(max(number + step * _LONGEST, 0), self._transcript.total + 1)
        for at in range(number + step, stop, step):
            if self._ends_report(at, number):
                break
            self._allowance -= 1
            if self._allowance < 0:
                self._transcript.give_up(number)
                break
            body.append((at, self._transcript[at]))
        return body[::step]

    def _ends_report(self, number: int, opening: int) -> bool:
        line, title = self._transcript[number], self._titles.get(number)
        own = self._titles.get(opening)
        if own and own.style == "tap" and self._transcript[number - 1].text == "...":
            return not line.indent or bool(title) or line.role in _ENDS  # its block has closed
        if not title and line.role not in _ENDS:
            return False
        if line.role is Role.EXIT and number == opening + 1:  # of the test's own process
            return False
        # A report at the margin may quote code or output, which looks like anything.
        if (
            own
            and line.role is not Role.START
            and line.indent >= _QUOTED_INDENT
            and not self._transcript[opening].indent
        ):
            return title is not None and title.style == own.style
        return True

    def _reports_come_first(self, numbers: list[int]) -> bool:
        """Between two titles a report could be either's, so the first and the last decide."""

        def placed(number: int, step: int) -> bool:
            body = self._body(number, step)
            return any(x.place for _, x in body) and any(x.gravity for _, x in body)

        if self._since_start(numbers[0]) or not placed(numbers[0], -1):
            return False
        return sum(placed(number, -1) - placed(number, 1) for number in numbers) > 0

    def _since_start(self, number: int) -> list[Numbered]:
        """What a test printed under the line that announced it, where it gets its verdict later."""
        starts = self._starts.get(self._titles[number].name, [])
        near = [at for at in starts[-_STARTS:] if 0 < number - at < _START_REACH]
        bodies = [body for at in reversed(near) if (body := self._body(at, 1))]
        placed = (body for body in bodies if any(x.place and not x.place.library for _, x in body))
        return next(placed, bodies[0] if bodies else [])

    @cached_property
    def _suites(self) -> set[int]:
        """A suite's title stands to the left of those of its tests, before or after them."""
        indents = {number: self._transcript[number].indent for number in self._titles}
        pairs = (pair for pair in pairwise(indents) if indents[pair[0]] != indents[pair[1]])
        styled = (pair for pair in pairs if len({self._titles[n].style for n in pair}) == 1)
        return {min(pair, key=indents.__getitem__) for pair in styled}

    @cached_property
    def _starts(self) -> dict[str, list[int]]:
        starts = defaultdict(list)
        for number in self._transcript.starts():
            if title := self._transcript[number].title:
                starts[title.name].append(number)
        return starts


def _whole_name(line: Line, title: Title, body: list[Numbered]) -> tuple[str, list[Numbered]]:
    """A name may stand on the next line, or go on in steps of indentation up to a colon."""
    if not title.name and body and body[0][1].text and body[0][1].indent <= line.indent:
        number, below = body[0]
        if not below.place:
            return below.text.rstrip(":"), body[1:]
        frame = number, below._replace(role=Role.FRAME)  # "Cart#adds [cart_test.rb:3]:"
        return below.text[: below.place.start].rstrip(" ["), [frame, *body[1:]]
    if title.style != "numbered" or title.name.endswith(":"):
        return title.name.removesuffix(":"), body
    if not title.name and body and not body[0][1].text:
        body = body[1:]
    parts, indent = [title.name], line.indent
    for _, part in body[:_NAME_LINES]:
        reports = part.role in (Role.BLANK, Role.SOURCE) or EXCEPTION.match(part.text)
        if reports or part.indent <= indent:
            break
        parts.append(part.text)
        indent = part.indent
        if part.text.endswith(":") and indent >= line.indent + _QUOTED_INDENT:
            return " ".join(parts).strip(" :"), body[len(parts) - 1 :]
    return title.name, body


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
    with_suites = [event for event in every if event.message]
    every = [event for event in every if not _OF_SUBTESTS.search(event.message)]
    told = [event for event in every if event.message]
    known = Names(event.name for event in told)
    named = [event for event in every if event.message or event.name not in known]
    fullest = sorted(reports[0], key=lambda event: event.first) if reports else []
    placed = [event for event in told if event.place]
    ways = [
        way
        for events in (told, named, placed, fullest, with_suites)
        for way in (events, distinct(events))
    ]
    confirmed = (events for events in ways if tallies.counts_failures(len(events)))
    alike = {event.first for event in fullest}
    likeliest = [event for event in named if event.message or event.first in alike or not told]
    if len(distinct(likeliest)) >= tallies.failures > 0:  # the repeats can only be too many
        likeliest = distinct(likeliest)
    return next(confirmed, unless_doubled(likeliest))
