"""An output's own lines, marked by what a reply showed of each."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ctxsieve.store.runs import Sent

_WHOLE_LINES = 400  # of a longer output, only the surroundings of shown lines are on the page
_SURROUNDINGS = 3
_LINE_CHARACTERS = 400
_MARKER = re.compile(rb"^\[.*?\](?: |$)")  # our words, in front of the output's
_MIN_QUOTE_BYTES = 8  # a shorter text would be found in lines that it did not come from


class MarkedLine(NamedTuple):
    number: int
    text: str
    shown: Literal["whole", "part", "no"]
    more: int
    """The characters that the page cuts off."""


class Gap(NamedTuple):
    first: int
    last: int


def marked(output: bytes, sent: Sent) -> Iterator[MarkedLine | Gap]:
    lines = output.removesuffix(b"\n").split(b"\n")
    shown = {number for first, last in sent.lines for number in range(first, last + 1)}
    every = range(1, len(lines) + 1)
    placed = b"\n".join(lines[number - 1] for number in shown if number in every)
    shown.update(_lifted(output, sent.reply, placed))
    near = {n + step for n in shown for step in range(-_SURROUNDINGS, _SURROUNDINGS + 1)}
    previous = 0
    for number in every if len(lines) <= _WHOLE_LINES else sorted(near.intersection(every)):
        if number > previous + 1:
            yield Gap(previous + 1, number - 1)
        text = lines[number - 1].decode("utf-8", "replace")
        is_whole = text.strip() in sent.reply
        yield MarkedLine(
            number,
            text[:_LINE_CHARACTERS],
            "no" if number not in shown else "whole" if is_whole else "part",
            max(0, len(text) - _LINE_CHARACTERS),
        )
        previous = number
    if previous < len(lines):
        yield Gap(previous + 1, len(lines))


def _lifted(output: bytes, reply: str, placed: bytes) -> Iterator[int]:
    """The first line with each message that the reply gives once for many failures.

    Such a message has no one place, so the reply's own ranges, whose text is `placed`, lack it.
    """
    for row in reply.encode().split(b"\n"):
        text = _MARKER.sub(b"", row).strip()
        if len(text) >= _MIN_QUOTE_BYTES and text not in placed and (at := output.find(text)) >= 0:
            yield output.count(b"\n", 0, at) + 1
