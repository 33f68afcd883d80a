"""Vitest's default and verbose reporters."""

from collections.abc import Iterator

from ctxsieve.digest.format import Format, Report
from ctxsieve.digest.scanning import blocks, find, javascript_failure, runs, text, total

_TALLY = r" +Tests +(?:\d+ \w+.*\(\d+\)|no tests)$"
_TITLE = r" FAIL +(.+)"
_ROUTINE = r" +[✓×❯↓→] | RUN +v|⎯+(?:\[\d+/\d+\]| Failed \w+ \d+ )?⎯*$"


def read(lines: list[str]) -> Iterator[Report]:
    for run, tally in runs(_TALLY, lines):
        problems, body = [], []
        # Tests that fail with the same error are listed together, above one copy of it.
        stop = run.stop
        for block, title in reversed(list(blocks(_TITLE, lines, run, "⎯"))):
            if own := text(lines, block[1:]):
                body, stop = own, block.stop
            problems.append(javascript_failure(range(block.start, stop), title[1], body))
        suites = "".join(found.string for _, found in find("⎯+ Failed Suites", lines, run))
        closing = find(r" +(?:Start at|Duration) ", lines[run.stop : run.stop + 3])
        yield Report(
            run,
            problems[::-1],
            expected=total(r"(\d+) failed", tally.string) + total(r"(\d+)", suites),
            tally=[found.string for _, found in find(" +Test(?:s| Files) ", lines, run[-2:])],
            passed=total(r"(\d+) passed", tally.string),
            explained=[run.stop + at for at, _ in closing],
        )


FORMAT = Format("vitest", (" Test Files ",), read, _ROUTINE)
