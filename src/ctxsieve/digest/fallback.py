"""The digest of whatever no format has read: lines in their order, with repeats folded.

It quotes and counts, and interprets nothing. Each row opens with its line's number, as from
`grep -n`. Lines are chosen best first: alarms, the end, rare lines and the largest folds each
start with a score, and pass a share of it on to their neighbours.
"""

import heapq
import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from ctxsieve.digest.cuts import shorten
from ctxsieve.digest.folding import Fold, fold
from ctxsieve.digest.libraries import in_library
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.page import WIDTH, Page
from ctxsieve.digest.patterns import Pattern
from ctxsieve.digest.severity import ERROR, FATAL, WARNING, states_exit
from ctxsieve.digest.wording import counted

PART = 9
"""The first number of the positions that it uses on a page, so that it comes last."""

_UP, _DOWN = -1, 1
_LEAST_SCORE = 0.1  # What scores less is padding, however much room is left.
_ESSENTIAL_SCORE = 0.8
_NEXT_ALARM = 0.96  # Each further alarm keeps this share of the score of the one before.
_NEXT_WARNING = 0.8
_NEXT_ROUTINE = 0.85
_BELOW, _ABOVE = 0.85, 0.75  # A neighbour keeps this share of the score.
_BEFORE_EXIT = 0.95
_PAST_KNOWN = 0.97  # Passing a line that is blank or already accounted for costs little.
_SMALLEST_FOLD = 4  # Fewer lines are shown one by one, unless they are equal.
_PAST_BLANK = 0.94
_PAST_REPEAT = 0.8
_QUOTES = 3  # So many lines of a fold may be quoted as the context of others.
_ROUTINE_LINES = 20  # A calm fold of this size is routine, and a smaller one is rare.
_CALM_BYTES = 800  # A failed run's remaining lines are shown if they all fit in this.
_CLOSING_BYTES = 90
_TIME = r"\d:\d\d?:\d\d?\b|\b1\d{9}\b|^\d{6} \d{6} "
_TIME_CHARACTERS = 120
_MEANINGFUL = r"[^\W_]"  # A line without a letter or a digit is treated as blank.
_MOST_MISSES = 10  # The page is full when so many lines have not fitted.


def is_timed(line: str) -> bool:
    """Whether a clock time or an epoch time stands near the start of the line."""
    return bool(re.search(_TIME, line[:_TIME_CHARACTERS]))


class _Candidate(NamedTuple):
    rank: float
    """The score, negated so that the best leaves the heap first."""
    number: int
    step: int = 0
    """The direction in which it passes its score on, or 0 for neither."""
    keeps: float = 0
    repeats: int | None = None
    """For context, the size of the fold that it explains. None shows the line's own fold."""


