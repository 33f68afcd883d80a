"""RuboCop's default report."""

from collections.abc import Iterator

from ctxsieve.digest.format import Format, Problem, Report
from ctxsieve.digest.scanning import FILE, blocks, place, runs, text

_TALLY = r"\d+ files? inspected, (\d+|no) offenses? detected"
_HEAD = (
    rf"(?P<place>(?P<file>{FILE}):(?P<line>\d+):\d+): (?P<level>[IRCWEF]): (?:\[\w+\] )?"
    r"(?:(?P<cop>\w+/[\w/]+): )?(?P<message>.*)"
)
_ROUTINE = r"Inspecting \d+ |[.IRCWEF]+$|Offenses:$"


def read(lines: list[str]) -> Iterator[Report]:
    for run, tally in runs(_TALLY, lines):
        problems = []
        for block, head in blocks(_HEAD, lines, run[:-1]):
            problem = Problem(block, head["message"], [place(head)], text(lines, block[1:]))
            problem = problem._replace(severity="finding", rule=head["cop"] or "")
            problems.append(
                problem._replace(severity="error") if head["level"] in "EF" else problem
            )
        yield Report(run, problems, 0 if tally[1] == "no" else int(tally[1]), [tally.string])


FORMAT = Format("RuboCop", (" inspected, ",), read, _ROUTINE, order=1)
