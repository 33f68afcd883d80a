"""Groups a run's problems by cause: tests by the place where they fail, diagnostics by rule."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from ctxsieve.digest.folding import fold
from ctxsieve.digest.format import Place, Problem
from ctxsieve.digest.libraries import in_library
from ctxsieve.digest.lines import Lines
from ctxsieve_retrieval.roles import is_test

_QUOTED = r"'[^']*'|\"[^\"]*\"|`[^`]*`|‘[^’]*’"
_ASSERTION = r"(?i)\S*(?:assert|expect)"
_BARE = r"[\w.]*:?"  # Such a message is only the name of an exception.
_SEVERITIES = ("failure", "error", "finding", "warning")
_FEW = 8  # So few diagnostics are grouped only if they say the very same.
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
    """They are ordered by severity, the project's before a library's, crashes first, then size."""
    templates = _template_ids(problems)

    def key(problem: Problem) -> Hashable:
        if problem.severity == "failure" and problem.places:
            inner, *callers = problem.places
            # A helper that the tests share is where many different bugs come to light.
            if callers and is_assertion(problem) and is_test(inner.file):
                return callers[-1].file, templates[headline(problem)]
            return inner.text
        if problem.severity != "failure" and len(problems) <= _FEW:
            return problem.severity, problem.rule, problem.message, *problem.details
        return problem.severity, problem.rule or templates[headline(problem)]

    by_key = defaultdict(list)
    for problem in problems:
        by_key[key(problem)].append(problem)
    groups: dict[Hashable, list[Problem]] = defaultdict(list)
    for shared, found in by_key.items():
        # A test's own assertion, and a helper that fails in many ways, say less than the message.
        commonest = max(Counter(templates[headline(problem)] for problem in found).values())
        is_weak = len(found) == len(found[0].places) == 1 or 2 * commonest < len(found)
        for problem in found:
            if is_weak and problem.test and problem.places:
                groups["alike", problem.places[0].file, templates[headline(problem)]].append(
                    problem
                )
            else:
                groups[shared].append(problem)
    return sorted(map(Cause, groups.values()), key=_rank)


def headline(problem: Problem) -> str:
    """The message on one line, or the line below it if the message itself says nothing."""
    said = problem.message.strip()
    if " " not in said and re.fullmatch(_BARE, said):
        said = next(filter(None, map(str.strip, problem.details)), said)
    return said.replace("\n", " ")


def is_assertion(problem: Problem) -> bool:
    return bool(re.match(_ASSERTION, problem.message))


def _template_ids(problems: Sequence[Problem]) -> dict[str, int]:
    """Gives the same number to messages that differ only in their values or in what they quote."""
    messages = list(dict.fromkeys(map(headline, problems)))
    masked = [re.sub(_QUOTED, "0", f"> {each[:_COMPARED_CHARACTERS]}") for each in messages]
    folds = fold(Lines("\n".join(masked).encode("utf-8", "replace")))
    return {messages[number - 1]: at for at, each in enumerate(folds) for number in each.numbers}


def _rank(cause: Cause) -> tuple[int, bool, bool, int]:
    files = {place.file for place in cause.places}
    severity = _SEVERITIES.index(cause.problems[0].severity)
    return severity, any(map(in_library, files)), len(files) < 2, -len(cause.problems)