class Fallback:
    def __init__(self, lines: Lines, *, failed: bool, is_log: bool) -> None:
        self._lines, self._failed, self._is_log = lines, failed, is_log
        self._patterns: dict[int, Pattern] = {}

    @cached_property
    def folds(self) -> list[Fold]:
        found = []
        for each in fold(self._lines):
            if not re.search(_MEANINGFUL, self._lines.text(each.numbers[0])):
                continue
            is_small = 1 < len(each.numbers) < _SMALLEST_FOLD and not self._is_log
            if is_small and len(set(self._lines.pick(each.numbers))) > 1:
                found += [Fold([number], each.severity) for number in each.numbers]
            else:
                found.append(each)
        return sorted(found)

    def write(self, page: Page, *, essentials: bool, new: Collection[int] = ()) -> None:
        """`new` holds the lines that the last run did not print, which come before all others."""
        heap = [*self._alarms(), *self._ending(), *(_Candidate(-2, n, repeats=0) for n in new)]
        if not essentials and (self._is_log or not self._failed):
            heap += self._calm()
        heapq.heapify(heap)
        sheet = _Sheet(self, page)
        least = _ESSENTIAL_SCORE if essentials else _LEAST_SCORE
        with page.holding_back(_CLOSING_BYTES):
            while heap and -heap[0].rank >= least and sheet.misses < _MOST_MISSES:
                candidate = heapq.heappop(heap)
                share = sheet.add(candidate)
                number = candidate.number + candidate.step
                if share and candidate.step and 1 <= number <= self._lines.total:
                    follower = candidate._replace(rank=candidate.rank * share, number=number)
                    heapq.heappush(heap, follower)
            rest = [each.numbers[0] for each in self.folds if not sheet.covers(each)]
            if not essentials and sum(len(self._lines[n]) + 8 for n in rest[:100]) <= _CALM_BYTES:
                for number in rest:
                    sheet.add(_Candidate(0, number))
        sheet.close()

    def fold_of(self, number: int) -> Fold | None:
        return self._by_line.get(number)

    def is_other_record(self, candidate: _Candidate, of: Fold) -> bool:
        """In a log, the next record has to do with an alarm only if it recurs just as often."""
        if self._failed or not self._is_log or len(of.numbers) == candidate.repeats:
            return False
        return candidate.step == _DOWN and is_timed(self._lines.text(candidate.number))

    def pattern(self, of: Fold) -> Pattern:
        first = of.numbers[0]
        if first not in self._patterns:
            self._patterns[first] = Pattern(self._lines, of.numbers)
        return self._patterns[first]

    @cached_property
    def _by_line(self) -> dict[int, Fold]:
        found: dict[int, Fold] = {}
        for each in self.folds:
            found.update(dict.fromkeys(each.numbers, each))
        return found

    def _alarms(self) -> Iterator[_Candidate]:
        """A run's last errors say why it ended, and a log's largest say what is wrong."""
        errors = [each for each in self.folds if each.severity >= ERROR]
        warnings = [each for each in self.folds if each.severity == WARNING]
        if self._failed:
            errors.sort(key=lambda each: -each.numbers[-1])
        else:
            errors.sort(key=lambda each: (-each.severity, -len(each.numbers)))
        for place, each in enumerate(errors):
            score = max(0.9 * _NEXT_ALARM**place, 0.6 if each.severity == FATAL else 0.2)
            number, size = each.numbers[0], len(each.numbers)
            yield _Candidate(-score, number)
            if self._failed and states_exit(self._lines.text(number)):
                yield _Candidate(-score, each.numbers[-1], _UP, _BEFORE_EXIT, 1)
            yield _Candidate(-score, number, _DOWN, _BELOW, size)
            if not self._is_log or self._failed:
                yield _Candidate(-score, number, _UP, _ABOVE, size)
        warnings.sort(key=lambda each: -len(each.numbers))
        for place, each in enumerate(warnings):
            yield _Candidate(-0.6 * _NEXT_WARNING**place, each.numbers[0])

    def _ending(self) -> Iterator[_Candidate]:
        if self.folds:
            last = max(each.numbers[-1] for each in self.folds)
            yield _Candidate(-1, last, _UP, _BELOW if self._failed else 0.5, 1)

    def _calm(self) -> Iterator[_Candidate]:
        """The largest folds say what is normal, and a rare line often says what caused trouble."""
        routine = [each for each in self.folds if len(each.numbers) >= _ROUTINE_LINES]
        routine.sort(key=lambda each: -len(each.numbers))
        for place, each in enumerate(routine):
            if not each.severity:
                yield _Candidate(-max(0.7 * _NEXT_ROUTINE**place, 0.11), each.numbers[0])
        for each in routine[:_ROUTINE_LINES]:
            for place, number in enumerate(self.pattern(each).unusual):
                yield _Candidate(-0.5 * _NEXT_WARNING**place, number, repeats=0)
        rare = [each for each in self.folds if len(each.numbers) < _ROUTINE_LINES]
        alarms = [each for each in self.folds if each.severity]
        onset = 0
        if alarms and self._is_log:
            onset = max(alarms, key=lambda a: (a.severity >= ERROR, len(a.numbers))).numbers[0]
        rare.sort(key=lambda each: _distance(each, onset))
        for place, each in enumerate(rare):
            score = 0.15 + 0.6 * 0.97**place / len(each.numbers) ** 0.2
            yield _Candidate(-score, each.numbers[0])


