"""Finds the titles of failures in a style that we do not know, by how often they occur."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from ctxsieve.digest.runs.events import is_value
from ctxsieve.digest.runs.patterns import pattern
from ctxsieve.digest.runs.reading import EXCEPTION, Line, Role
from ctxsieve.digest.runs.tallies import Tallies
from ctxsieve.digest.runs.titles import Title, plain_name
from ctxsieve.digest.runs.transcript import Transcript

_MOST_LINES = 30_000  # each is read
_MOST_STYLES = 6
_REPORT_LINES = 100
_LEAST = 5  # failures; any text has some look that just two or three lines share
_CHARACTERS = 3
_VALUE_LABEL = len("expected:")
_INTERCHANGEABLE = pattern(r"(?ai)\d+|error|fail(?:ure|ed)?")


def learned_titles(transcript: Transcript, tallies: Tallies) -> Iterator[dict[int, Title]]:
    """Each set of lines that look alike, mostly differ, and are as many as the failures."""
    if tallies.failures < _LEAST or not tallies.sums["failed"] or transcript.total > _MOST_LINES:
        return
    alike: dict[Hashable, list[int]] = defaultdict(list)
    above = transcript[0]
    for number in range(1, transcript.total + 1):
        line = transcript[number]
        if _could_be_title(line):
            for look in _looks(above, line, transcript[number + 1]):
                alike[line.indent, look].append(number)
        above = line if line.text else above
    sets = {tuple(each) for each in alike.values() if len(each) == tallies.failures}
    for numbers in sorted(sets)[:_MOST_STYLES]:
        names = {number: plain_name(transcript[number].text) for number in numbers}
        end = min((n for n in tallies.lines if n > numbers[-1]), default=transcript.total)
        # Reports run up to the tally, or to a list of their names; chance strikes anywhere.
        closes = end - numbers[-1] <= _REPORT_LINES + 2 * len(numbers) + tallies.passed
        worded = all(any(map(str.isalpha, name)) for name in names.values())
        if closes and worded and 2 * len(set(names.values())) > len(names):
            yield {number: Title("learned", name) for number, name in names.items()}


def _could_be_title(line: Line) -> bool:
    if line.role is Role.FRAME:  # "adds => ./cart.ts:3:6"
        return bool(line.place and line.place.start and not line.indent)
    message = (
        EXCEPTION.match(line.text)
        or is_value(line.text[:_VALUE_LABEL])
        or (line.place and not line.place.start)
    )
    return line.role is Role.TITLE or (line.role is Role.TEXT and not message)


def _looks(above: Line, line: Line, below: Line) -> Iterator[Hashable]:
    """How a line opens and closes, the rule above it, and how the next one opens."""
    yield "opens", _opening(line)
    yield "closes", line.text[-_CHARACTERS:]
    if above.role is Role.FILLER:
        yield "under", _opening(above), below.role is Role.FILLER
    if below.text:
        yield "over", _opening(below)


def _opening(line: Line) -> str:
    return _INTERCHANGEABLE.sub("#", line.text)[:_CHARACTERS]
