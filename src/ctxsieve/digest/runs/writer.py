"""Writes a run's page in order of need: every cause gets a line before any gets a second."""

import re
from collections.abc import Callable, Sequence

from ctxsieve.digest.page import WIDTH, Page
from ctxsieve.digest.runs.causes import FEW, Cause, causes_of
from ctxsieve.digest.runs.changes import Changes
from ctxsieve.digest.runs.entries import Detail, Entries
from ctxsieve.digest.runs.events import Event
from ctxsieve.digest.runs.excerpts import quote_all, quote_surroundings, worded_before
from ctxsieve.digest.runs.forms import form_of
from ctxsieve.digest.runs.layout import Layout, Part
from ctxsieve.digest.runs.lists import cut
from ctxsieve.digest.runs.opening import put_changes, put_tallies
from ctxsieve.digest.runs.report import Report

_NUMBERED_LINES = 12
_EXITS = 3
_ERRORS_BESIDE, _ERRORS_ALONE = 3, 12  # kinds of other errors, with and without a full report
_REPEATED = 3  # errors of one kind, from which on they are counted rather than quoted


# An error after the failed step is mostly from cleaning up, and one with a trace is seldom noise.
_LATE_LINES, _LATE_FACTOR, _TRACED_FACTOR = 50, 20, 3

# Shares of the room that is left.
_NEARLY_ALL, _MOST, _HALF = 0.95, 0.8, 0.5

# Bytes of a whole reply. A rerun's reader has seen the failures that remain.
_PASSED, _UNCHANGED, _PER_CHANGE = 900, 950, 800


