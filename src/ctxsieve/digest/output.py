"""The front door: tells what kind of text an output is, and has that kind write its digest."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ctxsieve.digest.kind import Outcome, Wish, Writer
from ctxsieve.digest.lines import Lines, Span
from ctxsieve.digest.page import Page
from ctxsieve.digest.runs import RunWriter
from ctxsieve.digest.runs.glance import hints_at_results
from ctxsieve.digest.wording import counted
from ctxsieve.text.budget import clip, size

if TYPE_CHECKING:
    from ctxsieve.digest.runs.recognition import Signs

WHOLE_BYTES = 5000
"""Any output up to this size comes back whole."""

_WHOLE_DATA_BYTES = 12_000  # data and text are what was asked for, and all meant to be read
_CHANGES_BYTES = 600
_STDERR_SHARE = 4  # a quarter of the page
_ABOUT_FAILURES = r"(?i)\b(?:fail|error|crash|broke|exception|traceback|panic|wrong)"


class Digest(NamedTuple):
    text: str
    lines: list[Span]
    """The lines of the output that it shows."""
    lifted: Sequence[int] = ()
    """The numbers of other lines, from which it takes a message or a place."""


class Output:
    """What a program printed. `failed` is None when nothing is known of how it ended.

    If `text` goes on with a marker line and standard error, `stdout_bytes` says where.
    """

    def __init__(
        self, text: bytes, *, failed: bool | None = None, stdout_bytes: int | None = None
    ) -> None:
        self._lines, self._failed = Lines(text, stdout_bytes), bool(failed)

    @property
    def whole_bytes(self) -> int:
        """Up to this size, a text of this kind is worth more whole than digested."""
        return self._kind[1]

    @property
    def is_failed_run(self) -> bool:
        """By its status or its own words. Its digest then answers any question about failures."""
        writer, _ = self._kind
        return isinstance(writer, RunWriter) and writer.failed

    @property
    def is_passed_run(self) -> bool:
        """By its own count of tests, which is then about all that it has to say."""
        writer, _ = self._kind
        return isinstance(writer, RunWriter) and writer.passed

    def outcome_after(self, previous: Outcome | None) -> Outcome | None:
        """What failed, to pass as `previous` next time. None if the text is no run."""
        writer, _ = self._kind
        return writer.outcome(previous) if isinstance(writer, RunWriter) else None

    def changes_since(self, previous: Outcome) -> str:
        """Lines on what changed, to put above an output that is shown whole. Empty for no run."""
        writer, _ = self._kind
        page = Page(self._lines, _CHANGES_BYTES)
        if isinstance(writer, RunWriter):
            writer.write_changes(page, previous)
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
        """At most `budget` bytes of UTF-8.

        `follow_up` says how to get the rest, and `shown` which lines the reader has already seen.
        With `essentials`, it holds only what no search passage may displace.
        """
        facts = f"{status}; " * bool(status) + f"digest of {counted(self._lines.total, 'line')}"
        head = f"[{facts}; {follow_up}]"
        if not follow_up or size(head) > budget // 2:  # the lines matter more
            head = f"[{facts}]"
        page = Page(self._lines, budget - size(head), shown)
        writer, _ = self._kind
        if not isinstance(writer, RunWriter):
            _quote_stderr(page)
        writer.write(page, Wish(essentials, previous))
        return Digest(clip(head + page.render(), max(budget, 0)), page.spans(), page.lifted())

    @cached_property
    def _kind(self) -> tuple[Writer, int]:
        """The surest signs are asked first, and each kind's modules load only when it is asked."""
        lines, stdout, failed = self._lines, self._lines.stdout, self._failed
        run = RunWriter(lines, failed=failed), WHOLE_BYTES
        if failed and (self._signs.sums_up or 2 * len(stdout.data) < len(lines.data)):
            return run  # by its tally, or as mostly standard error
        hinted = failed or hints_at_results(lines)
        if hinted and self._signs.is_certain:
            return run

        from ctxsieve.digest import data, logs

        if not hinted and logs.is_certain(stdout):
            return logs.read(stdout), WHOLE_BYTES
        if writer := data.recognise(stdout, failed=failed):
            return writer, _WHOLE_DATA_BYTES
        signs = self._signs
        if (signs.sums_up and not signs.measures) or signs.lists_results:
            return run
        if writer := logs.recognise(stdout, failed=failed):
            return run if signs.is_job else (writer, WHOLE_BYTES)
        if failed or signs.ends_badly or signs.holds_traces:
            return run
        return data.plain(stdout), _WHOLE_DATA_BYTES

    @cached_property
    def _signs(self) -> "Signs":
        from ctxsieve.digest.runs.recognition import Signs

        return Signs(self._lines)


def asks_about_failures(intent: str) -> bool:
    return bool(re.search(_ABOUT_FAILURES, intent))


def _quote_stderr(page: Page) -> None:
    """Writers of data see only standard output, so what the program said beside it comes first."""
    marker, floor = page.lines.stdout.total + 1, page.room - page.room // _STDERR_SHARE
    for number in range(page.lines.total, marker, -1):
        if not (page.quote(marker) and page.quote(number)) or page.room < floor:
            break
