"""The digest of whatever no format has read: lines in their order, with repeats folded.

It quotes and counts, and interprets nothing. Each row opens with its line's number, as from
`grep -n`. Lines are chosen best first: alarms, the end, rare lines and the largest folds each
start with a score, and pass a share of it on to their neighbours.
"""

import heapq
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from ctxsieve.digest.cuts import shorten
from ctxsieve.digest.folding import Fold, fold, words
from ctxsieve.digest.libraries import in_library
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.page import WIDTH, Page
from ctxsieve.digest.patterns import Pattern
from ctxsieve.digest.severity import ERROR, FATAL, WARNING
from ctxsieve.digest.wording import counted

PART = 9
"""The first number of the positions that it uses on a page, so that it comes last."""

_UP, _DOWN = -1, 1
_LEAST_SCORE = 0.12  # What scores less is padding, however much room is left.
_ESSENTIAL_SCORE = 0.8
_EARLIER_STEP = 0.2

# Each further candidate of a sort keeps this share of the score of the one before.
_NEXT_EXIT, _NEXT_ERROR, _NEXT_WARNING = 0.9, 0.98, 0.8
_NEXT_ROUTINE, _NEXT_RARE = 0.85, 0.98
# A neighbour keeps this share of the score.
_BELOW, _ABOVE, _ABOVE_END, _ABOVE_EXIT = 0.87, 0.75, 0.85, 0.96
# So does a line that is reached past one of these.
_PAST_RUN, _PAST_NOISE, _PAST_REPEAT = 0.97, 0.95, 0.65

_SMALL_FOLD = 8  # Up to so many lines are folded only if they differ in one word.
_LINES_PER_FOLD = 3  # With more on average, a text is repetitive.
_QUOTES = 3  # So many lines of a fold may be quoted as the context of others.
_ROUTINE_LINES, _ROUTINE_SHARE = 20, 0.002  # A fold that reaches both is routine, and not rare.
_SEARCHED_FOLDS = 20  # So many of the largest are searched for lines that stand out.
_REST_BYTES = 800  # The lines that nothing has chosen are shown if they all fit in this.
_CLOSING_BYTES = 90
_MOST_MISSES = 10  # The page is full when so many lines have not fitted.
_TIME = r"\d:\d\d?:\d\d?\b|\b1\d{9}\b|^\d{6} \d{6} "
_TIME_CHARACTERS = 120
_MEANINGFUL = r"[^\W_]"  # A line without a letter or a digit is treated as blank.
_SENTENCE = r"\b[^\W\d]+ [^\W\d]+ [^\W\d]+\b"
_STEP_END = (
    r"(?i)exited with (?:code )?[1-9]|(?:command|process|job|step|script) .*exit code:? [1-9]"
)
_STEP_STARTS = ("$ ", "##[group]")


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
    """For context, the size of the fold that it explains. 0 quotes the line, and None folds it."""


