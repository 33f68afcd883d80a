"""`dotnet test` through VSTest, which reports xUnit, NUnit and MSTest alike."""

from collections.abc import Iterator

from ctxsieve.digest.format import Format, Problem, Report
from ctxsieve.digest.scanning import blocks, find, frames, text, total, until

_TALLY = r"(?:Passed|Failed)! +- Failed: |Total tests: \d| +(?:Passed|Failed|Skipped): \d+$"
_TITLE = r"  Failed (.+) \[[^\]]*s\]$"
_END = rf"{_TALLY}|  (?:Passed|Skipped) |Test [Rr]un |\[xUnit\.net |Results File: "
_FRAME = r" in (?P<place>(?P<file>.+):line (?P<line>\d+))$"
_ROUTINE = (
    r"  Passed |\[xUnit\.net .*\[FAIL\]$|VSTest version|Starting test execution|A total of \d+ test"
    r"|Test run for |  Determining projects|  All projects are up|  \S+ -> "
)


def read(lines: list[str]) -> Iterator[Report]:
    """Projects run at the same time and mix their failures, so they make one report."""
    if tally := [found.string for _, found in find(_TALLY, lines)]:
        reports = blocks(_TITLE, lines, end=_END)
        problems = [_failure(block, title[1], text(lines, block[1:])) for block, title in reports]
        failed, passed = (
            total(rf"{word}: +(\d+)", " ".join(tally)) for word in ("Failed", "Passed")
        )
        yield Report(range(len(lines)), problems, failed, tally, passed)


def _failure(block: range, name: str, body: list[str]) -> Problem:
    report = until(r"  Standard \w+ Messages:", body)
    said = [x.strip() for x in until("  Stack Trace:", report) if x != "  Error Message:"] or [""]
    printed = body[len(report) + 1 :]
    return Problem(block, said[0], frames(report, _FRAME), said[1:], test=name, printed=printed)


FORMAT = Format("dotnet test", ("! - Failed: ", "!  - Failed: ", "\nTotal tests: "), read, _ROUTINE)
