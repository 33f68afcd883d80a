"""Groups a run's problems by cause: tests by the place where they fail, diagnostics by rule."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ctxsieve.digest.format import Place, Problem

_VALUES = r"'[^']*'|\"[^\"]*\"|`[^`]*`|‘[^’]*’|[-\w.]*\d[\w.]*"
_SEVERITIES = ("failure", "error", "finding", "warning")
_COMPARED_CHARACTERS = 200


class Cause(NamedTuple):
    """Problems that one mistake is likely to explain."""

    problems: Sequence[Problem]

    @property
    def message(self) -> str:
        return self.problems[0].message

    @property
    def places(self) -> Sequence[Place]:
        """The first problem's frames in the project, innermost first."""
        return self.problems[0].places

    @property
    def tests(self) -> list[str]:
        return [problem.test for problem in self.problems if problem.test]


def causes(problems: Sequence[Problem]) -> list[Cause]:
    """The gravest come first, then crashes in the code under test, then the largest."""
    by_key = defaultdict(list)
    for problem in problems:
        by_key[_key(problem)].append(problem)
    # Tests that each fail at an assertion of their own share a cause if they fail alike.
    groups: dict[object, list[Problem]] = defaultdict(list)
    for key, found in by_key.items():
        first = found[0]
        is_alone = len(found) == 1 and first.severity == "failure" and len(first.places) == 1
        groups[(first.places[0].file, _wording(first.message)) if is_alone else key] += found
    return sorted(map(Cause, groups.values()), key=_rank)


def _key(problem: Problem) -> tuple[object, ...]:
    if problem.severity == "failure" and problem.places:
        return problem.places[0].file, problem.places[0].line
    return problem.severity, problem.rule or _wording(problem.message), None


def _wording(message: str) -> str:
    return re.sub(_VALUES, "", message[:_COMPARED_CHARACTERS])


def _rank(cause: Cause) -> tuple[int, bool, int]:
    files = {place.file for place in cause.places}
    return _SEVERITIES.index(cause.problems[0].severity), len(files) < 2, -len(cause.problems)
