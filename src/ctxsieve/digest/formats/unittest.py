"""Python's unittest, and the runners built on it, such as Django's."""

import re
from collections.abc import Iterator

from ctxsieve.digest.format import Format, Problem, Report
from ctxsieve.digest.scanning import blocks, find, python_traceback, runs, text, total, until

_TALLY = r"(?:OK|FAILED)(?: \([a-z ]+=\d+.*\))?$"
_TITLE = r"(?:FAIL|ERROR): (\S+ \(.*)"
_END = r"={70}$|Ran \d+ tests? in "
_ROUTINE = r"[.EFsxu]+$|[-=]{70}$|.* \.\.\. (?:ok|FAIL|ERROR)$"


def read(lines: list[str]) -> Iterator[Report]:
    for run, verdict in runs(_TALLY, lines):
        if not (ran := find(r"Ran (\d+) tests? in ", lines, run[-3:])):
            continue
        problems = []
        for block, title in blocks(_TITLE, lines, run, _END):
            body = [line for line in text(lines, block[1:]) if line != "-" * 70]
            trace = until("Std(?:out|err):$", body)
            message, places, source = python_traceback(trace)
            headline, printed = "".join(message[:1]), body[len(trace) + 1 :]
            # Since Python 3.11, the name in brackets repeats the method's.
            name = re.sub(r"^(\w+) \((\S+\.\1)\)", r"\2", title[1])
            problems.append(Problem(block, headline, places, message[1:], source, name, printed))
        yield Report(
            run,
            problems,
            expected=total(r"(?<!expected )(?:failures|errors)=(\d+)", verdict.string),
            tally=[ran[0][1].string, verdict.string],
            passed=int(ran[0][1][1]) - total(r"=(\d+)", verdict.string),
        )


FORMAT = Format("unittest", ("Ran ",), read, _ROUTINE)
