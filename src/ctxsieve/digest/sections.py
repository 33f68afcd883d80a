"""Takes prefixes off an output's lines, and has the named formats read what remains."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ctxsieve.digest import formats
from ctxsieve.digest.format import Format, Report
from ctxsieve.digest.lines import Lines, Span
from ctxsieve.digest.severity import ERROR, severity

# GitHub Actions and Azure Pipelines stamp each line, and `gh run view` adds the job and the step.
_CI_STAMP = rb"(?m)^([^\t\n]+\t)?(?:[^\t\n]+\t)?(?:\xef\xbb\xbf)?\d{4}-[\d-]{5}T[\d:]{8}\.\d{7}Z ?"
_PREFIX = (
    r"(@?[\w./-]+:[\w:-]+):(?<!\d:)(?: |$)"  # Turborepo
    r"|([\w.-]+/[\w./-]+ [a-z][\w:-]*):(?<!error:)(?: |$)"  # pnpm
    r"|([a-z][\w.-]*[-_]\d+) +\|(?: |$)"  # Docker Compose
    r"|(#\d+) \d+\.\d+(?: |$)"  # BuildKit
    r"|\[([a-z@][\w@:/.-]*|\d)\](?: |$)"  # concurrently
)
_STDERR_MARKER = "[stderr]"  # It says nothing beside a report.
_LEAST_PREFIXED_LINES = 5
# So few characters need no further format unless they name a place, since they are shown in full.
_SHOWN_ANYWAY = 600
_END_BYTES = 1 << 17  # A format shows itself within this much of either end.
_MOST_BYTES = 1 << 24  # Reading a larger output line by line would take too long.


class Run(NamedTuple):
    """A report that agrees with its tally."""

    tool: str
    """The format's name, and the prefix that its lines had."""
    report: Report
    numbers: Sequence[int]
    """The output's line number for each index in the report."""
    texts: Sequence[str]
    """The lines as the format read them."""

    @property
    def has_failed(self) -> bool:
        """A build may fail, by its tally, before there is a problem that its format can read."""
        problems = (problem.severity != "warning" for problem in self.report.problems)
        return any(problems) or any(severity(line) >= ERROR for line in self.report.tally)

    def span(self, indexes: range) -> Span:
        return self.numbers[indexes[0]], self.numbers[indexes[-1]]


class _Section(NamedTuple):
    """The lines of one program, which a task runner may have mixed with those of others."""

    name: str
    numbers: Sequence[int]
    texts: list[str]
    rest: list[str]
    """The same, with blanks for the lines that a format has explained."""


def without_stamps(text: bytes) -> bytes:
    """Takes a CI service's time off every line. The name of a job stays where it changes."""
    if not re.match(_CI_STAMP, text[:500]):
        return text
    job = None

    def keep(stamp: re.Match[bytes]) -> bytes:
        nonlocal job
        is_new, job = stamp[1] != job, stamp[1]
        return job if is_new and job else b""

    return re.sub(_CI_STAMP, keep, text)


def read(lines: Lines) -> tuple[list[Run], Lines]:
    """The runs that formats have read, and the output with blanks for the lines they explain."""
    data = lines.data
    if len(data) > _MOST_BYTES:
        return [], lines
    is_large = len(data) > 2 * _END_BYTES
    ends = data[:_END_BYTES] + data[-_END_BYTES:] if is_large else data
    sample = ends.decode("utf-8", "replace")
    runs: list[Run] = []
    sections: list[_Section] = []
    for each in formats.known():
        is_marked = any(mark in sample for mark in each.marks)
        if not is_marked or (is_large and not _shows_in(each, sample)):
            continue
        sections = sections or _sections(data.decode("utf-8", "replace"))
        found = [run for section in sections for run in _read(each, section)]
        runs += found
        rest = "".join(_unexplained(sections)) if found else None
        if rest is not None and len(rest) <= _SHOWN_ANYWAY and not re.search(r"\w[:(]\d", rest):
            break
    if not runs:
        return [], lines
    runs.sort(key=lambda run: run.span(run.report.lines)[1])
    return runs, Lines("\n".join([*_unexplained(sections), ""]).encode())


def _shows_in(each: Format, sample: str) -> bool:
    """Spares a large log from being read whole for a word that it happens to hold."""
    if sample.lstrip().startswith(("{", "[", "<")) and re.search("JSON|XML|go test", each.name):
        return True  # Its ends alone cannot be parsed.
    return any(_reports(each, section.rest) for section in _sections(sample))


def _sections(text: str) -> list[_Section]:
    """The whole output comes first. Then, for each prefix, come the lines that have it."""
    texts = text.removesuffix("\n").split("\n")
    prefixed = defaultdict(list)
    for number, found in enumerate(map(re.compile(_PREFIX).match, texts), 1):
        if found:
            prefixed[found[found.lastindex or 0]].append((number, found.string[found.end() :]))
    sections = [_Section("", range(1, len(texts) + 1), texts, list(texts))]
    for name, rows in prefixed.items():
        if len(rows) >= _LEAST_PREFIXED_LINES:
            bare = [line for _, line in rows]
            sections.append(_Section(name, [number for number, _ in rows], bare, list(bare)))
    return sections


def _unexplained(sections: list[_Section]) -> list[str]:
    """The output's lines, with blanks for those that are explained or are only a prefix."""
    whole, *prefixed = sections
    rest = ["" if line == _STDERR_MARKER else line for line in whole.rest]
    for section in prefixed:
        if section.rest != section.texts:
            for number, line in zip(section.numbers, section.rest, strict=True):
                if not line.strip():
                    rest[number - 1] = ""
    return rest


def _read(each: Format, section: _Section) -> Iterator[Run]:
    """The runs that agree with their tallies. Their lines are blanked for later formats."""
    rest = section.rest
    for report in _reports(each, rest):
        if report.expected not in (None, len(report.problems)):
            continue
        explained = {*report.explained, *(at for p in report.problems for at in p.lines)}
        is_routine, tally = re.compile(each.routine or "$").match, set(report.tally)
        explained.update(at for at in report.lines if rest[at] in tally or is_routine(rest[at]))
        if filled := [at for at in explained if rest[at].strip()]:
            tool = f"{each.name} in {section.name}" if section.name else each.name
            extent = range(min(filled), max(filled) + 1)
            yield Run(tool, report._replace(lines=extent), section.numbers, section.texts)
        for at in filled:
            rest[at] = ""


def _reports(each: Format, section: list[str]) -> list[Report]:
    """Text that only resembles a tool's own, such as JSON that lacks a key, is no report."""
    try:
        return list(each.read(section))
    except (LookupError, TypeError, AttributeError, ValueError, RecursionError):
        return []
