"""Compares a run with the last run of the same command."""

import re
import zlib
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple, TypedDict

from ctxsieve.digest.format import Problem
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.scanning import total
from ctxsieve.digest.sections import Run
from ctxsieve.digest.severity import severity
from ctxsieve.digest.wording import counted, listing, times, without_repeats

VERSION = 4

# These differ between any two runs. A message keeps its clock times, which a test may assert.
_VOLATILE = r"0x[\da-f]{6,}|\bgw\d+\b|(?:/tmp|/var/folders)/[^\s'\"]+"
_TIMES = r"\d(?:\d{3}-\d\d-\d\d[T ]|\d?:\d\d:\d\d[\d.,]*|[\d.]*+(?:==| ?(?:[mµn]?s|sec\w*)\b))"
_SKIPPED = r"(\d+) (?:skip|pending|ignored|deselected|xfailed|todo)"
_MOST_LINES = _MOST_PROBLEMS = 3000
_MOST_BYTES = 1 << 19
_KEPT_CHARACTERS = 120
_QUOTED_LINES = 5
_NAMES_BYTES = 200


class Outcome(TypedDict):
    """What a run reported, as JSON values."""

    version: int
    problems: dict[str, list[tuple[str, bool, int]]]
    """By tool: each problem's name, whether it is a test, and a checksum of its message."""
    passed: dict[str, int]
    skipped: int
    lines: dict[str, str] | None
    """The start of each line that no format explains, by checksum. None if there are too many."""


class Changes(NamedTuple):
    rows: Sequence[str] = ()
    """What to tell the reader, the most important first."""
    known: frozenset[int] = frozenset()
    """The `id` of each problem that is as it was."""
    new_lines: Sequence[int] = ()
    is_same: bool = False


def outcome(runs: Sequence[Run], rest: Lines) -> Outcome:
    skipped = sum(total(_SKIPPED, line) for run in runs for line in run.report.tally)
    found = Outcome(version=VERSION, problems={}, passed={}, skipped=skipped, lines=None)
    if sum(len(run.report.problems) for run in runs) > _MOST_PROBLEMS:
        return found
    for tool, report, *_ in runs:
        found["problems"].setdefault(tool, []).extend(map(_identity, report.problems))
        if report.passed is not None:
            found["passed"][tool] = found["passed"].get(tool, 0) + report.passed
    if (keys := _line_keys(rest)) is not None:
        found["lines"] = {key: rest.text(n).strip()[:_KEPT_CHARACTERS] for n, key in keys.items()}
    return found


def compare(previous: Outcome | None, runs: Sequence[Run], rest: Lines) -> Changes:
    """Compares problems if a format has read both runs, and lines if none has read either."""
    if not previous or previous.get("version") != VERSION:
        return Changes()
    keys, before = _line_keys(rest), previous["lines"]
    came = [] if keys is None or before is None else [n for n in keys if keys[n] not in before]
    if any(run.tool in previous["problems"] for run in runs):
        return _compare_problems(previous, runs)._replace(new_lines=came[:_QUOTED_LINES])
    if runs or previous["problems"] or keys is None or before is None:
        return Changes()
    present = set(keys.values())
    went = [line for key, line in before.items() if key not in present]
    if not (came or went):
        return Changes(["[since the last run: no line came or went, times aside]"], is_same=True)
    came = list({keys[number]: number for number in reversed(came)}.values())[::-1]
    where = f" (at {listing(list(map(str, came)), _NAMES_BYTES // 4)})" if came else ""
    head = f"{counted(len(came), 'distinct line')} came{where} and {len(went):,} went"
    rows = [f"[since the last run, times aside: {head}]"]
    went.sort(key=severity, reverse=True)
    rows += [f"[went] {line}" for line in went[:_QUOTED_LINES]]
    return Changes(rows, new_lines=came if len(came) <= 2 * _QUOTED_LINES else ())


def _compare_problems(previous: Outcome, runs: Sequence[Run]) -> Changes:
    now = outcome(runs, Lines(b""))
    if not now["problems"]:
        return Changes()
    names: dict[str, list[str]] = {
        key: [] for key in ("new", "with another message", "fixed", "no longer reported")
    }
    known = set()
    for tool in previous["problems"] | now["problems"]:
        rows = previous["problems"].get(tool, [])
        earlier = Counter((name, is_test, checksum) for name, is_test, checksum in rows)
        others = []
        for problem in (p for run in runs if run.tool == tool for p in run.report.problems):
            if earlier[identity := _identity(problem)] > 0:
                earlier[identity] -= 1
                known.add(id(problem))
            else:
                others.append(identity)
        gone = Counter((name, is_test) for name, is_test, _ in earlier.elements())
        for name, is_test, _ in others:
            if is_test and gone[name, True] > 0:
                gone[name, True] -= 1
                names["with another message"].append(name)
            else:
                names["new"].append(name)
        # A test that is no longer reported may not have run, unless as many more have passed.
        risen = now["passed"].get(tool, 0) - previous["passed"].get(tool, 0)
        verdict = "fixed" if risen >= gone.total() else "no longer reported"
        names[verdict] += [name for name, _ in gone.elements()]
    if names["no longer reported"] and _all_pass(previous, now, runs):
        return Changes(["[since the last run: none fails now]"])
    counts = [f"{len(found):,} {label}" for label, found in names.items() if found]
    if known:
        counts.append(f"{len(known):,} as before")
    if not counts:
        return Changes()
    lists = []
    for label, found in names.items():
        if listed := without_repeats(times(Counter(found).items())):
            lists.append(f"[{label}: {listing(listed, _NAMES_BYTES, joint='; ')}]")
    return Changes([f"[since the last run: {', '.join(counts)}]", *lists], frozenset(known))


def _all_pass(previous: Outcome, now: Outcome, runs: Sequence[Run]) -> bool:
    """Subtests fail one by one but pass as one, so the passing tests need only be no fewer."""
    before, after = sum(previous["passed"].values()), sum(now["passed"].values())
    is_whole = after >= max(before, 1) and now["skipped"] <= previous["skipped"]
    return is_whole and not any(run.has_failed or run.report.problems for run in runs)


def _identity(problem: Problem) -> tuple[str, bool, int]:
    """Line numbers are left out, because an edit shifts them."""
    file = problem.places[0].file if problem.places else ""
    if problem.severity != "failure":
        return f"{problem.rule or problem.severity} in {file}", False, _checksum(problem.message)
    said = "\n".join([file, problem.message, *problem.details])
    return problem.test, True, _checksum(said)


def _line_keys(lines: Lines) -> dict[int, str] | None:
    filled = list(islice(((n, x) for n, x in enumerate(lines, 1) if x.strip()), _MOST_LINES + 1))
    if len(filled) > _MOST_LINES or len(lines.data) > _MOST_BYTES:
        return None
    timeless = re.compile(_TIMES).sub
    return {n: f"{_checksum(timeless('', x.decode('utf-8', 'replace'))):x}" for n, x in filled}


def _checksum(text: str) -> int:
    return zlib.crc32(" ".join(re.sub(_VOLATILE, "", text).split()).encode("utf-8", "replace"))
