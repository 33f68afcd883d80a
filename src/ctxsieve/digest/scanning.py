"""The steps that formats share: finding lines, cutting them into blocks, and reading frames.

Patterns are kept as strings and compiled on first use, because every hook imports every format.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from ctxsieve.digest.format import Place
from ctxsieve.digest.libraries import in_library

Found = tuple[int, re.Match[str]]
"""A line's index, and how it matched."""

FILE = r"(?:[A-Za-z]:)?[^\s:()'\"]{1,300}"
"""Matches a path without spaces."""

_FRAME = rf"(?:^|[\s(])(?:file://)?(?P<place>(?P<file>{FILE}\.\w+):(?P<line>\d+)(?::\d+)?)"
_PYTHON_FRAME = r'^[ |]*(?P<place>File "(?P<file>[^"]+)", line (?P<line>\d+))'


def find(pattern: str, lines: Sequence[str], within: range | None = None) -> list[Found]:
    """The lines whose start matches."""
    match = re.compile(pattern).match
    indexes = range(len(lines)) if within is None else within
    return [(at, found) for at in indexes if (found := match(lines[at]))]


def runs(tally: str, lines: Sequence[str]) -> Iterator[tuple[range, re.Match[str]]]:
    """Each tally, with the lines from the tally before it up to and including its own."""
    start = 0
    for at, found in find(tally, lines):
        yield range(start, at + 1), found
        start = at + 1


def blocks(
    title: str, lines: Sequence[str], within: range | None = None, end: str = ""
) -> Iterator[tuple[range, re.Match[str]]]:
    """Each title, with the lines from it up to the next title or a line that matches `end`."""
    within = range(len(lines)) if within is None else within
    titles = find(title, lines, within)
    ends = re.compile(end).match
    bounds = pairwise([*(at for at, _ in titles), within.stop])
    for (start, stop), (_, found) in zip(bounds, titles, strict=True):
        if end:
            stop = next((at for at in range(start + 1, stop) if ends(lines[at])), stop)
        yield range(start, stop), found


def text(lines: Sequence[str], within: range) -> list[str]:
    """The lines of a range that are not blank."""
    return [line for line in lines[within.start : within.stop] if line.strip()]


def until(pattern: str, lines: Sequence[str]) -> Sequence[str]:
    """The lines before the first whose start matches."""
    match = re.compile(pattern).match
    return lines[: next((at for at, line in enumerate(lines) if match(line)), len(lines))]


def total(pattern: str, tally: str) -> int:
    """The sum of the numbers that a pattern such as `(\\d+) failed` finds, which may be none."""
    return sum(map(int, re.findall(pattern, tally)))


def place(found: re.Match[str]) -> Place:
    """Reads the groups `place`, `file` and `line`."""
    return Place(found["file"], int(found["line"]), found["place"])


def frames(lines: Iterable[str], pattern: str = _FRAME) -> list[Place]:
    """The places outside libraries, in the order of the lines. The default is `file.ext:line`."""
    search = re.compile(pattern).search
    return [place(found) for line in lines if (found := search(line)) and not in_library(line)]


def python_traceback(lines: Sequence[str]) -> tuple[list[str], list[Place], str]:
    """The message, the places and the line of code. Of chained exceptions, the last leads."""
    found = find(_PYTHON_FRAME, lines)
    if not found:
        return list(lines), [], ""
    starts = [at for at, line in enumerate(lines) if line.startswith("Traceback (")] or [0]

    def message_after(start: int) -> list[str]:
        rest = lines[start + 1 :]
        rest = rest[len(until(r"\S", rest)) :]
        return list(until("During handling of|The above exception", rest))

    causes = [line for start in starts[:-1] for line in message_after(start)[:1]]
    own = [(at, frame) for at, frame in found if at >= starts[-1] and not in_library(frame["file"])]
    below = lines[own[-1][0] + 1 :][:1] if own else []
    source = "".join(line for line in below if line.startswith("    "))
    return message_after(starts[-1]) + causes, [place(frame) for _, frame in own[::-1]], source
