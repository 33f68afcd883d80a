"""GoogleTest."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ctxsieve.digest.format import Format, Problem, Report
from ctxsieve.digest.scanning import FILE, blocks, find, place, text, total

_TALLY = r"\[={10}\] (\d+) tests? from .* ran\."
_COUNT = r"\[  (?:PASSED |SKIPPED) \] \d+ tests?(?:\.|, listed below:)$| ?\d+ FAILED TESTS?$"
_FAILED = r"\[  FAILED  \] ([^\s,]++).* \(\d+ ms\)$"
_MARKER = r"\[[-= A-Z]{10}\]"
_ASSERTION = (
    rf"(?:(?P<place>(?P<file>{FILE})[:(](?P<line>\d+)\)?)|unknown file): (?:Failure$|error: )"
)
_ROUTINE = rf"(?!\[  SKIPPED ){_MARKER}|Running main\(\) from "


def read(lines: list[str]) -> Iterator[Report]:
    start = 0
    for ending, tally in blocks(_TALLY, lines, end=r"(?!\[  [A-Z ]+\]|$| ?\d+ FAILED TEST)"):
        problems = []
        markers = [start - 1, *(at for at, _ in find(_MARKER, lines, range(start, ending.start)))]
        for above, at in pairwise(markers):
            if failed := re.match(_FAILED, lines[at]):
                problems.append(_failure(lines, range(above + 1, at + 1), failed[1]))
        counts = [count.string for _, count in find(_COUNT, lines, ending)]
        passed, skipped = (
            total(rf"{x} +\] (\d+)", " ".join(counts)) for x in ("PASSED", "SKIPPED")
        )
        expected = int(tally[1]) - passed - skipped
        yield Report(range(start, ending.stop), problems, expected, [tally.string, *counts], passed)
        start = ending.stop


def _failure(lines: list[str], block: range, name: str) -> Problem:
    """The first assertion leads, and any later ones follow as its details."""
    for at, assertion in find(_ASSERTION, lines, block)[:1]:
        said = [assertion.string[assertion.end() :], *lines[at + 1 : block[-1]]]
        message, *details = [line for line in said if line.strip()] or [""]
        places = [place(assertion)] if assertion["place"] else []
        # With --gtest_brief no line says where a test starts, so what it printed is unknown.
        start = block.start if lines[block.start - 1].startswith("[ RUN ") else at
        printed = text(lines, range(start, at))
        return Problem(range(start, block.stop), message, places, details, "", name, printed)
    return Problem(block[-1:], "", test=name)


FORMAT = Format("GoogleTest", ("[==========] ",), read, _ROUTINE, order=1)