def _distance(of: Fold, onset: int) -> int:
    """A line after the onset of the errors counts as further away than one before it."""
    number = of.numbers[0]
    return onset - number if number <= onset else 3 * (number - onset)


class _Sheet:
    """The rows that one call of `Fallback.write` has put on its page."""

    def __init__(self, fallback: Fallback, page: Page) -> None:
        self._fallback, self._page = fallback, page
        self._quoted: set[int] = set()
        self._folded: set[int] = set()
        self._quotes_of: Counter[int] = Counter()
        self._width = max(WIDTH, page.room // (2 * len(fallback.folds) + 1))
        self.misses = 0

    def covers(self, each: Fold) -> bool:
        first = each.numbers[0]
        return first in self._folded or self._quotes_of[first] == len(each.numbers)

    def add(self, candidate: _Candidate) -> float:
        """Returns the share of the candidate's score that its neighbour gets."""
        number, repeats = candidate.number, candidate.repeats
        each = self._fallback.fold_of(number)
        if each is None:
            return _PAST_BLANK
        size, first = len(each.numbers), each.numbers[0]
        if repeats and self._is_library_frame(number):
            return _PAST_KNOWN
        if repeats and self._fallback.is_other_record(candidate, each):
            return 0
        # Context is folded if it recurs as often as what it explains, or right where it stands.
        is_run = size > 1 and each.numbers[-1] - first < 2 * size
        if size > 1 and (repeats is None or (repeats == size and number == first)):
            fits = self._fold(each)
        elif repeats and size > 1 and (repeats == size or self._quotes_of[first] >= _QUOTES):
            return _PAST_KNOWN if is_run and self._fold(each) else _PAST_REPEAT
        else:
            fits = self._quote(number, first)
        self.misses += not fits
        if not fits:
            return 0
        return candidate.keeps * _PAST_REPEAT if size > 1 else candidate.keeps

    def close(self) -> None:
        """Counts the lines that are neither quoted nor in a fold that is shown."""
        hidden = [each for each in self._fallback.folds if not self.covers(each)]
        if not hidden:
            return

        def count(folds: list[Fold]) -> int:
            return sum(len(each.numbers) - self._quotes_of[each.numbers[0]] for each in folds)

        text = f"not shown: {counted(count(hidden), 'line')}"
        if alarms := [each for each in hidden if each.severity >= ERROR]:
            first = min(next(n for n in each.numbers if n not in self._quoted) for each in alarms)
            text += f", {count(alarms):,} with error words (the first is line {first})"
        self._page.put((PART + 1,), f"[{text}]")

    def _is_library_frame(self, number: int) -> bool:
        line = self._page.lines.text(number)[:WIDTH]
        return line.lstrip().startswith(("at ", "from ", "File ")) and in_library(line)

    def _fold(self, each: Fold) -> bool:
        first = each.numbers[0]
        if self.covers(each):
            return True
        pattern = shorten(self._fallback.pattern(each).text.rstrip(), self._width + WIDTH // 2)
        row = f"{first} (×{len(each.numbers):,}): {pattern}"
        fits = self._page.put((PART, first), row, [(first, first)])
        if fits:
            self._folded.add(first)
        return fits

    def _quote(self, number: int, first: int) -> bool:
        if number in self._quoted or number in self._folded:
            return True
        lines = self._page.lines
        if not self._page.was_shown(number):
            near = [*lines.between(number - 2, number - 1), *lines.between(number + 1, number + 2)]
            row = f"{number}: {shorten(lines[number].rstrip(), self._width, near)}"
            if not self._page.put((PART, number), row, [(number, number)]):
                return False
        self._quoted.add(number)
        self._quotes_of[first] += 1
        return True
