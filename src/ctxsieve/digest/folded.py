"""An output that no format has read, seen as folds."""

import re
from functools import cached_property

from ctxsieve.digest.folding import Fold, fold, words
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.patterns import Pattern

_MEANINGFUL = r"[^\W_]"  # A line without a letter or a digit is treated as blank.
_TINY_FOLD, _SMALL_FOLD = 3, 8
_LINES_PER_FOLD = 3  # With more on average, a text is repetitive.
_TIME = r"\d:\d\d?:\d\d?\b|\b1\d{9}\b|^\d{6} \d{6} "
_TIME_CHARACTERS = 120


def is_timed(line: str) -> bool:
    """Whether a clock time or an epoch time stands near the start of the line."""
    return bool(re.search(_TIME, line[:_TIME_CHARACTERS]))


class FoldedText:
    def __init__(self, lines: Lines, *, failed: bool, is_log: bool) -> None:
        self.lines, self.failed, self.is_log = lines, failed, is_log
        self._patterns: dict[int, Pattern] = {}

    @cached_property
    def folds(self) -> list[Fold]:
        """In the order of their first lines. A line that is like no other is a fold of one."""
        found = []
        for each in fold(self.lines):
            if not re.search(_MEANINGFUL, self.lines.text(each.first)):
                continue
            if self._is_worth_folding(each):
                found.append(each)
            else:
                found += [Fold([number], each.severity) for number in each.numbers]
        return sorted(found)

    @property
    def is_repetitive(self) -> bool:
        return len(self.folds) * _LINES_PER_FOLD < sum(each.size for each in self.folds)

    def fold_of(self, number: int) -> Fold | None:
        """None is for a blank line."""
        return self._by_line[number]

    def pattern(self, of: Fold) -> Pattern:
        if of.first not in self._patterns:
            self._patterns[of.first] = Pattern(self.lines, of.numbers)
        return self._patterns[of.first]

    def _is_worth_folding(self, each: Fold) -> bool:
        """A pattern loses which values go together, and for a few lines it saves little."""
        if self.is_log or not 1 < each.size <= _SMALL_FOLD:
            return True
        columns = zip(*map(words, self.lines.pick(each.numbers)), strict=True)
        varying = sum(len(set(column)) > 1 for column in columns)
        return varying == 0 or (varying == 1 and each.size > _TINY_FOLD)

    @cached_property
    def _by_line(self) -> list[Fold | None]:
        found: list[Fold | None] = [None] * (self.lines.total + 1)
        for each in self.folds:
            for number in each.numbers:
                found[number] = each
        return found
