"""Digests of test runs, builds, linters and CI logs. No tool has a parser of its own.

lines -> events (failures, findings) -> causes with exact counts -> a page in order of need
"""

from functools import cached_property
from typing import TYPE_CHECKING

from ctxsieve.digest.kind import Outcome, Wish
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.page import Page

if TYPE_CHECKING:
    from ctxsieve.digest.runs.report import Report


class RunWriter:
    """Its modules load late: to tell that a text is a run takes only `recognition`."""

    def __init__(self, lines: Lines, *, failed: bool) -> None:
        self._lines, self._failed = lines, failed

    @property
    def failed(self) -> bool:
        return self._report.failed

    def outcome(self, previous: Outcome | None) -> Outcome | None:
        from ctxsieve.digest.runs.changes import is_comparable, outcome_of

        return outcome_of(self._report, previous) if is_comparable(self._report) else None

    def write(self, page: Page, wish: Wish) -> None:
        from ctxsieve.digest.runs.changes import changes_since, is_comparable
        from ctxsieve.digest.runs.writer import RunPage

        report = self._report
        previous = wish.previous if is_comparable(report) else None
        changes = changes_since(previous, report) if previous else None
        RunPage(report, page, essentials=wish.essentials).write(changes)

    @cached_property
    def _report(self) -> "Report":
        from ctxsieve.digest.runs.report import Report

        return Report(self._lines, failed=self._failed)
