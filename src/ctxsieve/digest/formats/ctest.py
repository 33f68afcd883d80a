"""CTest. Where a test is a program of GoogleTest or Catch2, its own report says why it failed."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ctxsieve.digest.format import Format, Problem, Report
from ctxsieve.digest.formats import catch2, gtest
from ctxsieve.digest.scanning import blocks, find, runs

_TALLY = r"\d+% tests passed(?:, (\d+) tests? failed)? out of (\d+)$"
_RESULT = r" *\d+/\d+ Test +#(\d+): (.+?) \.*(?:\*\*\*| +)(\w.*?) +[\d.]+ sec$"
_START = r" +Start +\d+: |test \d+$"
_SETTING = r"Test command: |Working Directory: |Test timeout computed"
_NO_FAILURE = ("Passed", "Skipped", "Not Run (Disabled)")
_ROUTINE = (
    rf"{_START}|.* Test +#\d+: .* Passed |Test project |Total Test time|The following tests FAILED"
    r"|\t *\d+ - .*(?<!Skipped)(?<!Disabled)\)|Errors while running CTest|Output from these tests"
    r'|Use "--rerun-failed'
)


def read(lines: list[str]) -> Iterator[Report]:
    found = list(runs(_TALLY, lines))
    for run, tally in found:
        # With -V, a test's output comes before its result, after the test's number.
        verbose = defaultdict(list)
        for at, line in find(r"(\d+): ?(.*)", lines, run):
            verbose[line[1]].append((at, line[2]))
        problems, explained = [], list[int]()
        for block, result in blocks(_RESULT, lines, run[:-1], _START):
            if result[3] not in _NO_FAILURE:
                output = [line for _, line in verbose[result[1]]] or lines[
                    block[0] + 1 : block.stop
                ]
                problems.append(_failure(block, result[2], result[3], output))
                explained += (at for at, _ in verbose[result[1]])
        failed = int(tally[1] or 0)
        extent = range(run.start, len(lines)) if run is found[-1][0] else run
        yield Report(extent, problems, failed, [tally.string], int(tally[2]) - failed, explained)


def _failure(block: range, name: str, status: str, output: list[str]) -> Problem:
    reports = [*gtest.read(output), *catch2.read(output)]
    if not (inner := [problem for report in reports for problem in report.problems]):
        printed = [line for line in output if line.strip() and not re.match(_SETTING, line)]
        message = printed.pop() if printed and status == "Failed" else status
        return Problem(block, message, test=name, printed=printed)
    others = [line for problem in inner[1:] for line in (problem.test, problem.message)]
    return inner[0]._replace(lines=block, test=name, details=[*inner[0].details, *others])


FORMAT = Format("CTest", ("% tests passed",), read, _ROUTINE)
