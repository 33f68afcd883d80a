"""All that a run has to report, before anything is chosen for the page."""

from functools import cached_property

from ctxsieve.digest.lines import Lines
from ctxsieve.digest.runs.causes import FEW
from ctxsieve.digest.runs.events import Event, Sort
from ctxsieve.digest.runs.excerpts import worded_before
from ctxsieve.digest.runs.failures import find_failures
from ctxsieve.digest.runs.findings import find_findings
from ctxsieve.digest.runs.forms import form_of
from ctxsieve.digest.runs.glance import from_ci
from ctxsieve.digest.runs.reading import Gravity, Role
from ctxsieve.digest.runs.repeats import Names, distinct, unless_doubled
from ctxsieve.digest.runs.tallies import Tallies
from ctxsieve.digest.runs.transcript import Transcript

_NEAR_EXIT = 60  # lines from the last event to the end of its step
_CLEAR_SHARE = 0.8


class Report:
    def __init__(self, lines: Lines, *, failed: bool) -> None:
        self.transcript = transcript = Transcript(lines)
        self.tallies = tallies = Tallies(transcript)
        self._from_ci = from_ci(lines)
        failures, reports = find_failures(transcript, tallies)
        titles = {event.first for event in failures}
        self.exits = [n for n in transcript.with_role(Role.EXIT) if n - 1 not in titles]
        self.sure = tallies.counts_failures(len(failures))
        """Whether the tally counts as many failures as were found."""

        events = find_findings(transcript, reports, sure=self.sure)
        self.findings = _once_each([e for e in events if e.sort is Sort.FINDING], failures, tallies)
        others = [event for event in events if event.sort is Sort.ERROR]
        self.warnings = [event for event in others if event.gravity is Gravity.WARNING]
        self.errors = [e for e in others if e.gravity is Gravity.ERROR and not self._is_quoted(e)]

        # A pipe hides the exit status, so the text can overrule it.
        last_tally = max(tallies.lines, default=0)
        grave = bool(failures) or any(event.gravity is Gravity.ERROR for event in events)
        gave_up = max(self.exits, default=0) > last_tally
        self.failed = failed or tallies.failed or gave_up or (grave and not last_tally)
        self.failures = failures if self.failed else []
        if named := _named_by(self.failures, self.findings):
            self.failures, self.findings = named, []

    def _is_quoted(self, error: Event) -> bool:
        """Where the tally accounts for the findings, an error off the margin is their code."""
        at_margin = self.transcript.lines[error.first][:1].isalpha()
        return self._confirmed and not (at_margin or self.transcript[error.first].level)

    def _is_mild(self, finding: Event) -> bool:
        """By its label, or without one, by having neither a rule nor a word of trouble."""
        if finding.gravity is Gravity.TROUBLE:
            return not (finding.name or self.transcript[finding.first].gravity)
        return finding.gravity is not Gravity.ERROR

    @cached_property
    def main(self) -> list[Event]:
        """What the run failed of, most likely."""
        lesser = set(map(id, self.lesser))
        return [*self.failures, *(event for event in self.findings if id(event) not in lesser)]

    @cached_property
    def lesser(self) -> list[Event]:
        """Warnings where there is something graver, and the remarks of a job's earlier steps."""
        broken = self.failed and any(event.gravity is Gravity.ERROR for event in self.findings)
        if broken and not self._from_ci:
            return [event for event in self.findings if self._is_mild(event)]
        graver = self.failures or ((self.errors or self.exits) and not self._confirmed)
        end = min(self.exits, default=self.transcript.total)
        early = self._from_ci and not any(0 <= end - e.last <= _NEAR_EXIT for e in self.findings)
        mild = set(Gravity) - {Gravity.ERROR} if early else {Gravity.WARNING}
        return [event for event in self.findings if graver and event.gravity in mild]

    @cached_property
    def told(self) -> bool:
        """Whether the events explain the run, so that the lines around them add little."""
        messages = sum(bool(event.message) for event in self.main)
        if not messages or self.sure or self._confirmed:
            return bool(messages)
        if self.exits:
            grave = any(event.gravity is Gravity.ERROR for event in self.main)
            near = self.exits[0] <= max(event.last for event in self.main) + _NEAR_EXIT
            return near and (grave or messages > FEW)
        if self.unrecognised:
            return False
        placed = self.failures and all(event.message and event.place for event in self.failures)
        return max(messages, len(self.findings)) > FEW or self.tallies.failed or bool(placed)

    @property
    def unrecognised(self) -> int:
        """How many more tests the tally counts as failed than were found."""
        found = len(self.failures)
        return max(self.tallies.sums["failed"] - found, 0) if found and not self.sure else 0

    @property
    def needs_context(self) -> bool:
        """Whether the lines around the events matter too, as in a job of many steps."""
        return self._from_ci or not self.told

    @property
    def is_obscure(self) -> bool:
        """Whether it may hold many failures whose reports were not made out."""
        if self.tallies.failures or self.exits or self._from_ci:
            return self.tallies.failures > FEW and not self._clear
        found = any(event.place and event.gravity is Gravity.ERROR for event in self.main)
        return (len(self.main) > FEW or not found) and not self._clear

    @cached_property
    def _clear(self) -> bool:
        """Whether nearly every event has a message and a place, and shares them with others."""
        full = [event for event in self.main if event.message and event.place]
        kinds = len({form_of(event.message) for event in full})
        shared = not self.failures or kinds <= max(len(full) * _CLEAR_SHARE, FEW)
        expected = max(len(self.failures), len(self.main) - len(self.failures))
        return self.told and shared and len(full) >= _CLEAR_SHARE * expected

    @cached_property
    def last_words(self) -> list[int]:
        """The last lines that say something, from the end, back to a tally or an event."""
        events = (*self.failures, *self.findings)
        floor = max([*self.tallies.lines, *(event.last for event in events)], default=0)
        return worded_before(self.transcript, self.transcript.total + 1, floor)

    @cached_property
    def _confirmed(self) -> bool:
        errors = sum(event.gravity is Gravity.ERROR for event in self.findings)
        return any(map(self.tallies.counts_findings, (errors, len(self.findings))))


def _once_each(findings: list[Event], failures: list[Event], tallies: Tallies) -> list[Event]:
    """A list of failed tests may give their places, and a build may print its findings twice."""
    if failures:
        names = Names(event.name for event in failures)
        findings = [event for event in findings if event.message not in names]
    ways = (way for way in (findings, distinct(findings)) if tallies.counts_findings(len(way)))
    return next(ways, unless_doubled(findings))


def _named_by(failures: list[Event], findings: list[Event]) -> list[Event]:
    """One-line reports give no names. A closing list of the tests does, in the same order."""
    listed = all(event.first == event.last and not event.place for event in failures)
    if not listed or [event.gravity for event in findings] != [Gravity.ERROR] * len(failures):
        return []
    pairs = list(zip(failures, findings, strict=True))
    if not all(report.message.startswith(test.message.rstrip(".")) for test, report in pairs):
        return []
    return [report._replace(sort=Sort.FAILURE, name=test.name) for test, report in pairs]
