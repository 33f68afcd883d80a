"""Quotes the stretches of a run that are likeliest to explain it, where no report does.

Several walks set out at once: up from where a step failed, up from the end, and both ways from
each error. Each has a pace, and the page takes whichever line is reached next.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from ctxsieve.digest.page import Page
from ctxsieve.digest.runs.events import Event
from ctxsieve.digest.runs.reading import Gravity, Role
from ctxsieve.digest.runs.transcript import Transcript

Step = tuple[float, int]
"""When a walk reaches a line, and the line's number."""

_WIDTH = 500  # bytes of a line
_REACH = 400  # lines from where a walk starts
_LINE_BYTES = 60  # a line of this length takes one beat
_ROUTINE = 20  # lines of one shape
_NEAR = 2  # a walk takes so many routine lines, which say how far the work had come
_STEP_LINES = 200  # an error further from where a step failed is likely of another step
_LAST_LINES = 3
_MISSES = 20  # lines that did not fit, after which the page counts as full
_RARE_SHARE = 0.1  # of the lines; if more occur just once, that says nothing about them
_RARE = 20

# Beats for each line. What made a step fail is mostly just above its end, so that walk is fastest.
_FROM_LATER_EXIT = 2  # more for each, as a later failure often follows from the first
_FROM_END_AFTER_EXIT = 10  # mostly cleaning up
_ABOVE_ERROR, _OWN_LINE, _BELOW_ERROR = 5, 0.5, 4
_PASSED_OVER = 0.5  # of a line, for a test that passed: what lies beyond is about other things
_NEXT_ERROR, _FIRST_RARE, _OTHER_STEP = 2, 10, 25  # beats before these set out


def quote_surroundings(
    page: Page, transcript: Transcript, exits: Sequence[int], errors: Sequence[Event]
) -> None:
    """Fills the page. The likeliest of the `errors` comes first."""
    from heapq import merge  # most runs explain themselves, and need not load it

    walks = [_walk(transcript, n, -1, 0, 1 + _FROM_LATER_EXIT * at) for at, n in enumerate(exits)]
    walks.append(
        _walk(transcript, transcript.total + 1, -1, 0, _FROM_END_AFTER_EXIT if exits else 1)
    )
    for rank, event in enumerate(errors):
        elsewhere = exits and not 0 <= exits[0] - event.last < _STEP_LINES
        start = _NEXT_ERROR * rank + _OTHER_STEP * bool(elsewhere)
        own = enumerate(range(event.first, event.last + 1))
        walks.append(iter([(start + _OWN_LINE * at, number) for at, number in own]))
        walks.append(_walk(transcript, event.first, -1, start, _ABOVE_ERROR))
        walks.append(_walk(transcript, event.last, 1, start, _BELOW_ERROR))
    if not exits:
        walks.append((_FIRST_RARE, number) for number in _rare_lines(transcript))
    quote_all(page, (number for _, number in merge(*walks)))


def quote_all(page: Page, numbers: Iterable[int]) -> None:
    misses = (number for number in numbers if not page.quote(number, width=_WIDTH))
    for _ in islice(misses, _MISSES):
        pass


def worded_before(transcript: Transcript, end: int, floor: int = 0) -> list[int]:
    """The last few lines between `floor` and `end` that say something, the last first."""
    silent = (Role.BLANK, Role.FILLER, Role.SOURCE, Role.PASS, Role.START)
    numbers = range(end - 1, max(end - _REACH, floor), -1)
    return list(islice((n for n in numbers if transcript[n].role not in silent), _LAST_LINES))


def _rare_lines(transcript: Transcript) -> list[int]:
    """In a routine text, the lines like no other, whatever their language."""
    rare = transcript.rare()
    return rare[-_RARE:] if len(rare) <= _RARE_SHARE * transcript.total else []


def _is_routine(transcript: Transcript, number: int) -> bool:
    """One of many that differ in numbers, or amid a list such as "Compiling a", "Compiling b"."""
    line, near = transcript[number], range(number - _NEAR, number + _NEAR + 1)
    if line.role is not Role.TEXT or line.gravity is Gravity.ERROR:
        return False
    verb = line.text.partition(" ")[0]
    works = verb.istitle() and verb.endswith("ing") and not (line.gravity or line.place)
    listed = works and all(transcript[at].text.startswith(verb) for at in near)
    return listed or transcript.repeats(number) >= _ROUTINE


def _walk(
    transcript: Transcript, start: int, step: int, time: float, pace: float
) -> Iterator[Step]:
    stop = min(max(start + step * _REACH, 0), transcript.total + 1)
    routine, taken = 0, start
    for number in range(start + step, stop, step):
        line = transcript[number]
        stray = line.role is Role.FILLER and abs(number - taken) > _NEAR and "^" not in line.text
        if line.role in (Role.PASS, Role.START):
            time += pace * _PASSED_OVER
        elif _is_routine(transcript, number) and (routine := routine + 1) > _NEAR:
            continue
        elif line.text and not stray:
            time, taken = time + pace * len(line.text) / _LINE_BYTES, number
            yield time, number
