"""The digest of whatever no format has read: lines in their order, with repeats folded.

It quotes and counts, and interprets nothing. Each row opens with its line's number, as from
`grep -n`, and a last row counts the lines that no row accounts for.
"""

import heapq
from collections import Counter
from collections.abc import Iterable

from ctxsieve.digest.cuts import shorten
from ctxsieve.digest.folded import FoldedText, is_timed
from ctxsieve.digest.folding import Fold
from ctxsieve.digest.lines import Span
from ctxsieve.digest.page import WIDTH, Page
from ctxsieve.digest.scoring import (
    LEAST_SCORE,
    ROUTINE_LINES,
    STEP_STARTS,
    UP,
    Candidate,
    Show,
    candidates,
)
from ctxsieve.digest.severity import ERROR
from ctxsieve.digest.wording import counted

_PART = 9  # Its positions on the page start with this, so that it comes last.
_ESSENTIAL_SCORE = 0.8
# The next line keeps this share of the score, past a run of like lines, noise, or a repeat.
_PAST_RUN, _PAST_NOISE, _PAST_REPEAT = 0.97, 0.99, 0.65
_PAST_ROUTINE, _IN_MESSAGE = 0.4, 0.97
_LARGE_FOLD = 50  # The end of a failed step is quoted, except for the folds of this size.
_REST_BYTES = 800  # The lines that nothing has chosen are shown if they all fit in this.
_CLOSING_BYTES = 90
_MOST_MISSES = 10  # The page is full when so many lines have not fitted.


def write(page: Page, text: FoldedText, wanted: Iterable[Span], *, essentials: bool) -> None:
    """The `wanted` lines come before all others, such as those that the last run did not print."""
    rows = _Rows(text, page)
    least = _ESSENTIAL_SCORE if essentials else LEAST_SCORE
    heap = [(-each.score, each) for each in candidates(text, wanted, essentials=essentials)]
    heapq.heapify(heap)
    with page.holding_back(_CLOSING_BYTES):
        while heap and heap[0][1].score >= least and rows.misses < _MOST_MISSES:
            _, best = heapq.heappop(heap)
            score, number = best.score * rows.add(best), best.number + best.step
            if score and best.step and 1 <= number <= text.lines.total:
                heapq.heappush(heap, (-score, best._replace(score=score, number=number)))
        rest = [each.first for each in rows.hidden()]
        if not essentials and sum(map(len, text.lines.pick(rest[:_REST_BYTES]))) <= _REST_BYTES:
            for number in rest:
                rows.add(Candidate(0, number))
    rows.count_hidden()


class _Rows:
    """What the fallback has put on a page. A fold is known by its first line."""

    def __init__(self, text: FoldedText, page: Page) -> None:
        self._text, self._page = text, page
        self._quoted: set[int] = set()
        self._folded: set[int] = set()
        self._quotes_of: Counter[int] = Counter()
        self._width = max(WIDTH, page.room // (2 * len(text.folds) + 1))
        self.misses = 0

    def add(self, candidate: Candidate) -> float:
        """Returns the share of the candidate's score that the next line gets."""
        number, each = candidate.number, self._text.fold_of(candidate.number)
        line = self._text.start(number)
        if each is None:
            if candidate.show == Show.LINE and line:
                self._quote(number)
            return _PAST_NOISE
        # A CI log cannot be had again by running a command, so its traces are quoted whole.
        if not self._text.exits and each.severity < ERROR and self._text.is_library_frame(number):
            return _PAST_NOISE
        if candidate.show == Show.CONTEXT:
            share = self._add_context(candidate, each, line)
        elif candidate.show == Show.FOLD:
            share = self._fold(each)
        elif candidate.step and each.size >= _LARGE_FOLD:
            share = _PAST_RUN if self._fold(each) else 0
        else:
            if candidate.step:
                self._folded.discard(number)  # The line takes the place of its pattern.
            share = candidate.decay if self._quote(number) else 0
        if number in self._quoted:
            for other in [*self._text.headings(number), *self._text.continuation(number)]:
                self._quote(other)
        return 0 if candidate.step == UP and line.startswith(STEP_STARTS) else share

    def _add_context(self, candidate: Candidate, each: Fold, line: str) -> float:
        number, alarm_size = candidate.number, candidate.alarm_size
        # In a log, the next record has to do with an alarm only if it recurs just as often.
        is_record = self._text.is_log and not self._text.failed and is_timed(line)
        if is_record and candidate.step != UP and each.size != alarm_size:
            return 0
        # A line of the routine is context only if it touches what it explains.
        is_routine = each.size >= max(ROUTINE_LINES, 2 * alarm_size) and each.severity < ERROR
        if is_routine and not self._text.start(number - candidate.step):
            return 0
        if each.size > 1 and each.is_run and (alarm_size > 1 or each.first < number < each.last):
            return _PAST_RUN if self._fold(each) else 0
        # Context that recurs about as often as what it explains is folded like it.
        is_alike = alarm_size > 1 and each.size < 2 * alarm_size
        if not (self._fold(each) if is_alike else self._quote(number)):
            return 0
        if is_routine:
            return _PAST_ROUTINE
        is_new = number == each.first if is_alike else each.size == 1
        # An indented line below an error is likely to be a part of its message.
        is_message = candidate.step != UP and line[0].isspace() and each.size == 1
        decay = _IN_MESSAGE if is_message else candidate.decay
        return decay if is_new or self._text.is_place(number) else decay * _PAST_REPEAT

    def hidden(self) -> list[Fold]:
        """The folds that have lines which no row accounts for."""
        return [each for each in self._text.folds if not self._covers(each)]

    def count_hidden(self) -> None:
        def count(folds: list[Fold]) -> int:
            return sum(each.size - self._quotes_of[each.first] for each in folds)

        if hidden := self.hidden():
            text = f"not shown: {counted(count(hidden), 'line')}"
            if alarms := [each for each in hidden if each.severity >= ERROR]:
                first = min(n for each in alarms for n in each.numbers if n not in self._quoted)
                text += f", {count(alarms):,} with error words (the first is line {first})"
            self._page.put((_PART + 1,), f"[{text}]")

    def _covers(self, each: Fold) -> bool:
        return each.first in self._folded or self._quotes_of[each.first] == each.size

    def _fold(self, each: Fold) -> bool:
        if each.size == 1 or self._covers(each):
            return self._covers(each) or self._quote(each.first)
        pattern = self._text.pattern(each).shortened(self._width + WIDTH // 2)
        if fits := self._put(each.first, f"{each.first} (×{each.size:,}): {pattern}"):
            self._folded.add(each.first)
        return fits

    def _quote(self, number: int) -> bool:
        each = self._text.fold_of(number)
        # Without its pattern, a line of a log's routine would read as a rare event.
        is_service = self._text.is_log and not self._text.failed
        if each and is_service and each.size >= ROUTINE_LINES and not self._fold(each):
            return False
        if number in self._quoted or number in self._folded:
            return True
        if not self._page.was_shown(number):
            lines = self._text.lines
            text = shorten(
                lines[number].rstrip(), self._width, lines.between(number - 2, number + 2)
            )
            if not self._put(number, f"{number}: {text}"):
                return False
        self._quoted.add(number)
        if each:
            self._quotes_of[each.first] += 1
        return True

    def _put(self, number: int, row: str) -> bool:
        fits = self._page.put((_PART, number), row, [(number, number)])
        if not fits:
            self.misses += 1
        return fits
