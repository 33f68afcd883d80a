"""Maven: the tests that Surefire and Failsafe run in each module, and the compiler's errors."""

from collections.abc import Iterator

from ctxsieve.digest.format import Format, Problem, Report
from ctxsieve.digest.formats.junit import java_failure
from ctxsieve.digest.scanning import FILE, blocks, find, place, runs, text

_LEVEL = r"(?:\[[A-Z]+\] )?"
_TALLY = (
    rf"{_LEVEL}Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+)(?:, Flakes: \d+)?$"
    r"|\[INFO\] (\d+) errors? *$"
)
_TITLE = rf"{_LEVEL}(?!\[|Tests run: )(.+?)(?: --)? +Time elapsed: .*<<< (?:FAILURE|ERROR)!$"
_LOGGED = r"\[(?:INFO|ERROR|WARNING)\]"
_ERROR = rf"\[ERROR\] (?P<place>(?P<file>{FILE}):\[(?P<line>\d+),\d+\]) (?P<message>.*)"
_ROUTINE = (
    r"\[INFO\](?! .*(?:FAILURE|SUCCESS|SKIPPED))|\[ERROR\] *$"
    r"|\[ERROR\] (?:Tests run: .* Time elapsed|COMPILATION ERROR|-> \[Help|\[Help \d|To see the"
    r"|Re-run Maven|For more information|Please refer to|After correcting|  mvn <args>)"
)


def read(lines: list[str]) -> Iterator[Report]:
    found = list(runs(_TALLY, lines))
    for run, tally in found:
        report = _compiled(lines, run, int(tally[5])) if tally[5] else _tested(lines, run)
        if not tally[5]:
            total, failures, errors, skipped = map(int, tally.groups()[:4])
            failed = failures + errors
            report = report._replace(expected=failed, passed=total - failed - skipped)
        module = [x.string for _, x in find(r"\[INFO\] --- .* @ ", lines, run)][-1:]
        extent = range(run.start, len(lines)) if run is found[-1][0] else run
        yield report._replace(lines=extent, tally=[*module, tally.string])


def _tested(lines: list[str], run: range) -> Report:
    reports = list(blocks(_TITLE, lines, run[:-1], end=rf"{_LOGGED}|Results :|Running "))
    problems = [java_failure(block, title[1], text(lines, block[1:])) for block, title in reports]
    if find(rf"{_LEVEL} +Run 2: ", lines, run):  # A test that is tried again is reported again.
        problems = list({problem.test: problem for problem in reversed(problems)}.values())[::-1]
    summary = [block for block, _ in blocks(rf"{_LEVEL}(?:Failures|Errors): *$", lines, run[:-1])]
    repeats = [block for block, _ in reports] + summary
    return Report(run, problems, None, explained=[at for block in repeats for at in block])


def _compiled(lines: list[str], run: range, expected: int) -> Report:
    problems = [
        Problem(block, x["message"], [place(x)], text(lines, block[1:]), severity="error")
        for block, x in blocks(_ERROR, lines, run, end=_LOGGED)
    ]
    # The build's last words list the errors again.
    repeats = blocks(_ERROR, lines, range(run.stop, len(lines)), end=r"(?!\[ERROR\]  )")
    said = {lines[problem.lines.start] for problem in problems}
    explained = [at for block, head in repeats if head.string in said for at in block]
    return Report(run, problems, expected, explained=explained)


FORMAT = Format("Maven", (", Errors: ", "COMPILATION ERROR"), read, _ROUTINE)
