"""The Go compiler, `go vet`, staticcheck and golangci-lint. None prints a tally by default."""

import re
from collections.abc import Iterator

from ctxsieve.digest.format import Format, Problem, Report
from ctxsieve.digest.scanning import FILE, blocks, place, text

_HEAD = rf"(?:vet: )?(?P<place>(?P<file>{FILE}\.go):(?P<line>\d+):\d+): (?P<message>\S.*)"
_LINTER = r" \((\w+)\)$"


def read(lines: list[str]) -> Iterator[Report]:
    problems = []
    for block, head in blocks(_HEAD, lines, end=r"\S|$"):
        linter = re.search(_LINTER, head["message"][-40:])
        details, rule = text(lines, block[1:]), linter[1] if linter else ""
        problems.append(
            Problem(block, head["message"], [place(head)], details, severity="finding", rule=rule)
        )
    if problems:
        yield Report(range(problems[0].lines.start, problems[-1].lines.stop), problems, None)


FORMAT = Format("Go diagnostics", (".go:",), read, order=1)
