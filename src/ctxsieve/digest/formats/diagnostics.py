"""Diagnostics that open with their place: gcc, clang, javac, mypy, tsc, pylint, flake8 and more.

Many of these tools print no tally, so a line counts only if it names a severity or a rule.
"""

import re
from collections.abc import Iterator

from ctxsieve.digest.format import Format, Problem, Report
from ctxsieve.digest.scanning import FILE, blocks, find, place, text, total

_PLACE = rf" {{0,2}}(?P<place>(?P<file>{FILE}\.\w+)[:(](?P<line>\d+)(?:[:,]\d+)*\)?)(?::| -) "
_HEAD = (
    rf"{_PLACE}(?:(?:fatal )?(?P<severity>error|warning)(?: (?P<code>[A-Z]+\d+))?:"
    r"|(?P<rule>[A-Z]{1,5}\d{3,4}):?) (?P<message>.*)"
)
_TALLY = (
    r"Found \d+ errors?\b|\d+ (?:errors?|warnings?)(?:$| generated| and \d+ errors? generated)"
    r"|\d+ errors?, \d+ warnings?, "
)
# A report goes on with indented lines, quoted code, notes, and a rule that was wrapped.
_END = (
    rf"{_TALLY}|(?!\s|$|In file included |\d+ .*[^\w.]|\d+ +\||\[[\w-]+\]$"
    rf"|{FILE}(?::\d+)*: +note: )"
)
_RULE = r"[\[(]([\w=+,.-]+)[\])]$"
_ROUTINE = (
    rf"{FILE}: (?:In|At) |In file included from | +from \S+[:,]$|\*+ Module |-+$"
    rf"|Errors +Files$| +\d+  {FILE}:\d+$"
)


def read(lines: list[str]) -> Iterator[Report]:
    """A tally that agrees with the diagnostics since the last one closes a run."""
    start = 0
    for tally, _ in blocks(_TALLY, lines, end=rf"(?!$|{_TALLY}|{_ROUTINE})"):
        problems = _problems(lines, range(start, tally.start))
        said = [found.string for _, found in find(_TALLY, lines, tally)]
        errors = total(r"(\d+) error", " ".join(said))
        if errors or not problems:
            warnings = sum(problem.severity == "warning" for problem in problems)
            if problems:
                yield Report(range(start, tally.stop), problems, errors + warnings, said)
                start = tally.stop
    # Warnings alone, without a tally, are stray lines of some other program's output.
    problems = _problems(lines, range(start, len(lines)))
    if any(problem.severity != "warning" for problem in problems):
        yield Report(range(start, len(lines)), problems, expected=None)


def _problems(lines: list[str], within: range) -> list[Problem]:
    problems = []
    for block, head in blocks(_HEAD, lines, within, _END):
        details = [line for line in text(lines, block[1:]) if not re.match(_ROUTINE, line)]
        named = re.search(_RULE, head["message"][-80:]) or re.match(_RULE, "".join(details[:1]))
        problem = Problem(
            block,
            head["message"],
            [place(head)],
            details,
            severity="finding",
            rule=head["code"] or head["rule"] or (named[1] if named else ""),
        )
        if head["severity"]:
            problem = problem._replace(
                severity="error" if head["severity"] == "error" else "warning"
            )
        problems.append(problem)
    return problems


FORMAT = Format("diagnostics", (":",), read, _ROUTINE, order=2)
