"""An output's own lines, marked by what a reply showed of each."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from ctxsieve.store.runs import Sent

_WHOLE_LINES = 400  # of a longer output, only the surroundings of shown lines are on the page
_SURROUNDINGS = 3
_LINE_CHARACTERS = 400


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
    shown.update(sent.lifted)
    every = range(1, len(lines) + 1)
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
