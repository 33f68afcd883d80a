"""Diagnostics that open with their place: gcc, clang, javac, mypy, tsc, pylint, flake8 and more.

Many of these tools print no tally, so a line counts only if it names a severity or a rule.
"""

import re
from collections.abc import Iterator

from ctxsieve.digest.format import Format, Problem, Report, Severity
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
# A report goes on with indented lines, quoted code and notes.
_END = (
    rf"{_TALLY}|(?!\s|$|In file included |\d+ .*[^\w.]|\d+ +\|"
    rf"|{FILE}(?::\d+)*: +note: )"
)
_SEVERITIES: dict[str, Severity] = {"error": "error", "warning": "warning"}
_WRAPPED_LINES = 6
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
    is_over, is_routine = re.compile(_END).match, re.compile(_ROUTINE).match
    for reach, head in blocks(_HEAD, lines, within):
        # With --pretty, mypy wraps a message over a few lines, the last of which ends in its rule.
        ends = find(r"(?! {4}|\S+: ).*\[[a-z-]+\]$", lines, reach[1:_WRAPPED_LINES])
        start = ends[0][0] + 1 if ends and not head["message"].endswith("]") else reach.start + 1
        stop = next((at for at in range(start, reach.stop) if is_over(lines[at])), reach.stop)
        message = " ".join(map(str.strip, [head["message"], *lines[reach.start + 1 : start]]))
        details = [x for x in text(lines, range(start, stop)) if not is_routine(x)]
        named = re.search(_RULE, message[-80:])
        rule = head["code"] or head["rule"] or (named[1] if named else "")
        severity = _SEVERITIES.get(head["severity"], "finding")
        block = range(reach.start, stop)
        problems.append(
            Problem(block, message, [place(head)], details, severity=severity, rule=rule)
        )
    return problems


FORMAT = Format("diagnostics", (":",), read, _ROUTINE, order=2)
