"""The steps that formats share: finding lines, cutting them into blocks, and reading frames.

Patterns are kept as strings and compiled on first use, because every hook imports every format.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

from ctxsieve.digest.format import Place, Problem
from ctxsieve.digest.libraries import in_library

Found = tuple[int, re.Match[str]]
"""A line's index, and how it matched."""

FILE = r"(?:[A-Za-z]:)?[^\s:()'\"]{1,300}"
"""Matches a path without spaces."""

_FRAME = rf"(?:^|[\s(])(?:file://)?(?P<place>(?P<file>{FILE}\.\w+):(?P<line>\d+)(?::\d+)?)"
_PYTHON_FRAME = r'^[ |]*(?P<place>File "(?P<file>[^"]+)", line (?P<line>\d+))'
_STACK = r"\s*(?:at|❯) "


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
    """The message, the places and the line of code of a traceback that is not indented.

    Of chained exceptions, the last leads.
    """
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


def javascript_failure(block: range, test: str, body: Sequence[str]) -> Problem:
    """Reads a message that is followed by quoted code, a stack, or both."""
    message = until(rf"{_STACK}|\s*>? *\d+ ?\|", body)
    places = frames(line for line in body if re.match(_STACK, line))
    quoted = find(rf"\s*>? *{places[0].line} ?\|", body) if places else []
    source = quoted[0][1].string if quoted else ""
    return Problem(block, "".join(message[:1]).strip(), places, message[1:], source, test)


def headings(result: str, lines: Sequence[str], within: range) -> Iterator[int]:
    """The names of suites in an indented list of results: each stands above a deeper result."""
    is_result, depth = re.compile(result).match, 0
    for at in reversed(within):
        indent = len(lines[at]) - len(lines[at].lstrip())
        if is_result(lines[at]):
            depth = indent
        elif indent and indent == depth - 2:
            depth = indent
            yield at


def json_values(opening: str, lines: Sequence[str]) -> Iterator[tuple[range, Any]]:
    """Each complete JSON value that starts a line and whose first lines match `opening`."""
    stop = 0
    for at, _ in find(r"[\[{]", lines):
        if at >= stop and re.match(opening, "".join(x[:200].strip() for x in lines[at : at + 3])):
            is_one_line = lines[at].rstrip()[-1] in "]}"
            stop = at + 1 if is_one_line else at + len(until(r"[\]}]", lines[at:])) + 1
            with suppress(ValueError):
                yield range(at, stop), json.loads("\n".join(lines[at:stop]))
