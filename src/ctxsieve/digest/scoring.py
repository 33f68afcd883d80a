"""Scores the lines that the fallback might show, from 1 for the most needed down to 0.

A candidate may pass a share of its score on to the next line up or down, and that line to the
next. This is how an error brings its context, and how the context ends. The numbers were chosen
on the dev splits of `ctxsieve-eval digest`.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from ctxsieve.digest.folded import FoldedText
from ctxsieve.digest.folding import Fold
from ctxsieve.digest.lines import Span
from ctxsieve.digest.severity import ERROR, FATAL, WARNING

UP, DOWN = -1, 1
LEAST_SCORE = 0.12
"""What scores less is padding, however much room is left."""
STEP_STARTS = ("$ ", "##[group]")
"""A CI service opens each step with one of these."""

# Each pair has the score of the best line of a sort, and the factor for each further line.
_EXITS, _ERRORS, _WARNINGS = (1, 0.4), (0.9, 0.99), (0.7, 0.8)
_WANTED, _ROUTINE, _RARE = (1, 0.99), (0.7, 0.85), (0.6, 0.98)
_LEAST_FATAL, _LEAST_ERROR, _FINDING = 0.6, 0.2, 0.22
# These factors lower a warning, and an error that follows another or the one failed step.
_MERE_WARNING, _SECONDARY = 0.4, 0.5
# A neighbour keeps this share of the score.
_BELOW, _ABOVE, _ABOVE_EXIT, _ABOVE_FAILED_END, _ABOVE_END = 0.87, 0.75, 0.96, 0.85, 0.4

ROUTINE_LINES, _ROUTINE_SHARE = 20, 0.002  # A fold that falls short of either is rare.
_STARTUP_SHARE = 0.25  # A service has shown its usual lines within this share of its log.
_SEARCHED_FOLDS = 20  # So many of the largest are searched for lines that stand out.
_MOST_RARE = 2000  # No page has room for more.
_FEW_ERRORS = 3
_SENTENCE = r"\b[^\W\d]+ [^\W\d]+ [^\W\d]+\b"


class Show(IntEnum):
    FOLD = 0
    """The line's whole fold is shown, as a pattern."""
    LINE = 1
    """The line is quoted."""
    CONTEXT = 2
    """The line is quoted or folded, depending on how often it recurs."""


class Candidate(NamedTuple):
    score: float
    number: int
    show: Show = Show.FOLD
    step: int = 0
    """It passes its score on in this direction, which is `UP`, `DOWN` or 0 for neither."""
    decay: float = 0
    """The next line in that direction gets this share of the score."""
    alarm_size: int = 1
    """A line of context belongs to an error that occurs so many times."""


def candidates(
    text: FoldedText, wanted: Iterable[Span], *, essentials: bool
) -> Iterator[Candidate]:
    for first, last in wanted:
        for place, number in enumerate(range(first, last + 1)):
            yield Candidate(_score(_WANTED, place), number, Show.LINE)
    if not text.folds:
        return
    errors = [each for each in text.folds if each.severity >= ERROR]
    exits = text.exits
    for place, number in enumerate(exits):
        yield Candidate(_score(_EXITS, place), number, Show.LINE, UP, _ABOVE_EXIT)
    # A CI service goes on after the step that failed, so then the output's own end says little.
    decay = _ABOVE_FAILED_END if text.failed and not exits else _ABOVE_END
    yield Candidate(1, max(each.last for each in text.folds), Show.CONTEXT, UP, decay)
    yield from _alarms(text, errors)
    if essentials:
        return
    if text.is_log or not text.failed:
        yield from _routine_and_rare(text, errors)
    elif not exits and (text.is_repetitive or len(errors) < _FEW_ERRORS):
        yield from _calm_findings(text)


def _score(sort: tuple[float, float], place: int) -> float:
    best, share = sort
    return best * share**place


