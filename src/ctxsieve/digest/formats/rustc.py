"""The diagnostics of rustc and Clippy."""

import re
from collections.abc import Iterator

from ctxsieve.digest.format import Format, Problem, Report
from ctxsieve.digest.scanning import FILE, blocks, find, place, text

_HEAD = r"(error|warning)(?:\[(E\d+)\])?: (.*)"
_ARROW = rf" +--> (?P<place>(?P<file>{FILE}\.rs):(?P<line>\d+):\d+)"
_TALLY = r"error: (?:could not compile .*|aborting )due to (\d*)|warning: `.* generated \d+ warning"
_LINT = r" += help: for further information visit \S+#(\w+)"
_BOILERPLATE = r" +\|[ |^_-]*$| += (?:help: (?:for further|to override)|note: `(?:#\[|-D))"
_ROUTINE = r" +(?:Compiling|Checking|Download\w+) |Some errors have detailed|For more information "


def read(lines: list[str]) -> Iterator[Report]:
    problems = []
    for block, head in blocks(_HEAD, lines, end="$"):
        body = text(lines, block[1:])
        if arrow := re.match(_ARROW, "".join(body[:1])):
            details = [line for line in body[1:] if not re.match(_BOILERPLATE, line)]
            rule = head[2] or "".join(lint[1] for _, lint in find(_LINT, body)[:1])
            problem = Problem(block, head[3], [place(arrow)], details, severity="error", rule=rule)
            problems.append(problem if head[1] == "error" else problem._replace(severity="warning"))
    if not problems:
        return
    tallies = [tally for _, tally in find(_TALLY, lines)]
    stated = [int(tally[1] or 1) for tally in tallies if tally[1] is not None]
    errors = sum(problem.severity == "error" for problem in problems)
    # Cargo prints an error once, but counts it for a library and again for the library's tests.
    if not stated or max(stated) <= errors <= sum(stated):
        yield Report(range(len(lines)), problems, None, [tally.string for tally in tallies[-6:]])


FORMAT = Format("rustc", (".rs:",), read, _ROUTINE, order=1)
