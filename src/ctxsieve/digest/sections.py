"""Takes prefixes off an output's lines, and has the named formats read what remains."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ctxsieve.digest import formats
from ctxsieve.digest.format import Format, Report
from ctxsieve.digest.lines import Lines, Span

# GitHub Actions and Azure Pipelines stamp each line, and `gh run view` adds the job and the step.
_CI_STAMP = rb"(?m)^([^\t\n]+\t)?(?:[^\t\n]+\t)?(?:\xef\xbb\xbf)?\d{4}-[\d-]{5}T[\d:]{8}\.\d{7}Z ?"
_PREFIX = (
    r"(@?[\w./-]+:[\w:-]+):(?<!\d:)(?: |$)"  # Turborepo
    r"|([\w.-]+/[\w./-]+ [a-z][\w:-]*):(?<!error:)(?: |$)"  # pnpm
    r"|([a-z][\w.-]*[-_]\d+) +\|(?: |$)"  # Docker Compose
    r"|(#\d+) \d+\.\d+(?: |$)"  # BuildKit
    r"|\[([a-z@][\w@:/.-]*|\d)\](?: |$)"  # concurrently
)
_LEAST_PREFIXED_LINES = 5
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

    def span(self, indexes: range) -> Span:
        return self.numbers[indexes[0]], self.numbers[indexes[-1]]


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
    ends = data if len(data) <= 2 * _END_BYTES else data[:_END_BYTES] + data[-_END_BYTES:]
    sample = ends.decode("utf-8", "replace")
    likely = [each for each in formats.known() if any(mark in sample for mark in each.marks)]
    if len(ends) < len(data):
        likely = [each for each in likely if _shows_in(each, sample)]
    if not likely or len(data) > _MOST_BYTES:
        return [], lines
    texts = data.decode("utf-8", "replace").removesuffix("\n").split("\n")
    runs = []
    for name, (numbers, section) in _sections(texts).items():
        original = list(section)
        for each in likely:
            for report, explained in _verified(each, section):
                tool = f"{each.name} in {name}" if name else each.name
                runs.append(Run(tool, report, numbers, original))
                for at in explained:
                    section[at] = ""
        if section != original:  # A line that is only a prefix is blank too.
            for number, line in zip(numbers, section, strict=True):
                if not line.strip():
                    texts[number - 1] = ""
    runs.sort(key=lambda run: run.span(run.report.lines)[1])
    return runs, Lines("\n".join([*texts, ""]).encode()) if runs else lines


def _shows_in(each: Format, sample: str) -> bool:
    """Spares a large log from being read whole for a word that it happens to hold."""
    if sample.startswith(("{", "[{", "<")) and sample.count("\n") < _LEAST_PREFIXED_LINES:
        return True
    return any(_reports(each, section) for _, section in _sections(sample.split("\n")).values())


def _sections(texts: list[str]) -> dict[str, tuple[Sequence[int], list[str]]]:
    """For each prefix, its lines' numbers and their text. Lines without one are under ""."""
    prefixed = defaultdict(list)
    for at, found in enumerate(map(re.compile(_PREFIX).match, texts)):
        if found:
            prefixed[found[found.lastindex or 0]].append((at + 1, texts[at][found.end() :]))
    plain = list(texts)
    sections: dict[str, tuple[Sequence[int], list[str]]] = {"": (range(1, len(texts) + 1), plain)}
    for name, rows in prefixed.items():
        if len(rows) >= _LEAST_PREFIXED_LINES:
            sections[name] = [number for number, _ in rows], [text for _, text in rows]
    return sections


def _reports(each: Format, section: list[str]) -> list[Report]:
    """JSON that only resembles a tool's own lacks a key or has another type, and is no report."""
    try:
        return list(each.read(section))
    except (LookupError, TypeError, AttributeError):
        return []


def _verified(each: Format, section: list[str]) -> Iterator[tuple[Report, set[int]]]:
    """The reports that agree with their tallies, each with the lines that it explains."""
    for report in _reports(each, section):
        if report.expected not in (None, len(report.problems)) or not report.lines:
            continue
        explained = {*report.explained, *(at for p in report.problems for at in p.lines)}
        is_routine, tally = re.compile(each.routine or "$").match, set(report.tally)
        explained.update(n for n in report.lines if section[n] in tally or is_routine(section[n]))

        if filled := [at for at in explained if section[at].strip()]:
            yield report._replace(lines=range(min(filled), max(filled) + 1)), explained
