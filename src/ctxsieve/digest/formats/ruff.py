"""Ruff's full output, which has a finding's place on the line below its rule."""

import re
from collections.abc import Iterator

from ctxsieve.digest.format import Format, Problem, Report
from ctxsieve.digest.scanning import blocks, find, place, runs

_TALLY = r"Found (\d+) errors?(?: \(\d+ fixed, (\d+) remaining\))?\.$"
_TITLE = r"([A-Z]+\d+|[a-z]+(?:-[a-z]+)+):? (?:\[\*\] )?(.+)"
_PLACE = r" *--> (?P<place>(?P<file>.+?):(?P<line>\d+):\d+)$"


def read(lines: list[str]) -> Iterator[Report]:
    for run, tally in runs(_TALLY, lines):
        problems = []
        for below, found in blocks(_PLACE, lines, run[1:-1], end="$"):
            if title := re.match(_TITLE, lines[below.start - 1]):
                quoted = find(rf" *{found['line']} \|", lines, below)[:1]
                problem = Problem(
                    range(below.start - 1, below.stop),
                    title[2],
                    [place(found)],
                    source="".join(line.string for _, line in quoted),
                    severity="finding",
                    rule=title[1],
                )
                problems.append(problem)
        yield Report(run, problems, int(tally[2] or tally[1]), [tally.string])


FORMAT = Format("ruff", ("--> ",), read, order=1)
