"""Bun's test runner, which names a test after its error."""

import re
from collections.abc import Iterator

from ctxsieve.digest.format import Format, Report
from ctxsieve.digest.scanning import (
    find,
    javascript_failure,
    runs,
    text,
    total,
    until,
)

_TALLY = r"Ran \d+ tests? across "
_RESULT = r"(?:\((pass|fail|skip|todo)\)|([✓✗»])) (.+?)(?: \[[\d.]+m?s\])?$"
_CODE = r" *\d+ \|| +\^$"
_ROUTINE = r"bun test v|\(pass\) |✓ |\S+\.[jt]sx?:$| +\d+ expect"


def read(lines: list[str]) -> Iterator[Report]:
    for run, ran in runs(_TALLY, lines):
        again = find(r"\d+ tests? (?:failed|skipped|todo):$", lines, run)
        listed = range(run.start, again[0][0]) if again else run
        problems, start = [], run.start
        for at, result in find(_RESULT, lines, listed):
            if result[1] == "fail" or result[2] == "✗":
                # What stands before the quoted code was printed by a test.
                start += len(until(rf"{_CODE}|\w*[Ee]rror: ", lines[start:at]))
                body = text(lines, range(start, at))
                code = [line for line in body if re.match(_CODE, line)]
                body = [line for line in body if line not in code] + code
                problems.append(javascript_failure(range(start, at + 1), result[3], body))
            start = at + 1
        tally = [found.string for _, found in find(r" +\d+ \w+$", lines, run[-8:])]
        yield Report(
            run,
            problems,
            expected=total(r"(\d+) fail", " ".join(tally)),
            tally=[*tally, ran.string],
            passed=total(r"(\d+) pass", " ".join(tally)),
            explained=range(listed.stop, run.stop),
        )


FORMAT = Format("bun", ("bun test v",), read, _ROUTINE)
