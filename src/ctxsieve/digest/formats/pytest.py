"""pytest, with any style of traceback."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from ctxsieve.digest.format import Format, Problem, Report
from ctxsieve.digest.libraries import in_library
from ctxsieve.digest.scanning import (
    FILE,
    blocks,
    find,
    frames,
    python_traceback,
    runs,
    text,
    total,
    until,
)

_TALLY = r"(?:=+ )?\d+ (?:failed|passed|skipped|deselected|errors?)\b[\w ,]* in [\d.]+ ?s"
_PART = r"=+ (.+) =+$"
_TITLE = r"_+ (?!_ )(.+?) _+$"
_COVERAGE = r"-+ (?:coverage:|generated xml)|!+ "
_CAPTURED = r"-+ Captured .* -+$"
_FRAME = rf"^(?P<place>(?P<file>{FILE}):(?P<line>\d+)):(?: in \S+| \w*)?$"
_LISTED = r"(FAILED|ERROR) ([^\s\[]+(?:\[.*?\])?)(?: - (.*))?$"
_ROUTINE = (
    r"=+ (?:test session starts|FAILURES|ERRORS|short test summary info|warnings summary) ="
    r"|(?:platform \w+ --|rootdir:|plugins:|cachedir:|configfile:|testpaths:|collect(?:ed|ing)) "
    r"|(?:\S+\.py )?[.FEsxX]+ *(?:\[ *\d+%\])?$|\S+::.* (?:PASSED|FAILED|ERROR) *(?:\[ *\d+%\])?$"
    r"|\[gw\d+\] \[ *\d+%\] [A-Z]+ |PASSED\b|\S+\.py::\S+ ?$|-- Docs: |-+ generated xml"
)


def read(lines: list[str]) -> Iterator[Report]:
    for run, tally in runs(_TALLY, lines):
        parts = {title[1]: part for part, title in blocks(_PART, lines, run[:-1])}
        summary = parts.get("short test summary info", range(0))
        listed = find(_LISTED, lines, summary)
        problems = []
        for heading, word in ("ERRORS", "ERROR"), ("FAILURES", "FAILED"):
            rows = [(at, row) for at, row in listed if row[1] == word]
            reports = list(blocks(_TITLE, lines, parts.get(heading, range(0)), _COVERAGE))
            # Only the summary has a test's file. It lists the tests in the order of their reports.
            names = [row[2] for _, row in rows]
            if len(names) != len(reports):
                names = [title[1] for _, title in reports]
            for (block, _), name in zip(reports, names, strict=True):
                problems.append(_failure(lines, block, name))
            if heading not in parts:
                problems += [Problem(range(n, n + 1), row[3] or "", test=row[2]) for n, row in rows]
        # In CI and with -vv, the summary repeats each message in full.
        repeats = blocks(_LISTED, lines, summary, end="[A-Z]{5,} |!")
        warnings = parts.get("warnings summary", range(0))[1:]
        ignored = _deprecations(lines, warnings, has_failed=bool(problems))
        yield Report(
            run,
            problems,
            expected=total(r"(\d+) (?:failed|error)", tally.string),
            tally=[*(stop.string for _, stop in find("!!+ ", lines, run)), tally.string],
            passed=total(r"(\d+) passed", tally.string),
            explained=[*ignored, *(at for block, _ in repeats for at in block)],
        )


def _deprecations(lines: list[str], summary: range, *, has_failed: bool) -> Iterator[int]:
    """The tally counts these. Only a passing run shows any, and none that a library brought."""
    for _, group in groupby(summary, key=lambda at: lines[at] == ""):
        paragraph = list(group)
        rows = [lines[at] for at in paragraph]
        if found := find(r" +.*:\d+: \w*Deprecat", rows):
            is_import = re.match(r" +(?:from \S+ )?import ", rows[-1])
            if has_failed or is_import or in_library(found[0][1][0]):
                yield from paragraph


def _failure(lines: list[str], block: range, name: str) -> Problem:
    body = text(lines, block[1:])
    trace = until(_CAPTURED, body)
    printed = [line for line in body[len(trace) :] if not re.match(_CAPTURED, line)]
    # Of chained exceptions, the last one failed the test, and the others explain it.
    links = [-1, *(at for at, _ in find("During handling of|The above exception", trace))]
    last = trace[links[-1] + 1 :]
    if message := [line[1:] for line in last if line.startswith("E ")]:
        message += [cause.string[1:] for _, cause in find("E ", trace[: links[-1] + 1])][:1]
        places = frames(last, _FRAME)[::-1]
        source = _source(last, places[0].text) if places else ""
    else:
        message, places, source = python_traceback(trace)
    # A syntax error quotes the code before it names the error.
    head = next((at for at, _ in find(r" *(?:Syntax|Indentation)Error: ", message)), 0)
    headline = message.pop(head).strip() if message else ""
    return Problem(block, headline, places, message, source, name, printed)


def _source(trace: Sequence[str], place: str) -> str:
    """A short frame has its code below its place. A long one marks it with `>` above."""
    at = max(at for at, line in enumerate(trace) if line.startswith(f"{place}:"))
    if ": in " in trace[at]:
        return "".join(line for line in trace[at + 1 : at + 2] if line.startswith(" "))
    return next((line for line in reversed(trace[:at]) if line.startswith(">")), "")


FORMAT = Format("pytest", (" passed", " failed", " error", " skipped"), read, _ROUTINE)
