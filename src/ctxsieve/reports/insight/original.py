"""An output's own lines, marked by whether a digest quotes them."""

from collections.abc import Iterator
from typing import NamedTuple

from ctxsieve.store.reading import Stored
from ctxsieve.store.runs import Sent

_WHOLE_BYTES = 50_000  # Of a longer output, the page has the ends and what is around each quote.
_END_LINES = 40
_SURROUNDING_LINES = 3
_LINE_BYTES = 1000


class Line(NamedTuple):
    number: int
    text: str
    is_quoted: bool
    skipped: int
    """The number of lines before this one that the page leaves out."""


def marked(output: Stored, sent: Sent | None) -> Iterator[Line]:
    quoted = {n for first, last in sent.lines for n in range(first, last + 1)} if sent else set()
    is_whole, every = output.size <= _WHOLE_BYTES, range(1, output.lines + 1)
    steps = range(-_SURROUNDING_LINES, _SURROUNDING_LINES + 1)
    near = {number + step for number in quoted for step in steps}
    wanted = every if is_whole else {*every[:_END_LINES], *near, *every[-_END_LINES:]}
    previous = 0
    for start, block in output.held.blocks():
        for number, line in enumerate(block.removesuffix(b"\n").split(b"\n"), start):
            if number in wanted:
                if len(line) > _LINE_BYTES and not is_whole:
                    line = line[:_LINE_BYTES] + " ⋯".encode()
                text = line.decode("utf-8", "ignore")
                yield Line(number, text, number in quoted, number - previous - 1)
                previous = number
