"""Tells from a sample of its lines whether a text reports on work done."""

from functools import cached_property

from ctxsieve.digest.lines import Lines
from ctxsieve.digest.runs.counts import is_bad
from ctxsieve.digest.runs.glance import from_ci, opens_like_data
from ctxsieve.digest.runs.patterns import pattern
from ctxsieve.digest.runs.reading import EXCEPTION, Line, Role, abridged, read_line

_LAST_LINES = 12
_CLOSING_LINES = 200  # a job cleans up after the step that failed
_SAMPLED_LINES = 60
_RESULTS_SHARE = 0.2  # of the sample
_FIGURES_SHARE = 0.4
_LAST_WORDS = 3  # lines
_FINDING = pattern(
    r"[:\s-]*(?:(?:fatal error|error|warning)(?::|\[| [A-Z]+\d)|[A-Z]{1,4}\d{3,5}\b)"
)
_FIGURES = pattern(r"(?:  |\t|\|) ?[\d.,]++\b.*?(?:  |\t|\|) ?\d|\d (?:[mµn]?s/(?:op|iter)|ops/s)")
_GIVING_UP = pattern(r"(?ai)(?:[\w.-]+: )?(?:error|fatal|panic|npm err)\b")


class Signs:
    def __init__(self, lines: Lines) -> None:
        self._lines = lines

    @cached_property
    def sums_up(self) -> bool:
        """It closes with a tally or a verdict, as no data does."""
        return any(line.role is Role.TALLY for line in self._last)

    @property
    def is_certain(self) -> bool:
        """It lists results and sums them up, so nothing need be loaded to ask if it is data."""
        return not opens_like_data(self._lines) and self.sums_up and self.lists_results

    @cached_property
    def is_job(self) -> bool:
        """It is a CI job or a build, however much its times and levels make it look like a log."""
        total = self._lines.total
        raws = self._lines.between(total - _CLOSING_LINES, total)
        closing = (read_line(raw) for raw in raws if is_bad(abridged(raw)))
        return from_ci(self._lines) or any(map(_is_bad_tally, closing))

    @cached_property
    def measures(self) -> bool:
        """It passed, and its figures are what was asked for: a benchmark, or coverage."""
        if any(map(_is_bad_tally, self._last)):
            return False
        rows = sum(
            line.role is Role.TEXT and bool(_FIGURES.search(line.text)) for line in self._sample
        )
        return rows > _FIGURES_SHARE * len(self._sample)

    @cached_property
    def lists_results(self) -> bool:
        """Many of its lines are the results of tests, or a compiler's findings."""
        return sum(map(_is_result, self._sample)) > _RESULTS_SHARE * len(self._sample)

    @cached_property
    def holds_traces(self) -> bool:
        frames = sum(line.role is Role.FRAME and line.indent > 0 for line in self._sample)
        return frames > _RESULTS_SHARE / 2 * len(self._sample)

    @cached_property
    def _sample(self) -> list[Line]:
        step = self._lines.total // _SAMPLED_LINES + 1
        return [read_line(self._lines[n]) for n in range(1, self._lines.total + 1, step)]

    @cached_property
    def ends_badly(self) -> bool:
        """A pipe hides the exit status, but not the last words."""
        last = [line for line in self._last if line.text][-_LAST_WORDS:]
        return any(
            line.role is Role.EXIT
            or (not line.indent and (EXCEPTION.match(line.text) or _GIVING_UP.match(line.text)))
            for line in last
        )

    @cached_property
    def _last(self) -> list[Line]:
        ends = sorted({self._lines.total, self._lines.stdout.total})
        raws = (raw for end in ends for raw in self._lines.between(end - _LAST_LINES + 1, end))
        return list(map(read_line, raws))


def _is_bad_tally(line: Line) -> bool:
    return line.role is Role.TALLY and is_bad(line.text)


def _is_result(line: Line) -> bool:
    if line.role in (Role.PASS, Role.START):
        return True
    if line.place and line.place.start == 0:
        return bool(_FINDING.match(line.text, line.place.end))
    return line.text.lstrip("| ").startswith("^")