def _alarms(text: FoldedText, errors: list[Fold]) -> Iterator[Candidate]:
    """A run's last errors say why it ended, and a log's largest say what is wrong."""

    def weight(each: Fold) -> float:
        """In a failed run, early alarms count for less, since the run got past them."""
        if not text.failed:
            return 1
        late = (1 + each.last / text.lines.total) / 2
        if each.severity == WARNING:
            return late * _MERE_WARNING
        above = [text.fold_of(each.first - 1), text.fold_of(each.last - 1)]
        is_cleanup = 0 < len(text.exits) <= 2 and each.first > text.exits[0]
        is_secondary = is_cleanup or all(other and other.severity >= ERROR for other in above)
        return late * _SECONDARY if is_secondary else late

    if text.failed:
        errors = sorted(errors, key=lambda each: -each.last)
    else:
        errors = sorted(errors, key=lambda each: (-each.severity, -each.size))
    for place, each in enumerate(errors):
        least = _LEAST_FATAL if each.severity == FATAL else _LEAST_ERROR
        score = max(_score(_ERRORS, place), least) * weight(each)
        yield Candidate(score, each.first, Show.CONTEXT, DOWN, _BELOW, each.size)
        if text.failed or not text.is_log:
            yield Candidate(score, each.first, Show.CONTEXT, UP, _ABOVE, each.size)
        # Of errors that differ, the last is the likeliest to have ended the run.
        if text.failed and not each.is_run and text.lines[each.last] != text.lines[each.first]:
            yield Candidate(score * _ABOVE, each.last, Show.LINE)
    warnings = [each for each in text.folds if each.severity == WARNING]
    for place, each in enumerate(sorted(warnings, key=lambda each: -each.size)):
        is_frequent = text.is_log and each.size >= ROUTINE_LINES
        score = _score(_ERRORS if is_frequent else _WARNINGS, place)
        yield Candidate(score * weight(each), each.first)


def _calm_findings(text: FoldedText) -> Iterator[Candidate]:
    """A tool may report what it found without a word of alarm: in sentences, or only once."""
    for each in text.folds:
        score = _FINDING * (1 + each.last / text.lines.total) / 2
        is_sentence = re.search(_SENTENCE, text.start(each.first))
        if is_sentence or each.size == 1:
            for step in UP, DOWN:
                yield Candidate(score, each.first, Show.CONTEXT, step, _ABOVE, each.size)


def _routine_and_rare(text: FoldedText, errors: list[Fold]) -> Iterator[Candidate]:
    """The largest folds say what is normal, and a rare line often says what caused trouble.

    Rare lines near an onset come first. An onset is the first line of a sort of error in a log,
    or of a flood of like lines that begins late, since trouble need not use words of alarm.
    """
    least = max(ROUTINE_LINES, text.lines.total * _ROUTINE_SHARE)
    routine = sorted((each for each in text.folds if each.size >= least), key=lambda f: -f.size)
    floods = [each for each in routine if each.first > text.lines.total * _STARTUP_SHARE]
    onsets = sorted({each.first for each in [*errors, *floods] if text.is_log})

    def distance(number: int) -> int:
        """Counts the lines to the nearest onset. A line after it counts as three before it."""
        at = bisect_left(onsets, number)
        ahead = [onset - number for onset in onsets[at : at + 1]]
        behind = [3 * (number - onset) for onset in onsets[max(at - 1, 0) : at]]
        return min(ahead + behind, default=number)

    for place, each in enumerate(routine):
        yield Candidate(max(_score(_ROUTINE, place), LEAST_SCORE), each.first)
    rare = [(each.first, Show.FOLD) for each in text.folds if each.size < least]
    for each in routine[:_SEARCHED_FOLDS]:
        rare += ((number, Show.LINE) for number in text.pattern(each).unusual)
    rare.sort(key=lambda each: distance(each[0]))
    for place, (number, show) in enumerate(rare[:_MOST_RARE]):
        yield Candidate(LEAST_SCORE + _score(_RARE, place), number, show)
