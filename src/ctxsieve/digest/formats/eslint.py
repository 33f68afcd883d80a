"""ESLint's stylish formatter, which lists each file's problems under its name."""

from collections.abc import Iterator

from ctxsieve.digest.format import Format, Place, Problem, Report
from ctxsieve.digest.scanning import blocks, find, runs

_TALLY = r"✖ (\d+) problems? \("
_ROW = r" +(\d+):(\d+) +(error|warning) +(\S.*)"


def read(lines: list[str]) -> Iterator[Report]:
    for run, tally in runs(_TALLY, lines):
        problems, names = [], []
        for part, _ in blocks(r"\S", lines, run):
            file = lines[part.start]
            for at, row in find(_ROW, lines, part):
                message, _, rule = row[4].partition("  ")
                where = Place(file, int(row[1]), f"{file}:{row[1]}:{row[2]}")
                problems.append(
                    Problem(
                        range(at, at + 1),
                        message,
                        [where],
                        severity="error" if row[3] == "error" else "warning",
                        rule=rule.strip(),
                    )
                )
                names.append(part.start)
        yield Report(run, problems, int(tally[1]), [tally.string], explained=names)


FORMAT = Format("eslint", ("✖ ",), read, order=1)
