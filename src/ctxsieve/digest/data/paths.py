"""The digest of a list of paths, as from `find`, or of lines after their paths, as from `grep`."""

import re
from collections import Counter, defaultdict
from functools import cached_property
from itertools import chain

from ctxsieve.digest.data.excerpts import quote_ends
from ctxsieve.digest.data.layout import decoded
from ctxsieve.digest.data.values import brief, shared_folder
from ctxsieve.digest.kind import Wish
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.page import WIDTH, Page
from ctxsieve.digest.wording import counted, listing, times

# With a line number, and without. The first does not take a line of context for a match.
_MATCHES = (r"((?:(?!-\d+-)[^:])++|[^:\s]++):(\d++:)\s*(.*)", r"([^\s:]++):()\s*(.*)")
_PERIPHERY = (r"(?i)(?:^|[/_.-])(?:tests?|specs?)[/_.-]", r"^\.\w|(?:^|/)docs?/|\.(?:md|rst|txt)$")
_FOLDER = r"((?:[^/]*+/(?=.)){0,%d})(.+)"
_ENDING = rb"(?m)\.(?<=[^/\n]\.)[A-Za-z]\w{0,9}$"
_MAX_DEPTH = 8
_MAX_FOLDERS = 10_000  # memory is bounded by this
_NAMES, _KEPT_LINES = 400, 10_000  # more than a page holds
_LONG_FOLDER = 12  # characters; a shorter one is clearer repeated
_NAMES_SHARE = 0.5
_LINE_BYTES, _ENDINGS_BYTES, _FOOTER_BYTES = 140, 150, 60


class Census:
    """Lines by the file or folder that they name: all counted, and the first few kept."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.kept: dict[str, list[tuple[int, str]]] = defaultdict(list)

    def add(self, name: str, number: int, text: str) -> None:
        self.counts[name] += 1
        if self.counts[name] * len(self.kept) < _KEPT_LINES:
            self.kept[name].append((number, text[: 2 * WIDTH]))

    def write(self, page: Page, title: str, noun: str, lead: str, joint: str) -> None:
        """Each name with its count and, after `lead`, a line before any has a second."""
        counts, shared = self.counts, shared_folder(self.counts)
        shared *= len(shared) >= _LONG_FOLDER
        page.put((0,), f"[{title}{f', under {shared}' * bool(shared)}; the first few of each]")
        ranked = sorted(counts.most_common(_NAMES), key=lambda pair: remoteness(pair[0]))
        rows: dict[str, str] = {}
        with page.holding_back(_FOOTER_BYTES), page.within(_NAMES_SHARE):
            for name, count in ranked:
                [row] = times([(brief(name[len(shared) :] or "./", WIDTH), count)])
                if page.put((1, len(rows)), row):
                    rows[name] = row
        if rest := len(counts) - len(rows):
            lines = counted(counts.total() - sum(counts[name] for name in rows), "line")
            page.put((2,), f"[and {lines} in {counted(rest, f'more {noun}')}]")
        growing = dict(enumerate(rows))
        for turn in range(1, _NAMES):
            for at, name in list(growing.items()):
                kept = self.kept[name][:turn]
                text = joint.join(brief(text, _LINE_BYTES) for _, text in kept)
                shows = [(number, number) for number, _ in kept]
                if len(kept) < turn or not page.put((1, at), rows[name] + lead + text, shows):
                    del growing[at]


class Matches:
    def __init__(self, lines: Lines) -> None:
        self._lines = lines

    def write(self, page: Page, wish: Wish) -> None:
        if wish.essentials:
            return
        counts = self._census.counts
        title = f"{counted(counts.total(), 'matching line')} in {counted(len(counts), 'file')}"
        self._census.write(page, title, "file", "\n  ", "\n  ")
        if counts.total() < self._lines.total and page.room > WIDTH:  # lines of context
            quote_ends(page, 1, self._lines.total, WIDTH)

    @cached_property
    def _census(self) -> Census:
        census = Census()
        for form in map(re.compile, _MATCHES):
            for number, match in enumerate(map(form.match, decoded(self._lines)), 1):
                if match:
                    census.add(match[1], number, match[2] + match[3])
            if census.counts:
                break
        return census


class Paths:
    def __init__(self, lines: Lines) -> None:
        self._lines = lines

    def write(self, page: Page, wish: Wish) -> None:
        if wish.essentials:
            return
        endings = self._endings
        listed = listing(times(endings.most_common(_NAMES)), _ENDINGS_BYTES, len(endings))
        page.put((0, 1), f"endings: {listed}" * bool(endings))
        title = f"{counted(self._census.counts.total(), 'path')} by folder, subfolders included"
        self._census.write(page, title, "folder", ": ", ", ")

    @cached_property
    def _endings(self) -> Counter[str]:
        found = (re.findall(_ENDING, block) for _, block in self._lines.blocks())
        return Counter(map(bytes.decode, chain.from_iterable(found)))

    @cached_property
    def _census(self) -> Census:
        """At the first depth where no folder holds most of the paths."""
        census = self._by_folder(1)
        for depth in range(2, _MAX_DEPTH):
            if max(census.counts.values()) * 2 < self._lines.total:
                break
            deeper = self._by_folder(depth, _MAX_FOLDERS)
            if not deeper.counts or deeper.counts == census.counts:
                break
            census = deeper
        return census

    def _by_folder(self, depth: int, most: float = float("inf")) -> Census:
        """An empty one, if there are more than `most` folders."""
        census, form = Census(), re.compile(_FOLDER % depth)
        for number, match in enumerate(map(form.match, decoded(self._lines)), 1):
            if match:
                census.add(match[1] or "./", number, match[2])
            if len(census.counts) > most:
                return Census()
        return census


def remoteness(name: str) -> int:
    """How far a file is from the program itself. A reader starts with the nearest."""
    return sum(rank for rank, pattern in enumerate(_PERIPHERY, 1) if re.search(pattern, name))
