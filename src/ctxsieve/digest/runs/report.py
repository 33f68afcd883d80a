"""All that a run has to report, before anything is chosen for the page."""

from functools import cached_property

from ctxsieve.digest.lines import Lines
from ctxsieve.digest.runs.causes import FEW, shape
from ctxsieve.digest.runs.events import Event, Sort
from ctxsieve.digest.runs.excerpts import worded_before
from ctxsieve.digest.runs.failures import find_failures
from ctxsieve.digest.runs.findings import find_findings
from ctxsieve.digest.runs.reading import Gravity, Role
from ctxsieve.digest.runs.recognition import from_ci
from ctxsieve.digest.runs.repeats import Names, distinct, unless_doubled
from ctxsieve.digest.runs.tallies import Tallies
from ctxsieve.digest.runs.transcript import Transcript

_NEAR_EXIT = 60  # lines from the last event to the end of its step
_CLEAR_SHARE = 0.8


class Report:
    def __init__(self, lines: Lines, *, failed: bool) -> None:
        self.transcript = transcript = Transcript(lines)
        self.tallies = tallies = Tallies(transcript)
        failures, reports = find_failures(transcript, tallies)
        self.sure = tallies.counts_failures(len(failures))
        """Whether the tally counts as many failures as were found."""

        events = find_findings(transcript, reports, sure=self.sure)
        names = Names(event.name for event in failures)  # a list of tests may give their places
        findings = [
            e for e in events if e.sort is Sort.FINDING and not (failures and e.message in names)
        ]
        ways = (way for way in (findings, distinct(findings)) if tallies.counts_findings(len(way)))
        self.findings = next(ways, unless_doubled(findings))
        others = [event for event in events if event.sort is Sort.ERROR]
        self.errors = [event for event in others if event.gravity is Gravity.ERROR]
        if self._confirmed:  # the rest is quoted code, unless it stands at the margin
            self.errors = [
                e
                for e in self.errors
                if transcript.lines[e.first][:1].isalpha() or transcript[e.first].level
            ]
        self.warnings = [event for event in others if event.gravity is Gravity.WARNING]
        self.exits = transcript.with_role(Role.EXIT)
        self._from_ci = from_ci(lines)

        # A pipe hides the exit status, so the text can overrule it.
        grave = any(event.gravity is Gravity.ERROR for event in events)
        last_tally = max(tallies.lines, default=0)
        gave_up = max(self.exits, default=0) > last_tally
        self.failed = (
            failed or tallies.failed or gave_up or (bool(failures or grave) and not last_tally)
        )
        self.failures = failures if self.failed else []
        if len(self.findings) == len(failures) and not any(event.place for event in failures):
            # One-line reports, and then a list that names the tests and cuts their messages.
            self.failures = [e._replace(message="", statement=()) for e in self.failures]

    @cached_property
    def main(self) -> list[Event]:
        """What the run failed of, most likely."""
        lesser = set(map(id, self.lesser))
        return [*self.failures, *(event for event in self.findings if id(event) not in lesser)]

    @cached_property
    def lesser(self) -> list[Event]:
        """Warnings where there is something graver, and the remarks of a job's earlier steps."""
        graver = self.failures or ((self.errors or self.exits) and not self._confirmed)
        near = (0 <= end - e.last <= _NEAR_EXIT for end in self.exits[:1] for e in self.findings)
        early = self._from_ci and self.exits and not any(near)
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
        return messages > FEW or self.tallies.failed

    @property
    def needs_context(self) -> bool:
        """Whether the lines around the events matter too, as in a job of many steps."""
        return self._from_ci or not self.told

    @cached_property
    def clear(self) -> bool:
        """Whether nearly every event has a message and a place, and shares them with others."""
        full = [event for event in self.main if event.message and event.place]
        kinds = len({shape(event.message) for event in full})
        shared = not self.failures or kinds <= max(len(full) * _CLEAR_SHARE, FEW)
        return (
            self.told
            and shared
            and len(full)
            >= _CLEAR_SHARE * max(len(self.failures), len(self.main) - len(self.failures))
        )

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