class RunPage:
    def __init__(self, report: Report, page: Page, *, essentials: bool) -> None:
        self._report, self._page, self._essentials = report, page, essentials
        self._transcript = report.transcript
        self._entries = Entries(report)
        self._layout = Layout(page, self._entries)

    def write(self, changes: Changes | None) -> None:
        if start := self._transcript.partial_from:
            said = f"[too much to count: from line {start} on, counts leave most lines out]"
            self._page.put((Part.CHANGES,), said)
        put_tallies(self._page, self._report)
        if changes:
            put_changes(self._page, self._report, changes)
        report = self._report
        if changes and changes.remaining and (report.told or not report.failed):
            self._rerun(changes)
        elif not report.failed:
            self._passed()
        elif report.needs_context:
            self._in_context()
        else:
            self._explained()

    def _passed(self) -> None:
        report, layout = self._report, self._layout
        if report.tallies.passed or not report.findings:
            self._limit(_PASSED)
        self._last_words(always=not report.tallies.lines)
        layout.count_findings(report.findings)
        layout.introduce(Part.CAUSES, report.findings, _NEARLY_ALL)
        layout.introduce(Part.ERRORS, report.errors, _HALF)
        if not self._essentials:
            layout.introduce(Part.WARNINGS, report.warnings, _HALF)

    def _explained(self) -> None:
        """For a failed run whose events say it all."""
        report, layout = self._report, self._layout
        layout.count_findings(report.findings)
        layout.introduce(Part.CAUSES, report.main, _MOST if report.failures else _NEARLY_ALL)
        self._other_errors(report.errors, _ERRORS_BESIDE)
        self._last_words(always=not report.tallies.end_badly)
        self._recurring()
        if not self._essentials:
            layout.elaborate(report.main, Part.CAUSES)
            layout.introduce(Part.WARNINGS, report.lesser, _HALF if report.failures else _MOST)

    def _in_context(self) -> None:
        """For a failed run whose events may be noise, or only a part of the story."""
        report, layout, page, transcript = self._report, self._layout, self._page, self._transcript
        exits, main = report.exits[:_EXITS], report.main
        quote_all(page, exits[:1])
        self._last_words(always=False)
        if report.told or not exits:
            layout.count_findings(report.findings)
        layout.introduce(Part.CAUSES, main, _MOST if report.failures or report.told else _HALF)
        errors = self._other_errors(report.errors, _ERRORS_BESIDE if report.told else _ERRORS_ALONE)
        quote_all(page, worded_before(transcript, exits[0] if exits else transcript.total + 1))
        self._recurring()
        if not self._essentials:
            layout.elaborate(main, Part.CAUSES)
            layout.introduce(Part.WARNINGS, [] if exits else report.lesser, _HALF)
            quote_surroundings(page, transcript, exits, [*main[:FEW], *errors])

    def _rerun(self, changes: Changes) -> None:
        layout, fresh = self._layout, [*changes.new, *changes.changed]
        other = changes.new_errors or changes.fixed or changes.findings_gone
        self._limit(_UNCHANGED + _PER_CHANGE * (len(fresh) or bool(other)))
        layout.introduce(Part.NEW, changes.new, _HALF)
        layout.introduce(Part.CHANGED, changes.changed, _HALF)
        self._other_errors(changes.new_errors, _ERRORS_BESIDE)
        layout.recall(changes.remaining, _MOST if fresh or changes.added else 1)
        if not self._essentials:
            layout.elaborate(fresh, Part.NEW, Part.CHANGED)
        if not (fresh or changes.fixed or changes.unseen or changes.findings_gone):
            self._numbered(changes.added, lambda number: f"not in the last run, line {number}")

    def _limit(self, most_bytes: int) -> None:
        page = self._page
        page.room = min(page.room, most_bytes - (page.budget - page.room))

    def _last_words(self, *, always: bool) -> None:
        """What the run said after its last event. That of standard error always counts."""
        report, page = self._report, self._page
        stderr = page.lines.stdout.total + 1  # the number of the line that marks it
        numbers = [n for n in report.last_words if n > stderr or (always and n != stderr)]
        if report.failed and report.needs_context:
            quote_all(page, numbers)
            return
        with page.within(_HALF):
            self._numbered(numbers, lambda number: f"{'stderr, ' * (number > stderr)}line {number}")

    def _numbered(self, numbers: Sequence[int], label: Callable[[int], str]) -> None:
        for number in (n for n in numbers[:_NUMBERED_LINES] if not self._page.shows(n)):
            said = f"[{label(number)}] {cut(self._transcript[number].text, WIDTH)}"
            self._page.put((Part.LAST_WORDS, number), said, [(number, number)])

    def _recurring(self) -> None:
        if self._report.is_obscure:
            from ctxsieve.digest.runs.recurring import count_recurring

            with self._page.within(_HALF):
                count_recurring(self._page, self._transcript, self._layout.said())

    def _other_errors(self, errors: Sequence[Event], most: int) -> list[Event]:
        """Shows the errors nearest to where the run gave up, and returns the last of each kind."""
        report = self._report
        end = report.exits[0] if report.exits else self._transcript.total + 1

        def distance(cause: Cause) -> float:
            before = (end - event.last for event in cause.events if event.last < end)
            lines = min(before, default=_LATE_LINES + _LATE_FACTOR * (cause.events[0].first - end))
            return lines / (_TRACED_FACTOR if cause.events[0].place else 1)

        causes = sorted(causes_of(_not_restating(errors, report)), key=distance)[:most]
        with self._page.within(_HALF):
            for at, cause in enumerate(causes):
                if len(cause.events) >= _REPEATED:
                    self._layout.show((Part.ERRORS, at), cause, Detail(wordings=2))
                elif not report.needs_context:
                    self._page.lift((Part.ERRORS, at), *self._entries.aside(cause.events[-1]))
                else:
                    for event in cause.events:
                        fault = filter(None, (*event.trace[:1], event.code))
                        quote_all(self._page, (*event.statement[: event.opening], *fault))
        return [cause.events[-1] for cause in causes]


def _not_restating(errors: Sequence[Event], report: Report) -> list[Event]:
    """Without those that repeat the message or the name of a failure."""
    said = {form_of(event.message) for event in (*report.failures, *report.findings)}
    names = {word for event in report.failures for word in re.findall(r"\w{6,}", event.name)[-1:]}
    return [
        event
        for event in errors
        if form_of(event.message) not in said
        and names.isdisjoint(re.findall(r"\w+", event.message))
    ]
