"""Tells what kind of text an output is, and has its digest written."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from ctxsieve.digest import fallback, reports, reruns, sections
from ctxsieve.digest.causes import Cause, causes
from ctxsieve.digest.cuts import shorten
from ctxsieve.digest.folded import FoldedText, is_timed
from ctxsieve.digest.lines import Lines, Span
from ctxsieve.digest.page import WIDTH, Page
from ctxsieve.digest.reruns import Outcome
from ctxsieve.digest.severity import ERROR, level, severity
from ctxsieve.digest.wording import counted, line_range
from ctxsieve.text.budget import clip, size

if TYPE_CHECKING:
    from ctxsieve.digest.data import DataWriter

_CHANGES_BYTES = 600
_UNCHANGED_BYTES = 1200  # A reader who has seen these very lines needs only a reminder.
_CHANGES_SHARE, _STDERR_SHARE = 0.3, 0.25
# The lines that no format has read get between these two shares of a page. They get the third if
# the run failed and the formats found only warnings, because the reason must then be among them.
_REST_SHARE, _MOST_REST_SHARE, _UNEXPLAINED_SHARE = 0.25, 0.35, 0.65
_FEW_PROBLEMS = _LAST_LINES = 5
# A program that has failed may still have printed JSON, XML or a diff.
_FAILED_DATA = rb'(?m)^(?:\{\s*"|\[\s*[{"]|<\??\w|diff |--- |[<>] )'
_OPENING_BYTES = 4000
_OPENING = r"(?:[^\s\"'(]{1,80}(?: +|$)){1,4}"  # These are the first words, outside any quotation.
_ABOUT_FAILURES = r"(?i)\b(?:fail|error|crash|broke|exception|traceback|panic|wrong)"


class Digest(NamedTuple):
    text: str
    lines: list[Span]
    """The lines of the output that it quotes, or from which it takes a message."""


class Output:
    """What a program printed. `failed` is None when nothing is known of how it ended.

    If `text` goes on with a marker line and standard error, `stdout_bytes` says where.
    """

    def __init__(
        self, text: bytes, *, failed: bool | None = None, stdout_bytes: int | None = None
    ) -> None:
        bare = sections.without_stamps(text)
        self._lines = Lines(bare, stdout_bytes if bare is text else None)
        self._failed = bool(failed)

    @cached_property
    def kind(self) -> Literal["run", "log", "data", "text"]:
        """A "log" is timed or repetitive. A "text" is neither, and was itself asked for."""
        if self._data:
            return "text" if self._data.is_text else "data"
        if self.is_passed_run and 2 * len(self._rest.data) > len(self._lines.data):
            return "text"
        if self._runs or self.is_failed_run:
            return "run"
        if self._is_log or self._folded.is_repetitive:
            return "log"
        return "text"

    @cached_property
    def is_failed_run(self) -> bool:
        """A run has failed if its status or its own words say so, since a pipe hides the status."""
        if self._runs:
            return self._failed or any(run.has_failed for run in self._runs)
        if self._data:
            return False
        return self._failed or (not self._is_log and _ends_badly(self._lines))

    @property
    def is_passed_run(self) -> bool:
        """A run has passed if its tally counts passing tests and nothing has failed."""
        return any(run.report.passed for run in self._runs) and not self.is_failed_run

    def causes(self) -> list[Cause]:
        """Why it failed, as far as a named format can tell. The likeliest to matter come first."""
        return [cause for run in self._runs for cause in causes(run.report.problems)]

    def outcome(self) -> Outcome | None:
        """What to pass as `previous` when the command runs again. Data has none."""
        return None if self._data else reruns.outcome(self._runs, self._rest)

    def changes_since(self, previous: Outcome) -> str:
        """Lines on what changed, to put above an output that is shown whole."""
        page = Page(_CHANGES_BYTES)
        self._write_changes(page, previous)
        return (page.render() + "\n").removeprefix("\n")

    def digest(
        self,
        *,
        budget: int = 4000,
        follow_up: str = "",
        status: str | None = None,
        shown: Sequence[Span] = (),
        previous: Outcome | None = None,
        essentials: bool = False,
    ) -> Digest:
        """At most `budget` bytes of UTF-8, and fewer when nothing useful is left.

        `follow_up` says how to get the rest, and `shown` which lines the reader has already seen.
        With `essentials`, it holds only what no search passage may displace.
        """
        extent = counted(self._lines.total, "line")
        facts = f"{status}; digest of {extent}" if status else f"digest of {extent}"
        head = f"[{facts}; {follow_up}]"
        if not follow_up or size(head) > budget // 2:  # The lines matter more.
            head = f"[{facts}]"
        page = Page(budget - size(head), shown)
        if self._data:
            _quote_stderr(page, self._lines)
            self._data.write(page, essentials=essentials)
        else:
            self._write(page, previous, essentials)
        return Digest(clip(head + page.render(), max(budget, 0)), page.spans())

    def _write(self, page: Page, previous: Outcome | None, essentials: bool) -> None:
        with page.within(_CHANGES_SHARE):
            changes = self._write_changes(page, previous)
        if changes.is_same:
            page.room = min(page.room, _UNCHANGED_BYTES)
        faults = [
            run.span(problem.lines)
            for run in self._runs
            for problem in run.report.problems
            if problem.severity != "warning"
        ]
        rest, wanted = self._folded, [(number, number) for number in changes.new_lines]
        if self._runs and len(faults) <= _FEW_PROBLEMS and rest.exits:
            # With so little to group, a CI log's reports are better quoted as they stand.
            rest, wanted = FoldedText(self._lines, failed=True, is_log=self._is_log), faults
        elif self._runs:
            needed = 2 * len(b"".join(self._rest.data.split())) + 200
            share = _UNEXPLAINED_SHARE if self._failed and not faults else _REST_SHARE
            with page.holding_back(min(int(page.room * share), needed)):
                reports.write(page, self._runs, changes.known, essentials=essentials)
            if faults and 2 * len(self._rest.data) < len(self._lines.data):
                page.room = min(page.room, int(page.budget * _MOST_REST_SHARE))
        fallback.write(page, rest, wanted, essentials=essentials)

    def _write_changes(self, page: Page, previous: Outcome | None) -> reruns.Changes:
        changes = reruns.compare(None if self._data else previous, self._runs, self._rest)
        for at, row in enumerate(changes.rows):
            page.put((0, at), row)
        return changes

    @cached_property
    def _read(self) -> tuple[list[sections.Run], Lines]:
        """A pure log is spared the import of every format. Go's JSON has a time on each line."""
        lines = self._lines
        sample = [*lines.sample[1:], *_ending(lines)]  # The first line may have been cut.
        if all(is_timed(line) and not line.startswith(("{", "[{", "<")) for line in sample):
            return [], lines
        return sections.read(lines)

    @property
    def _runs(self) -> list[sections.Run]:
        return self._read[0]

    @property
    def _rest(self) -> Lines:
        return self._read[1]

    @cached_property
    def _folded(self) -> FoldedText:
        return FoldedText(self._rest, failed=self.is_failed_run, is_log=self._is_log)

    @cached_property
    def _sample(self) -> list[str]:
        """The sampled lines, without the indented ones, which only continue another."""
        return [line for line in self._rest.sample if line[:1].strip()]

    @cached_property
    def _is_log(self) -> bool:
        return 2 * sum(map(is_timed, self._sample)) > len(self._sample)

    @cached_property
    def _data(self) -> "DataWriter | None":
        """The writer for a table, JSON, a diff or another form of data."""
        stdout = self._lines.stdout
        if self._runs or (self._failed and 2 * len(stdout.data) < len(self._lines.data)):
            return None
        if self._failed and not re.search(_FAILED_DATA, stdout.data[:_OPENING_BYTES]):
            return None
        levels = sum(level(line) is not None for line in self._sample)
        if self._is_log and 2 * levels > len(self._sample):
            return None
        from ctxsieve.digest import data  # A hook that reads a run or a log is spared this import.

        if writer := data.recognise(stdout, failed=self._failed):
            return writer
        if self._failed or self._is_log or _ends_badly(self._lines):
            return None
        return data.plain(stdout)


def asks_about_failures(intent: str) -> bool:
    return bool(re.search(_ABOUT_FAILURES, intent))


def _ending(lines: Lines) -> list[str]:
    return [lines.text(number) for number in range(1, lines.total + 1)[-_LAST_LINES:]]


def _ends_badly(lines: Lines) -> bool:
    """Whether one of the last lines opens with an error. Source code has its errors indented."""
    openings = (re.match(_OPENING, line) for line in _ending(lines))
    return any(opening and severity(opening[0]) >= ERROR for opening in openings)


def _quote_stderr(page: Page, lines: Lines) -> None:
    """Writers of data see only standard output, so what the program said beside it comes first."""
    first = lines.stdout.total + 2  # The line before it is the marker.
    with page.within(_STDERR_SHARE):
        for number in range(lines.total, first - 1, -1):
            row = f"{number}: {shorten(lines[number], WIDTH)}"
            if lines[number].strip() and not page.put((1, number), row, [(number, number)]):
                break
            page.put((1,), f"[standard error, {line_range((first, lines.total))}]")
