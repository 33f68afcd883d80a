"""Digests of test runs, builds, linters and CI logs. No tool has a parser of its own.

lines -> events (failures, findings) -> causes with exact counts -> a page in order of need
"""

from functools import cached_property
from typing import TYPE_CHECKING

from ctxsieve.digest.kind import Outcome, Wish
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.page import Page

if TYPE_CHECKING:
    from ctxsieve.digest.runs.changes import Changes
    from ctxsieve.digest.runs.report import Report


class RunWriter:
    """Its modules load late: to tell that a text is a run takes only `recognition`."""

    def __init__(self, lines: Lines, *, failed: bool) -> None:
        self._lines, self._failed = lines, failed

    @property
    def failed(self) -> bool:
        return self._report.failed

    @property
    def passed(self) -> bool:
        return not self.failed and self._report.tallies.passed > 0

    def outcome(self, previous: Outcome | None) -> Outcome | None:
        from ctxsieve.digest.runs.changes import is_comparable, outcome_of

        return outcome_of(self._report, previous) if is_comparable(self._report) else None

    def write(self, page: Page, wish: Wish) -> None:
        from ctxsieve.digest.runs.writer import RunPage

        RunPage(self._report, page, essentials=wish.essentials).write(self._since(wish.previous))

    def write_changes(self, page: Page, previous: Outcome) -> None:
        """For a reader who is shown the run itself."""
        from ctxsieve.digest.runs.opening import put_changes

        if changes := self._since(previous):
            put_changes(page, self._report, changes, name_new=True)

    def _since(self, previous: Outcome | None) -> "Changes | None":
        from ctxsieve.digest.runs.changes import changes_since, is_comparable

        report = self._report
        return changes_since(previous, report) if previous and is_comparable(report) else None

    @cached_property
    def _report(self) -> "Report":
        from ctxsieve.digest.runs.report import Report

        return Report(self._lines, failed=self._failed)
