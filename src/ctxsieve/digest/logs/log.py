"""A log, read: its kinds of line and their counts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from ctxsieve.digest.data.grouping import Grouping, joined_by_opening
from ctxsieve.digest.kind import Wish
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.logs.fields import ERROR, ROUTINE, WARNING, Level, level_of, sorting_key
from ctxsieve.digest.logs.header import Headers, opening
from ctxsieve.digest.logs.kind import LineKind
from ctxsieve.digest.logs.timeline import Timeline
from ctxsieve.digest.page import Page

_ROOMY_ERRORS, _ROOMY_OTHERS = 20, 40  # a page has room to tell so many kinds apart
# Read backwards: a figure with more than so many digits, or with so many and a high first one.
_HIGH_FIGURE = rb"(?:\d++\.)?(?:\d{%d}\d{1,9}+|\d{%d}[%b-9])"
_MILLISECONDS = rb"sm(?<!\wsm) ?(?:[\d.]++,\d|(%b)(?![\w.]))" % _HIGH_FIGURE
_SECONDS = rb"(?:(\d{1,4}+)h)?(?:(\d{1,2}+)m)?(\d{1,9}+(?:\.\d++)?) ?s\b"
_LEAD_BYTES = 20  # hold the word before a time, such as `took`
_LEAST_FIGURES = 20
_SMALL_SHARE = 0.02  # of the log; a larger kind deserves a line of its own


class Log:
    def __init__(self, lines: Lines) -> None:
        self.lines, self.timeline = lines, Timeline(lines)

    def write(self, page: Page, wish: Wish) -> None:
        from ctxsieve.digest.logs.writer import LogPage

        LogPage(self, page).write(essentials=wish.essentials)

    @cached_property
    def grouping(self) -> Grouping[Level]:
        return Grouping(self.lines, level_of, sorting_key)

    @cached_property
    def kinds(self) -> list[LineKind]:
        """Commonest first. Where there are too many, small ones that start alike are one."""
        groups = self.grouping.groups
        headers, small = Headers(groups), self.lines.total * _SMALL_SHARE
        errors = [group for group in groups if group.label.rank <= ERROR]
        others = [group for group in groups if group.label.rank > ERROR]
        kinds = [
            LineKind(group, headers)
            for some, most in ((errors, _ROOMY_ERRORS), (others, _ROOMY_OTHERS))
            for group in (joined_by_opening(some, opening, small) if some[most:] else some)
        ]
        return sorted(kinds, key=lambda kind: (-kind.count, kind.first))

    @cached_property
    def names_levels(self) -> bool:
        """Lines that name no level may be the larger part, as under a record with a long trace."""
        named = sum(kind.count for kind in self.kinds if kind.level.word)
        return named * 4 > sum(kind.count for kind in self.kinds)

    @cached_property
    def slowest(self) -> int:
        """The line with the longest time, or 0 if few lines have one in ms."""
        best, number, found, least, lead = 0.0, 0, 0, b"0", b""
        for first, block in self.lines.blocks():
            # Backwards, the pattern starts with letters, which makes it many times as fast.
            pattern = _MILLISECONDS % (len(least), len(least) - 1, least[:1])
            for match in re.finditer(pattern, backwards := block[::-1]):
                if not match[1]:
                    return 0  # a comma may mark thousands or decimals
                found += 1
                if (figure := float(match[1][::-1])) > best:
                    best, number = figure, first + backwards.count(b"\n", match.end())
                    lead = backwards[match.end() : match.end() + _LEAD_BYTES][::-1]
            least = b"%d" % best if found >= _LEAST_FIGURES else least
        if found < _LEAST_FIGURES:
            return 0
        seconds, start = max(self._times_after(lead), default=(0, 0))
        return self.lines.data.count(b"\n", 0, start) + 1 if seconds * 1000 > best else number

    def _times_after(self, lead: bytes) -> Iterator[tuple[float, int]]:
        """In seconds, and where they stand: a long time is written `42.5s` or `14m3s`."""
        if word := re.search(rb"[A-Za-z\x80-\xff]+\W{1,3}$", lead):
            for match in re.finditer(re.escape(word[0]) + _SECONDS, self.lines.data):
                hours, minutes, seconds = map(float, match.groups(b"0"))
                yield (hours * 60 + minutes) * 60 + seconds, match.end()

    def others_fitting(self, kind: LineKind, gist: str) -> list[LineKind]:
        """The other kinds of its level that a reader could take to be meant by its `gist`."""
        words = gist.removeprefix(kind.level.word).replace("…", " ").split() or [gist]
        longest, is_whole = max(words, key=len), "…" not in gist
        alike = (x for x in self._by_level[kind.level] if longest in x.example and x is not kind)
        fitting = [x for x in alike if _holds_in_order(x.example, words)]
        return [x for x in fitting if not is_whole or x.example.rstrip().endswith(words[-1])]

    @cached_property
    def _by_level(self) -> dict[Level, list[LineKind]]:
        kinds = defaultdict(list)
        for kind in self.kinds:
            kinds[kind.level].append(kind)
        return kinds

    def is_calm(self, kinds: Iterable[LineKind], texts: Iterable[bytes]) -> bool:
        """Whether all these kinds are routine, and none of their `texts` speaks of a failure."""
        if self.grouping.ungrouped or any(kind.level.rank < ROUTINE for kind in kinds):
            return False
        return not any(b"error" in text or b"fail" in text for text in map(bytes.lower, texts))

    def levels(self, kinds: Iterable[LineKind]) -> list[str]:
        """The lines of each level and of each failing HTTP status, the ungrouped included."""
        sizes = [(kind.level, kind.count) for kind in kinds]
        sizes += [(level, len(lines)) for level, lines in self.grouping.ungrouped.items()]
        counts: Counter[str] = Counter()
        statuses: Counter[str] = Counter()
        for level, count in sorted(sizes, reverse=True):  # a word stands at its own, lowest rank
            counts[level.word] += count
            statuses[level.status] += count
        grave = {level.word for level, _ in sizes if level.rank <= WARNING and not level.status}
        words = [x for x in reversed(counts) if x and (self.names_levels or x in grave)]
        named = [(word, counts[word]) for word in words]
        named += [(f"HTTP {x}", count) for x, count in sorted(statuses.items())[::-1] if x]
        return [f"{name} ×{count:,}" for name, count in named]


def _holds_in_order(line: str, words: Iterable[str]) -> bool:
    for word in words:
        _, found, line = line.partition(word)
        if not found:
            return False
    return True
