"""Perl's `prove`, which passes on what Test::More says about each failure."""

import re
from collections.abc import Iterator

from ctxsieve.digest.format import Format, Report
from ctxsieve.digest.formats.tap import commented_failure
from ctxsieve.digest.scanning import blocks, find, runs, text

_TALLY = r"Files=\d+, Tests=(\d+), "
_TITLE = r"#   Failed test(?: '(.*)'| at .*)?$"
_SUMMARY = r"\S+ +\(Wstat: .* Failed: (\d+)\)$"
_ROUTINE = (
    r" *(?:not )?ok\b| *1\.\.\d|\S+ \.+ (?:ok)?$|Dubious, |# Looks like you failed"
    r"|  Failed tests?: |Failed \d+/\d+ subtests|Test Summary Report|-+$"
)


def read(lines: list[str]) -> Iterator[Report]:
    for run, tally in runs(_TALLY, lines):
        problems = []
        for block, title in blocks(_TITLE, lines, run, end="(?!#  )"):
            problem = commented_failure(block, title[1] or "", text(lines, block))
            file = "".join(f"{place.file} › " for place in problem.places[:1])
            problems.append(problem._replace(test=re.sub(" › $", "", file + problem.test)))
        failed = sum(int(row[1]) for _, row in find(_SUMMARY, lines, run))
        yield Report(run, problems, failed, [tally.string], int(tally[1]) - failed)


FORMAT = Format("prove", (" wallclock secs",), read, _ROUTINE)
