"""Jasmine's console reporter."""

from collections.abc import Iterator

from ctxsieve.digest.format import Format, Report
from ctxsieve.digest.scanning import blocks, javascript_failure, runs, text, total

_TALLY = r"(\d+) specs?, (\d+) failures?"
_LABELS = ("  Message:", "  Stack:")


def read(lines: list[str]) -> Iterator[Report]:
    for run, tally in runs(_TALLY, lines):
        problems = []
        for part, _ in blocks("Failures:$", lines, run[:-1], end="Pending:$"):
            for block, title in blocks(r"\d+\) (.+)", lines, part, end=r"\S"):
                body = [line for line in text(lines, block[1:]) if line not in _LABELS]
                problems.append(javascript_failure(block, title[1], body))
        passed = int(tally[1]) - total(r"(\d+) (?:failure|pending)", tally.string)
        yield Report(run, problems, int(tally[2]), [tally.string], passed)


FORMAT = Format("jasmine", (" specs, ", " spec, "), read, r"Started$|Failures:$|[.F*]+$")
