"""`dotnet build` and MSBuild, which print each diagnostic as it comes and again at the end."""

from collections.abc import Iterator

from ctxsieve.digest.format import Format, Problem, Report
from ctxsieve.digest.scanning import find, place, runs

_TALLY = r" +(\d+) Error\(s\)$"
_HEAD = (
    r" *(?:\d+>)?(?:(?P<place>(?P<file>[^(:]*+(?::\\[^(:]*+)?)\((?P<line>\d+)[\d,]*\))|\S+ ): "
    r"(?P<severity>error|warning) (?P<code>\w*): (?P<message>.*?)(?: \[[^\[]*\])?$"
)
_ROUTINE = r"  Determining projects|  All projects are up|  Restored |  \S+ -> |Build \w+\.$"


def read(lines: list[str]) -> Iterator[Report]:
    for run, tally in runs(_TALLY, lines):
        verdicts = [at for at, _ in find(r"Build (?:FAILED|succeeded)\.$", lines, run)]
        counts = [found for _, found in find(r" +(\d+) Warning\(s\)$", lines, run[-2:])]
        if not verdicts or not counts:
            continue
        problems = []
        for at, head in find(_HEAD, lines, range(verdicts[-1], run.stop)):
            places = [place(head)] if head["place"] else []
            problem = Problem(range(at, at + 1), head["message"], places, rule=head["code"])
            is_error = head["severity"] == "error"
            problems.append(problem._replace(severity="error" if is_error else "warning"))
        expected, said = int(tally[1]) + int(counts[0][1]), [counts[0].string, tally.string]
        explained = [at for at, _ in find(_HEAD, lines, run)]
        yield Report(run, problems, expected, said, explained=explained)


FORMAT = Format("MSBuild", (" Error(s)",), read, _ROUTINE, order=1)
