"""`go test`, plain or with `-v` or `-json`. Each package is a run.

Go counts nothing, so the only check is that a package which ends in `ok` has no failures.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise, takewhile
from typing import NamedTuple

from ctxsieve.digest.format import Format, Problem, Report
from ctxsieve.digest.scanning import FILE, find, frames, place, runs
from ctxsieve.digest.severity import ERROR, severity

_PACKAGE = r"(ok|FAIL) *\t(\S+)(?:\t| \[|$)"
_MARKER = r"( *)(?:=== [A-Z]+|--- (FAIL|PASS|SKIP):) +(\S+)"
_LOG = rf"(\s+)(?P<place>(?P<file>{FILE}):(?P<line>\d+)): ?(?P<message>.*)"
_FEW_TESTS = 5  # In place of a tally, so many `--- FAIL` lines sum a package up.
_WANTED = r"\b(?:want|got|but|expected)\b|^$"
_PANIC = r"panic: |fatal error: "
_ROUTINE = r" *(?:=== [A-Z]+ |--- (?:PASS|FAIL): )|(?:PASS|FAIL|exit status 1)$|\? +\t|coverage: "


class Row(NamedTuple):
    at: int
    test: str
    text: str


def read(lines: list[str]) -> Iterator[Report]:
    packages = [_attributed(lines, run) for run, _ in runs(_PACKAGE, lines)]
    for rows in packages + _events(lines):
        end = next(filter(None, (re.match(_PACKAGE, row.text) for row in reversed(rows))), None)
        # The figures of benchmarks are a table, which is digested as data.
        if end and not (end[1] == "ok" and any(" ns/op" in row.text for row in rows)):
            yield _report(rows, end, is_json=lines[rows[-1].at].startswith("{"))


def _attributed(lines: list[str], run: range) -> list[Row]:
    """Output follows `=== RUN` with `-v`. Without it, output is indented under `--- FAIL`."""
    rows, test, results = [], "", dict[int, str]()
    for at in run:
        if marker := re.match(_MARKER, lines[at]):
            test = marker[3]
            results = results | {len(marker[1]): test} if marker[2] else {}
        elif re.match(rf"{_ROUTINE}|{_PACKAGE}", lines[at]):
            test = ""
        elif log := re.match(_LOG, lines[at]):
            test = results.get(len(log[1]) - 4, test)
        elif results and lines[at][:1].strip() and not test.startswith("Example"):
            test = ""
        rows.append(Row(at, test, lines[at]))
    return rows


def _events(lines: list[str]) -> list[list[Row]]:
    """The output of each package with `-json`, where every event names its test."""
    packages = defaultdict(list)
    for at, _ in find(r'\{"(?:Time":"[^"]*",")?Action":"\w+","Package"', lines):
        with suppress(ValueError):
            event = json.loads(lines[at])
            row = Row(at, event.get("Test", ""), event.get("Output", "").rstrip("\n"))
            packages[event["Package"]].append(row)
    return list(packages.values())


def _report(rows: list[Row], end: re.Match[str], *, is_json: bool) -> Report:
    texts = [row.text for row in rows]
    results = {rows[at]: found[2] for at, found in find(_MARKER, texts) if found[2]}
    failed = [row for row, result in results.items() if result == "FAIL"]
    trace, note = _early_end(rows, {row.test for row in results}) if end[1] == "FAIL" else ([], "")
    output = defaultdict(list)
    for row in takewhile(lambda row: row not in trace[:1], rows):
        if row.test and row.text and not re.match(_MARKER, row.text):
            output[row.test].append(row)
    # A test whose subtests failed is only their heading.
    parents = {row.test[:cut] for row in failed for cut, sign in enumerate(row.test) if sign == "/"}
    leaves = [row for row in failed if row.test not in parents]
    passing = [x.text for row in results if results[row] == "PASS" for x in output[row.test]]
    harmless = {log["place"] for _, log in find(_LOG, passing)}
    problems = [x for row in leaves for x in _failures(end[2], row, output[row.test], harmless)]
    if trace:
        # Go recovers from a test's panic to report that test as failed, and then panics again.
        name = problems.pop().test if problems and "[recovered" in trace[0].text else ""
        problems.append(_panic(end[2], name, trace))
    used = trace + [row for leaf in leaves for row in output[leaf.test]]
    if is_json:
        used += [row for row in rows if re.match(rf"{_ROUTINE}|{_PACKAGE}|$", row.text)]
    outermost = [row.text for row in failed if "/" not in row.test]
    return Report(
        range(rows[0].at, rows[-1].at + 1),
        problems,
        expected=0 if end[1] == "ok" else None,
        tally=[*(outermost if len(outermost) <= _FEW_TESTS else ()), end.string],
        passed=sum(result == "PASS" for result in results.values()) or None,
        explained=[row.at for row in used],
        note=note,
    )


def _early_end(rows: list[Row], finished: set[str]) -> tuple[list[Row], str]:
    """The trace of a panic, and a note. A run that gets to its end prints a bare `FAIL` there."""
    texts = [row.text for row in rows]
    verdict = max((at for at, _ in find("(?:PASS|FAIL)$", texts)), default=0)
    if panics := find(_PANIC, texts, range(verdict, len(texts))):
        trace = [row for row in rows[panics[0][0] :] if not re.match(_PACKAGE, row.text)]
        return trace, "a panic cut the package's run short"
    started = [found[1] for _, found in find(r"=== RUN +(\S+)", texts)]
    is_cut = started and not verdict and started[-1] not in finished
    return [], f"the package's run ended during {started[-1]}" if is_cut else ""


def _failures(package: str, result: Row, output: list[Row], harmless: set[str]) -> list[Problem]:
    """A test that wrote from one place only is a loop over cases, and each message is a failure."""
    logs = find(_LOG, [row.text for row in output])
    is_loop = len({log["place"] for _, log in logs}) == 1 and logs[0][1]["place"] not in harmless
    bounds = [0, *(at for at, _ in logs[1:] if is_loop), len(output)]
    return [_failure(package, result, output[a:b], harmless) for a, b in pairwise(bounds)]


def _failure(package: str, result: Row, output: list[Row], harmless: set[str]) -> Problem:
    """`t.Log` and `t.Error` look the same, but a place from which a passing test wrote is a log.

    Of the other lines, the first comparison leads, or else the last error, or else the last line.
    """
    texts, name = [row.text for row in output], f"{package} › {result.test}"
    if not (logs := [x for x in find(_LOG, texts) if x[1]["place"] not in harmless]):
        return Problem(_extent([result]), "".join(texts[:1]), details=texts[1:], test=name)
    comparisons = [x for x in logs if re.search(_WANTED, x[1]["message"])]
    errors = [x for x in logs if severity(x[1]["message"]) >= ERROR]
    at, log = (comparisons[:1] or errors or logs)[-1]
    message, details = log["message"], texts[at + 1 :]
    for at_error, error in find(r"\s+Error: +\t(.*)", details)[:1]:  # as testify lays it out
        message, details = error[1], details[at_error + 1 :]
    return Problem(_extent(output[at:]), message, [place(log)], details, "", name, texts[:at])


def _panic(package: str, name: str, trace: list[Row]) -> Problem:
    texts = [row.text for row in trace]
    tests = [f"{package} › {found[1]}" for _, found in find(r"\S+\.(Test\w*)[.(]", texts)]
    places = frames(text for text in texts if text.startswith("\t") and "_testmain" not in text)
    return Problem(_extent(trace), texts[0], places, test=name or next(iter(tests), package))


def _extent(rows: list[Row]) -> range:
    """The lines of the first rows, as far as they follow one another."""
    first = rows[0].at
    return range(first, first + sum(row.at == first + n for n, row in enumerate(rows)))


FORMAT = Format("go test", ("ok  \t", "FAIL\t", '"Action":"output"'), read, _ROUTINE)
