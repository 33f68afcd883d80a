"""What changed since the last run of the same command."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar
from zlib import crc32

from ctxsieve.digest.kind import Outcome
from ctxsieve.digest.runs.causes import file_of, lasting, wording
from ctxsieve.digest.runs.events import Event
from ctxsieve.digest.runs.patterns import pattern
from ctxsieve.digest.runs.reading import Role
from ctxsieve.digest.runs.repeats import Names
from ctxsieve.digest.runs.report import Report
from ctxsieve.digest.runs.titles import plain_name
from ctxsieve.digest.runs.transcript import Transcript

T = TypeVar("T")

_MOST = 2000  # failures and findings of a run that is remembered
_SKIPPED = pattern(
    r"^(?:[○↓﹣]|Skipped )|\bSKIP|\bXFAIL|# (?i:skip|todo)|\(skip\)|\.\. (?:skipped|ignored)"
)
_PASSED = pattern(
    r"^(?:[✓✔√✅]|--- PASS:|\[ *OK *\]|\(pass\)|Passed|PASSED|ok \d+(?: -)?|test) +",
    r" (?:PASSED|\.\.\. ok)\b.*",
)
_STOPPED = pattern(r"(?ai)stopping after|\bbail(?:ed|ing)?\b|fail[- ]fast|interrupted")
_CLOSING_BYTES = 2000


class Changes(NamedTuple):
    new: list[Event]
    changed: list[Event]
    """Tests that failed before, but in another way."""
    remaining: list[Event]
    fixed: list[str]
    unseen: list[str]
    """Tests that no longer fail, though nothing shows that they ran."""
    findings_gone: int
    new_errors: list[Event]


def outcome_of(report: Report) -> Outcome | None:
    if report.transcript.partial_from or len(report.failures) + len(report.findings) > _MOST:
        return None
    return Outcome(
        failures=[(lasting(event.name), _checksum(event)) for event in report.failures],
        findings=[_finding_checksum(event) for event in report.findings],
        errors=sorted({_checksum(event) for event in report.errors})[:_MOST],
        passed=report.tallies.passed,
        skipped=report.tallies.sums["skipped"],
    )


def changes_since(previous: Outcome, report: Report) -> Changes:
    before = Counter((name, checksum) for name, checksum in previous["failures"])
    keys = ((lasting(event.name), _checksum(event)) for event in report.failures)
    same, others = _split(report.failures, keys, before)
    names = Counter(name for name, _ in before.elements())
    changed, new = _split(others, (lasting(event.name) for event in others), names)
    findings = Counter(previous["findings"])
    kept, found = _split(report.findings, map(_finding_checksum, report.findings), findings)

    gone = list(names.elements())
    fixed = _shown_to_pass(gone, previous, report, newly_failing=len(new))
    known = set(previous["errors"])
    return Changes(
        new=new + found,
        changed=changed,
        remaining=same + kept,
        fixed=[name for name in gone if name in fixed],
        unseen=[name for name in gone if name not in fixed],
        findings_gone=findings.total(),
        new_errors=[event for event in report.errors if _checksum(event) not in known],
    )


def _split(
    events: Sequence[Event], keys: Iterable[T], left: Counter[T]
) -> tuple[list[Event], list[Event]]:
    """The events whose key is `left`, which each uses up, and the others."""
    found: tuple[list[Event], list[Event]] = [], []
    for event, key in zip(events, keys, strict=True):
        found[not left[key]].append(event)
        left[key] = max(left[key] - 1, 0)
    return found


def _shown_to_pass(
    gone: list[str], previous: Outcome, report: Report, newly_failing: int
) -> set[str]:
    """A test is fixed if the tally has risen to match, and any list of passes names it.

    Either alone can mislead: a new test raises the tally, and two suites may share a name.
    """
    tallies, data = report.tallies, report.transcript.lines.data
    if not gone or 0 < tallies.passed < previous["passed"] + len(gone) - newly_failing:
        return set()
    passes, skips = _results(report.transcript)
    if passes and len(passes) >= tallies.passed:  # every pass is listed
        passing, skipped = Names(passes), Names(skips)
        return {name for name in gone if name in passing and name not in skipped}
    all_ran = (
        (report.sure or not report.failed)
        and tallies.passed >= len(gone)
        and tallies.sums["skipped"] <= previous["skipped"]
        and not _STOPPED.search(data[-_CLOSING_BYTES:].decode("utf-8", "replace"))
    )
    return set(gone) if all_ran else set()


def _results(transcript: Transcript) -> tuple[list[str], list[str]]:
    """The names of the tests that a line reports as passed, and as skipped."""
    results: tuple[list[str], list[str]] = [], []
    for number in transcript.with_role(Role.PASS):
        text = transcript[number].text
        results[bool(_SKIPPED.search(text))].append(lasting(plain_name(_PASSED.sub("", text))))
    return results


def _checksum(event: Event) -> int:
    return crc32(lasting(wording(event)).encode("utf-8", "replace"))


def _finding_checksum(event: Event) -> int:
    return crc32(file_of(event).encode("utf-8", "replace"), _checksum(event))
