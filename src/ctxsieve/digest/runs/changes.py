"""What changed since the last run of the same command."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar
from zlib import crc32

from ctxsieve.digest.kind import Outcome
from ctxsieve.digest.runs.causes import file_of, wording
from ctxsieve.digest.runs.events import Event
from ctxsieve.digest.runs.forms import lasting
from ctxsieve.digest.runs.patterns import pattern
from ctxsieve.digest.runs.reading import Role
from ctxsieve.digest.runs.repeats import Names
from ctxsieve.digest.runs.report import Report
from ctxsieve.digest.runs.titles import plain_name
from ctxsieve.digest.runs.transcript import words_of

T = TypeVar("T")

_MOST = 2000  # failures and findings of a run that is remembered
_UNTOLD = crc32(b"")  # the checksum of a failure without a message
_CLOSING_BYTES = 2000
_STOPPED = pattern(r"(?ai)stopping after|\bbail(?:ed|ing)?\b|fail[- ]fast|interrupt")
_UNSTEADY = pattern(r"0x[\da-f.]{5}|/tmp/|[\da-f]{8}|%\]$|^[.FEsx·]+$")
_SKIPPED = pattern(
    r"^(?:[○↓﹣]|Skipped )|\bSKIP|\bXFAIL|# (?i:skip|todo)|\(skip\)|\.\. (?:skipped|ignored)"
)
_PASS_MARKS = pattern(
    r"^(?:[✓✔√✅]|--- PASS:|\[ *OK *\]|\(pass\)|Passed|PASSED|ok \d+(?: -)?|test) +",
    r" (?:PASSED|\.\.\.+ +(?:ok|Passed))\b.*",
)


class Changes(NamedTuple):
    new: list[Event]
    changed: list[Event]
    """Tests that failed before, but in another way."""
    remaining: list[Event]
    returned: list[Event]
    """Of those that remain, the tests that the last run did not report, though an earlier did."""
    fixed: list[str]
    inferred: bool
    """Whether only the tally shows that they were fixed."""
    unseen: list[str]
    """Tests that no longer fail, though nothing shows that they ran."""
    findings_gone: int
    new_errors: list[Event]
    added: list[int]
    """Lines unlike any before, in a run that has grown: what a `print` for debugging says."""


def is_comparable(report: Report) -> bool:
    return (
        not report.transcript.partial_from and len(report.failures) + len(report.findings) <= _MOST
    )


def outcome_of(report: Report, previous: Outcome | None) -> Outcome:
    failures = list(map(_identity, report.failures))
    names = [name for name, _ in failures]
    dormant = []
    if previous:  # a run that is cut short mends nothing
        settled = {*names, *changes_since(previous, report).fixed}
        known = (*previous["failures"], *previous["dormant"])
        dormant = [(name, checksum) for name, checksum in known if name not in settled][:_MOST]
    return Outcome(
        failures=failures,
        dormant=dormant,
        namesakes=_passes_named([*names, *(name for name, _ in dormant)], report),
        findings=list(map(_placed_checksum, report.findings)),
        errors=sorted(set(map(_checksum, report.errors)))[:_MOST],
        shapes=list(map(crc32, report.transcript.by_shape(_MOST))),
        lines=report.transcript.total,
        passed=report.tallies.passed,
        skipped=report.tallies.sums["skipped"],
    )


def changes_since(previous: Outcome, report: Report) -> Changes:
    known = Counter(
        (name, checksum) for name, checksum in (*previous["failures"], *previous["dormant"])
    )
    same, others = _split(report.failures, map(_identity, report.failures), known)
    untold = {name for name, checksum in +known if checksum == _UNTOLD}
    gone = Counter(name for name, _ in known.elements())
    named, new = _split(others, (lasting(event.name) for event in others), gone)
    changed = [event for event in named if event.message and lasting(event.name) not in untold]
    findings = Counter(previous["findings"])
    kept, found = _split(report.findings, map(_placed_checksum, report.findings), findings)

    # One more line than before must say so, since another suite may have a test of that name.
    fixed = gone & (Counter(_passes_named(list(+gone), report)) - Counter(previous["namesakes"]))
    recent = gone & Counter(name for name, _ in previous["failures"])
    broken = _newly_broken(new, [each for each in previous["failures"] if each[0] in recent])
    inferred = bool(recent - fixed) and _all_ran(previous, report, recent.total(), broken)
    fixed |= recent if inferred else Counter()
    errors, differing = set(previous["errors"]), set(map(id, changed))
    failing = [*same, *(event for event in named if id(event) not in differing)]
    dormant = {name for name, _ in previous["dormant"]}
    return Changes(
        new=new + found,
        changed=changed,
        remaining=failing + kept,
        returned=[event for event in failing if lasting(event.name) in dormant],
        fixed=list(fixed.elements()),
        inferred=inferred,
        unseen=list((recent - fixed).elements()),
        findings_gone=findings.total(),
        new_errors=[event for event in report.errors if _checksum(event) not in errors],
        added=_added_lines(previous, report),
    )


def _added_lines(previous: Outcome, report: Report) -> list[int]:
    transcript, known = report.transcript, set(previous["shapes"])
    if not known or transcript.total <= previous["lines"]:
        return []
    unknown = (n for shape, n in transcript.by_shape(_MOST).items() if crc32(shape) not in known)
    said = (number for number in unknown if transcript[number].role is Role.TEXT)
    # An address or a temporary file differs in letters too, and progress in its dots.
    return sorted(n for n in said if not _UNSTEADY.search(transcript[n].text))


def _split(
    events: Sequence[Event], keys: Iterable[T], left: Counter[T]
) -> tuple[list[Event], list[Event]]:
    """The events whose key is `left`, which each uses up, and the others."""
    found: tuple[list[Event], list[Event]] = [], []
    for event, key in zip(events, keys, strict=True):
        found[not left[key]].append(event)
        left[key] = max(left[key] - 1, 0)
    return found


def _newly_broken(new: list[Event], gone: list[tuple[str, int]]) -> int:
    """How many passed before. One that fails like a test that is gone may be that test, renamed."""
    checksums, stems = {checksum for _, checksum in gone}, {_stem(name) for name, _ in gone}
    return sum(_identity(e)[1] not in checksums and _stem(e.name) not in stems for e in new)


def _stem(name: str) -> str:
    """Without numbers and parameters."""
    return "".join(filter(str.isalpha, name.partition("[")[0]))


def _all_ran(previous: Outcome, report: Report, mended: int, broken: int) -> bool:
    """Whether a run that does not list its passes has as many more as there should be."""
    tallies, transcript = report.tallies, report.transcript
    closing = transcript.lines.data[-_CLOSING_BYTES:].decode("utf-8", "replace")
    return (
        (report.sure or not report.failed)
        and tallies.passed >= max(previous["passed"] - broken, 0) + mended
        and tallies.sums["skipped"] <= previous["skipped"]
        and not _STOPPED.search(closing)
        and len(transcript.passes()) < tallies.passed
    )


def _passes_named(names: list[str], report: Report) -> dict[str, int]:
    """How many lines report a pass under each of the names, if any do."""
    if not names:
        return {}
    last_words = {word for name in names for word in words_of(name.encode("utf-8", "replace"))[-1:]}
    texts = (report.transcript[number].text for number in report.transcript.passes(last_words))
    passed = (_PASS_MARKS.sub("", text) for text in texts if not _SKIPPED.search(text))
    passes = Names(lasting(plain_name(text)) for text in passed)
    return {name: count for name in names if (count := passes.count(name))}


def _identity(failure: Event) -> tuple[str, int]:
    """With its file, since tests in several may share a name."""
    return lasting(failure.name), _placed_checksum(failure) if failure.message else _UNTOLD


def _checksum(event: Event) -> int:
    return crc32(lasting(wording(event)).encode("utf-8", "replace"))


def _placed_checksum(event: Event) -> int:
    return crc32(lasting(file_of(event)).encode("utf-8", "replace"), _checksum(event))
