"""Counts the lines that keep coming up, where a run's reports could not be told apart.

Many failures with few causes repeat themselves, in whatever style they are written.
"""

from collections.abc import Iterator

from ctxsieve.digest.page import WIDTH, Page
from ctxsieve.digest.runs.layout import Part
from ctxsieve.digest.runs.lists import cut
from ctxsieve.digest.runs.reading import Line, Role
from ctxsieve.digest.runs.transcript import Transcript

_LEAST = 3  # times
_MOST = 10  # lines shown
_MOST_WEIGHED = 300


def count_recurring(page: Page, transcript: Transcript, said: str) -> None:
    """Leaves out the lines that have been `said` with a count already."""
    lines = [each for each in _recurring(transcript) if each[2].text not in said]
    lines.sort(key=lambda each: (-each[2].gravity, not each[2].place, -each[1]))
    for first, count, line in lines[:_MOST]:
        entry = f"[{count:,} times, numbers aside; first: line {first}] "
        page.put(
            (Part.RECURRING, first),
            entry + cut(line.text, WIDTH),
            [(first, first)],
        )


def _recurring(transcript: Transcript) -> Iterator[tuple[int, int, Line]]:
    for first, count in transcript.commonest(_MOST_WEIGHED):
        line = transcript[first]
        in_source = line.place and not (line.place.library or line.place.in_tests)
        worded = (
            line.role is Role.TEXT and " " in line.text and not (line.place and line.place.library)
        )
        if count >= _LEAST and (worded or (line.role is Role.FRAME and in_source)):
            yield first, count, line