class Fallback:
    def __init__(self, lines: Lines, *, failed: bool, is_log: bool) -> None:
        self.lines, self._failed, self._is_log = lines, failed, is_log
        self._patterns: dict[int, Pattern] = {}

    @cached_property
    def folds(self) -> list[Fold]:
        found = []
        for each in fold(self.lines):
            if not re.search(_MEANINGFUL, self.lines.text(each.numbers[0])):
                continue
            if self._is_worth_folding(each):
                found.append(each)
            else:
                found += [Fold([number], each.severity) for number in each.numbers]
        return sorted(found)

    def _is_worth_folding(self, each: Fold) -> bool:
        """A pattern loses which values go together, and for a few lines it saves little."""
        if self._is_log or not 1 < len(each.numbers) <= _SMALL_FOLD:
            return True
        columns = zip(*map(words, self.lines.pick(each.numbers)), strict=True)
        varying = sum(len(set(column)) > 1 for column in columns)
        return varying == 0 or (varying == 1 and len(each.numbers) > _QUOTES)

    @property
    def is_repetitive(self) -> bool:
        filled = sum(len(each.numbers) for each in self.folds)
        return len(self.folds) * _LINES_PER_FOLD < filled

    def write(self, page: Page, *, essentials: bool, new: Collection[int] = ()) -> None:
        """`new` holds the lines that the last run did not print, which come before all others."""
        heap = [*self._alarms(), *self._ending(), *(_Candidate(-2, n, repeats=0) for n in new)]
        if not essentials and (self._is_log or not self._failed):
            heap += self._calm()
        elif not essentials and self.is_repetitive and not self._exits:
            heap += self._findings()
        heapq.heapify(heap)
        sheet = _Sheet(self, page)
        least = _ESSENTIAL_SCORE if essentials else _LEAST_SCORE
        with page.holding_back(_CLOSING_BYTES):
            while heap and -heap[0].rank >= least and sheet.misses < _MOST_MISSES:
                candidate = heapq.heappop(heap)
                share = sheet.add(candidate)
                number = candidate.number + candidate.step
                if share and candidate.step and 1 <= number <= self.lines.total:
                    follower = candidate._replace(rank=candidate.rank * share, number=number)
                    heapq.heappush(heap, follower)
            rest = [each.numbers[0] for each in self.folds if not sheet.covers(each)]
            if (
                not essentials
                and sum(len(line) + 8 for line in self.lines.pick(rest)) <= _REST_BYTES
            ):
                for number in rest:
                    sheet.add(_Candidate(0, number))
        sheet.close()

    def fold_of(self, number: int) -> Fold | None:
        return self._by_line[number]

    def is_other_record(self, candidate: _Candidate, of: Fold) -> bool:
        """In a log, the next record has to do with an alarm only if it recurs just as often."""
        if self._failed or not self._is_log or len(of.numbers) == candidate.repeats:
            return False
        return candidate.step == _DOWN and is_timed(self.lines.text(candidate.number))

    def pattern(self, of: Fold) -> Pattern:
        first = of.numbers[0]
        if first not in self._patterns:
            self._patterns[first] = Pattern(self.lines, of.numbers)
        return self._patterns[first]

    @cached_property
    def _by_line(self) -> list[Fold | None]:
        found: list[Fold | None] = [None] * (self.lines.total + 1)
        for each in self.folds:
            for number in each.numbers:
                found[number] = each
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
            score = max(0.9 * _NEXT_ERROR**place, 0.6 if each.severity == FATAL else 0.2)
            score *= self._lateness(each)
            number, size = each.numbers[0], len(each.numbers)
            yield _Candidate(-score, number, _DOWN, _BELOW, size)
            if size == 1 and (heading := self._heading_of(number)):
                yield _Candidate(-score * _ABOVE, heading, repeats=0)
            if self._failed or not self._is_log:
                yield _Candidate(-score, number, _UP, _ABOVE, size)
        warnings.sort(key=lambda each: -len(each.numbers))
        for place, each in enumerate(warnings):
            score = (0.4 if self._failed else 0.7) * _NEXT_WARNING**place * self._lateness(each)
            yield _Candidate(-score, each.numbers[0])

    def _lateness(self, each: Fold) -> float:
        """A failed run got past its early alarms, and in a CI log past whole steps of them."""
        if not self._failed:
            return 1
        last = each.numbers[-1]
        if self._exits and last < self._step_start:
            return _EARLIER_STEP
        return 0.5 + 0.5 * last / self.lines.total

    @cached_property
    def _step_start(self) -> int:
        above = range(min(self._exits), 0, -1)
        return next((n for n in above if self.lines.text(n).startswith(_STEP_STARTS)), 0)

    def _heading_of(self, number: int) -> int | None:
        """The nearest line above an indented one that is not indented, such as a file's name."""
        if not self.lines[number][:1].isspace():
            return None
        above = range(number - 1, max(number - _ROUTINE_LINES, 0), -1)
        return next((n for n in above if self.lines[n][:1].strip() and self.fold_of(n)), None)

    @cached_property
    def _exits(self) -> list[int]:
        """The lines with which a CI service or a task runner says that a step has failed."""
        errors = (each.numbers[-1] for each in self.folds if each.severity >= ERROR)
        return [
            n for n in errors if self._failed and re.search(_STEP_END, self.lines.text(n)[-WIDTH:])
        ]

    def _ending(self) -> Iterator[_Candidate]:
        """The end of each failed step. Without one, it is the output's own end that matters."""
        for place, number in enumerate(self._exits):
            yield _Candidate(-(_NEXT_EXIT**place), number, _UP, _ABOVE_EXIT, 0)
        if self.folds:
            last = max(each.numbers[-1] for each in self.folds)
            keeps = _ABOVE_END if self._failed and not self._exits else 0.4
            yield _Candidate(-1, last, _UP, keeps, 1)

    def _findings(self) -> Iterator[_Candidate]:
        """A tool may report what it found without a word of alarm: in sentences, or only once."""
        for each in self.folds:
            number, size = each.numbers[0], len(each.numbers)
            if re.search(_SENTENCE, self.lines.text(number)[:WIDTH]):
                yield _Candidate(-0.2, number)
                yield _Candidate(-0.17, number, _UP, _ABOVE, size)
            elif size == 1:
                yield _Candidate(-0.17, number, _UP, _ABOVE, size)

    def _calm(self) -> Iterator[_Candidate]:
        """The largest folds say what is normal, and a rare line often says what caused trouble."""
        least = max(_ROUTINE_LINES, self.lines.total * _ROUTINE_SHARE)
        routine = [each for each in self.folds if len(each.numbers) >= least]
        routine.sort(key=lambda each: -len(each.numbers))
        for place, each in enumerate(routine):
            yield _Candidate(-max(0.7 * _NEXT_ROUTINE**place, _LEAST_SCORE), each.numbers[0])
        onsets = [each.numbers[0] for each in self.folds if each.severity >= ERROR and self._is_log]
        started = routine[0].numbers[0] if routine and self._is_log else 0

        def distance(candidate: _Candidate) -> int:
            """To the nearest first error, where a line after it counts as further off."""
            number = candidate.number
            at = bisect_left(onsets, number)
            ahead = [onset - number for onset in onsets[at : at + 1]]
            behind = [3 * (number - onset) for onset in onsets[max(at - 1, 0) : at]]
            return min(ahead + behind, default=number)

        rare = [_Candidate(0, each.numbers[0]) for each in self.folds if len(each.numbers) < least]
        for each in routine[:_SEARCHED_FOLDS]:
            rare += (_Candidate(0, number, repeats=0) for number in self.pattern(each).unusual)
        # What comes before the routine is start-up, and ranks last.
        yield from (each._replace(rank=-_LEAST_SCORE) for each in rare if each.number < started)
        later = sorted((each for each in rare if each.number >= started), key=distance)
        for place, candidate in enumerate(later):
            yield candidate._replace(rank=-_LEAST_SCORE - 0.6 * _NEXT_RARE**place)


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
        line = self._fallback.lines.text(number)[:WIDTH]
        if each is None:
            if repeats == 0 and line.strip():
                self._quote(number, 0)
            return _PAST_NOISE
        if repeats and self._fallback.is_other_record(candidate, each):
            return 0
        if repeats and line.lstrip().startswith(("at ", "from ", "File ")) and in_library(line):
            return _PAST_NOISE
        size, first = len(each.numbers), each.numbers[0]
        is_run = each.numbers[-1] - first < 2 * size  # Its lines stand together, right here.
        if size == 1 or (repeats == 0 and (size < _ROUTINE_LINES or not candidate.step)):
            fits = self._quote(number, first)
        elif repeats is None:
            fits = self._fold(each)
        elif is_run and (repeats != 1 or number not in (first, each.numbers[-1])):
            return _PAST_RUN if self._fold(each) else 0
        elif repeats > 1 and size < 2 * repeats:
            # Context that recurs about as often as what it explains is folded like it.
            fits = self._fold(each)
        elif repeats == 0 and self._quotes_of[first] >= _QUOTES:
            return _PAST_NOISE
        else:
            fits = self._quote(number, first)
        self.misses += not fits
        if not fits or (candidate.step == _UP and line.startswith(_STEP_STARTS)):
            return 0
        is_repeat = repeats and size > 1 and (size != repeats or number != first)
        return candidate.keeps * _PAST_REPEAT if is_repeat else candidate.keeps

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

    def _fold(self, each: Fold) -> bool:
        first = each.numbers[0]
        if self.covers(each):
            return True
        pattern = self._fallback.pattern(each).shortened(self._width + WIDTH // 2)
        row = f"{first} (×{len(each.numbers):,}): {pattern}"
        fits = self._page.put((PART, first), row, [(first, first)])
        if fits:
            self._folded.add(first)
        return fits

    def _quote(self, number: int, first: int) -> bool:
        if number in self._quoted or number in self._folded:
            return True
        lines = self._fallback.lines
        if not self._page.was_shown(number):
            near = [*lines.between(number - 2, number - 1), *lines.between(number + 1, number + 2)]
            row = f"{number}: {shorten(lines[number].rstrip(), self._width, near)}"
            if not self._page.put((PART, number), row, [(number, number)]):
                return False
        self._quoted.add(number)
        self._quotes_of[first] += 1
        return True
