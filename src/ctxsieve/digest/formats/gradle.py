"""Gradle's test tasks. Gradle prints a tally only for a task with failures."""

from collections.abc import Iterator

from ctxsieve.digest.format import Format, Report
from ctxsieve.digest.formats.junit import java_failure
from ctxsieve.digest.scanning import blocks, runs, text

_TALLY = r"(\d+) tests? completed, (\d+) failed(?:, (\d+) skipped)?$"
_TITLE = r"(?=[^>\s].*? > )(.+) FAILED$"
_ROUTINE = r"(?=\S.*? > ).+ PASSED$|(?:> Task )?:\S+(?: UP-TO-DATE| NO-SOURCE| FROM-CACHE)?$"


def read(lines: list[str]) -> Iterator[Report]:
    for run, tally in runs(_TALLY, lines):
        reports = blocks(_TITLE, lines, run, end=r"\S")
        problems = [java_failure(block, x[1], text(lines, block[1:])) for block, x in reports]
        total, failed, skipped = map(int, tally.groups("0"))
        yield Report(run, problems, failed, [tally.string], total - failed - skipped)


FORMAT = Format("Gradle", (" completed, ",), read, _ROUTINE)
