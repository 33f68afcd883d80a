"""PHPUnit, plain or with `--testdox`."""

import re
from collections.abc import Iterator

from ctxsieve.digest.format import Format, Problem, Report
from ctxsieve.digest.scanning import FILE, blocks, frames, runs, text, total

_TALLY = r"Tests: (\d+), Assertions: \d+|OK \((\d+) tests?, \d+ assertions?\)"
_PART = r"There (?:was|were) \d+ (?:error|failure)s?:$"
_PART_END = r"There (?:was|were) \d+ |--$|[A-Z]+!$"
_FRAME = rf"{FILE}:\d+$"
_ROUTINE = (
    rf"PHPUnit \d|(?:Runtime|Configuration|Time): |[.EFRSIWDN]+(?: +\d+ / \d+ \( *\d+%\))?$| ✔ "
    rf"|{_PART}|--$|[A-Z]+!$"
)


def read(lines: list[str]) -> Iterator[Report]:
    for run, tally in runs(_TALLY, lines):
        listed = [
            _failure(block, title[1], text(lines, block[1:]))
            for part, _ in blocks(_PART, lines, run[:-1], _PART_END)
            for block, title in blocks(r"\d+\) (\S+.*)", lines, part)
        ]
        marked = [
            _failure(block, title[1], [line[5:] for line in text(lines, block[1:]) if line[5:]])
            for block, title in blocks(r" ✘ (.*?)(?: \[[\d.]+ ms\])?$", lines, run, "(?!   [│├┐┴])")
        ]
        # After a long run, --testdox repeats its failures in a summary.
        distinct = {(problem.test, problem.message): problem for problem in marked}
        failed = total(r"(?:Errors|Failures): (\d+)", tally.string)
        skipped = total(r"(?:Skipped|Incomplete): (\d+)", tally.string)
        passed = int(tally[1] or tally[2]) - failed - skipped
        explained = [at for problem in marked for at in problem.lines]
        problems = listed or list(distinct.values())
        yield Report(run, problems, failed, [tally.string], passed, explained)


def _failure(block: range, name: str, body: list[str]) -> Problem:
    message, *details = [line for line in body if not re.match(_FRAME, line)] or [""]
    places = frames(line for line in body if re.match(_FRAME, line))
    return Problem(block, message, places, details, test=name)


FORMAT = Format("PHPUnit", (", Assertions: ", " assertions)", " assertion)"), read, _ROUTINE)
