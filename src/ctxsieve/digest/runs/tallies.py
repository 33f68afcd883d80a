"""The lines in which a run sums itself up, and the numbers in them."""

from collections import Counter
from functools import cached_property

from ctxsieve.digest.runs.counts import COVERAGE, frame_of, is_bad, numbers_in
from ctxsieve.digest.runs.patterns import pattern
from ctxsieve.digest.runs.reading import Role
from ctxsieve.digest.runs.transcript import Transcript

_NEAR = 6  # lines between the parts of one summary
_MOST = 12  # lines of one summary
_OF_FILES = pattern(r"Test (?:Suites|Files)|Snapshots|^\W*(?:\w+\] )?assertions:")


class Tallies:
    def __init__(self, transcript: Transcript) -> None:
        self._transcript = transcript
        self._all = transcript.with_role(Role.TALLY)

    @cached_property
    def closing(self) -> set[int]:
        """The last summary, and the last with figures, with a failure and with coverage."""
        counting = [n for n in self._all if numbers_in(self._transcript[n].text)]
        bad = [n for n in counting if is_bad(self._transcript[n].text)]
        covered = [n for n in self._all if COVERAGE.match(self._transcript[n].text)]
        ends = {numbers[-1] for numbers in (self._all, counting, bad, covered) if numbers}
        return {number for end in ends for number in self._summary(end)}

    @cached_property
    def lines(self) -> list[int]:
        """The closing summaries, and their like for each other package or binary of the run."""
        forms = {self._form(number) for number in self.closing}
        texts = {number: self._transcript[number].text for number in self._all}
        return [
            number
            for number, text in texts.items()
            if self._form(number) in forms or (text.startswith("FAIL") and not numbers_in(text))
        ]

    @cached_property
    def failed(self) -> bool:
        return any(is_bad(self._transcript[number].text) for number in self.lines)

    @property
    def end_badly(self) -> bool:
        """Whether the very last summary has a failure."""
        last = self._summary(self._all[-1]) if self._all else []
        return any(is_bad(self._transcript[number].text) for number in last)

    @cached_property
    def sums(self) -> Counter[str]:
        """Lines of one form add up; of those that say the same in other words, one counts."""
        forms: dict[str, Counter[str]] = {}
        for number in self.lines:
            if not _OF_FILES.search(text := self._transcript[number].text):
                forms.setdefault(self._form(number), Counter()).update(numbers_in(text))
        sums: Counter[str] = Counter()
        for counts in forms.values():
            sums |= counts
        return sums

    @property
    def passed(self) -> int:
        sums = self.sums
        return sums["passed"] or max(sums["ran"] - self.failures - sums["skipped"], 0)

    @property
    def failures(self) -> int:
        return self.sums["failed"] + self.sums["errors"]

    def counts_failures(self, count: int) -> bool:
        """Whether the run's own figures agree that this many tests failed."""
        return any(count == each["failed"] + each["errors"] > 0 for each in self._figures)

    def counts_findings(self, count: int) -> bool:
        return count > 0 and any(
            count in (each["errors"], each["problems"], each["errors"] + each["warnings"])
            for each in self._figures
        )

    @cached_property
    def _figures(self) -> list[Counter[str]]:
        return [self.sums, *(numbers_in(self._transcript[n].text) for n in self.lines[-_MOST:])]

    def _summary(self, end: int) -> list[int]:
        numbers = [end]
        for number in reversed(self._all):
            if 0 < numbers[-1] - number <= _NEAR and len(numbers) < _MOST:
                numbers.append(number)
        return numbers

    def _form(self, number: int) -> str:
        return frame_of(self._transcript[number].text)
