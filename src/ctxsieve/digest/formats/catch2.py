"""Catch2's console reporter."""

from collections.abc import Iterator

from ctxsieve.digest.format import Format, Problem, Report
from ctxsieve.digest.scanning import FILE, blocks, find, place, runs, text, total, until

_TALLY = r"assertions: +(?:\d+ \||- none)|All tests passed \(.* in (\d+) test case"
_RULE = r"-{79}$"
_FAILED = rf"(?P<place>(?P<file>{FILE})[:(](?P<line>\d+)\)?): FAILED:$"
_RESULT = rf"{FILE}[:(]\d+\)?: (?:PASSED|warning|SKIPPED):"
_ROUTINE = r"[~=]{79}$|\S+ is a Catch2? v|Run with -\? for|Randomness seeded to"


def read(lines: list[str]) -> Iterator[Report]:
    for run, tally in runs(_TALLY, lines):
        # A test's name stands between two rules, and again for each of its sections that reports.
        parts = [part for part, _ in blocks(_RULE, lines, run, end="={79}$")]
        problems: dict[str, Problem] = {}
        explained: list[int] = []
        for heading, report in zip(parts[::2], parts[1::2], strict=False):
            body, name = text(lines, report), "".join(text(lines, heading)[1:2])
            if (failures := find(_FAILED, body)) and name not in problems:
                at, failed = failures[0]
                said = [line.strip() for line in until(_RESULT, body[at + 1 :])] or [""]
                causes = [n + 1 for n, _ in find("due to .*:$|explicitly with", said[:-1])]
                message = said.pop(causes[0] if causes else 0)
                block = range(heading.start, report.stop)
                problems[name] = Problem(block, message, [place(failed)], said, test=name)
            explained += [heading.start, *report[:3]]
        cases = [found.string for _, found in find("test cases: ", lines, run[-2:])]
        failed_cases = total(r"(\d+) failed(?! as)", "".join(cases))
        passed = int(tally[1] or total(r"(\d+) passed", "".join(cases)))
        said = [*cases, tally.string]
        yield Report(run, list(problems.values()), failed_cases, said, passed, explained)


FORMAT = Format("Catch2", ("\nassertions: ", "All tests passed ("), read, _ROUTINE, order=1)
