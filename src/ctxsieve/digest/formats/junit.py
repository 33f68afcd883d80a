"""JUnit 4's own runner, and the stack traces that all test runners of the JVM print."""

from collections.abc import Iterator, Sequence

from ctxsieve.digest.format import Format, Problem, Report
from ctxsieve.digest.scanning import blocks, find, frames, runs, text, until

_TALLY = r"Tests run: (\d+),  Failures: (\d+)$|OK \((\d+) tests?\)$"
_FRAME = r"(?:\(| at )(?P<place>(?P<file>[\w$]+\.(?:java|kt|scala|groovy)):(?P<line>\d+))"
_ROUTINE = r"JUnit version |[.EI]+$|Time: |There w\w+ \d+ failures?:|FAILURES!!!"


def read(lines: list[str]) -> Iterator[Report]:
    for run, tally in runs(_TALLY, lines):
        reports = blocks(r"\d+\) (.+\(\S+\)|\S+)$", lines, run[:-1], end="FAILURES!!!")
        problems = [java_failure(block, x[1], text(lines, block[1:])) for block, x in reports]
        failed = int(tally[2] or 0)
        yield Report(run, problems, failed, [tally.string], int(tally[1] or tally[3]) - failed)


def java_failure(block: range, name: str, trace: Sequence[str]) -> Problem:
    """The places start with those of the root cause, which Java prints last."""
    message = [line.strip() for line in until(r"\s+at |\s*Caused by: ", trace)] or [""]
    causes = find(r"\s*Caused by: ", trace)
    root = causes[-1][0] if causes else 0
    places = frames([*trace[root:], *trace[:root]], _FRAME)
    details = message[1:] + [cause.string.strip() for _, cause in causes]
    return Problem(block, message[0], places, details, test=name)


FORMAT = Format("JUnit", ("JUnit version ",), read, _ROUTINE)
