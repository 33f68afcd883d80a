"""An output that no format has read, seen as folds."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import takewhile

from ctxsieve.digest.folding import Fold, fold, words
from ctxsieve.digest.libraries import in_library, is_frame
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.page import WIDTH
from ctxsieve.digest.patterns import Pattern
from ctxsieve.digest.severity import ERROR

_MEANINGFUL = r"[^\W_]"  # A line without a letter or a digit is treated as blank.
_TINY_FOLD, _SMALL_FOLD = 3, 8
_LINES_PER_FOLD = 3  # With more on average, a text is repetitive.
_TIME = r"\d:\d\d?:\d\d?\b|\b1\d{9}\b|^\d{6} \d{6} "
_TIME_CHARACTERS = 120
_PLACE = r"\w\.[A-Za-z]\w*(?::|\"?,? line )\d"
# These are the words of Travis, CircleCI, GitHub, Azure, GitLab and Jenkins.
_STEP_END = (
    r"exited with [1-9]|(?:^|\[error\].*)[Ee]xited with code "
    r"|(?:Process completed|Job failed|script returned).* exit code [1-9]"
)
_HEADING_LINES = 500  # A heading is sought so far above a line.
_BODY_LINES = 12  # The place that belongs to a heading is sought so far below it.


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
        for each in (part for whole in fold(self.lines) for part in self._split_frames(whole)):
            if not re.search(_MEANINGFUL, self.lines.text(each.first)):
                continue
            if self._is_worth_folding(each):
                found.append(each)
            else:
                found += [Fold([number], each.severity) for number in each.numbers]
        return sorted(found)

    @cached_property
    def exits(self) -> list[int]:
        """The lines at which a CI service says that a step, or the whole job, has failed."""
        ends = (each.last for each in self.folds if self.failed and each.severity >= ERROR)
        return [n for n in ends if re.search(_STEP_END, self.lines.text(n)[-WIDTH:])]

    @property
    def is_repetitive(self) -> bool:
        return len(self.folds) * _LINES_PER_FOLD < sum(each.size for each in self.folds)

    def fold_of(self, number: int) -> Fold | None:
        """None is for a blank line."""
        return self._by_line[number]

    def start(self, number: int) -> str:
        """As much of a line as is worth searching. A line outside the text is empty."""
        return self.lines.text(number)[:WIDTH].rstrip() if 0 < number <= self.lines.total else ""

    def indent(self, number: int) -> int:
        line = self.start(number)
        return len(line) - len(line.lstrip())

    def is_place(self, number: int) -> bool:
        """Whether the line names a line of one of the project's files."""
        return bool(re.search(_PLACE, self.start(number))) and not in_library(self.start(number))

    def is_library_frame(self, number: int) -> bool:
        """Python quotes a frame's code below it, and that counts as a part of the frame."""
        line, above = self.start(number), self.start(number - 1)
        if above.lstrip().startswith('File "') and self.indent(number) > self.indent(number - 1):
            line = above
        return is_frame(line) and in_library(line)

    def headings(self, number: int) -> Iterator[int]:
        """The lines above under which this one is indented, such as a file's or a test's name.

        Without them, a quoted line would seem to belong to whichever heading was last shown.
        """
        depth = self.indent(number)
        if self.start(number - 1).endswith(":") and self.is_place(number - 1):
            yield number - 1
        for above in range(number - 1, max(number - _HEADING_LINES, 0), -1):
            if not depth:
                return
            if self.fold_of(above) and self.indent(above) < depth:
                depth = self.indent(above)
                yield above

    def continuation(self, number: int) -> list[int]:
        """The line below that this one needs, if any: its place, or what its colon introduces."""

        def is_in_body(at: int) -> bool:
            line = self.start(at)
            return not line or is_frame(line) or self.indent(at) > self.indent(number)

        if self.is_place(number):
            return []
        body = list(takewhile(is_in_body, range(number + 1, number + _BODY_LINES)))
        found = [at for at in body if self.is_place(at)]
        if self.start(number).endswith(":"):
            found += [at for at in body[:1] if self.start(at) and not self.is_library_frame(at)]
        return found[:1]

    def pattern(self, of: Fold) -> Pattern:
        if of.first not in self._patterns:
            self._patterns[of.first] = Pattern(self.lines, of.numbers)
        return self._patterns[of.first]

    def _split_frames(self, each: Fold) -> list[Fold]:
        """The project's frames are never folded among those of libraries."""
        if each.size == 1 or not is_frame(self.start(each.first)):
            return [each]
        parts, is_foreign = defaultdict(list), cache(in_library)
        for number in each.numbers:
            parts[is_foreign(self.lines.text(number))].append(number)
        return [Fold(numbers, each.severity) for numbers in parts.values()]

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
