"""The digest of `git log`: who and when, then a line for each of the first commits."""

import re
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from ctxsieve.digest.data.excerpts import quote_ends
from ctxsieve.digest.data.markers import Markers
from ctxsieve.digest.data.patch import Patch
from ctxsieve.digest.data.values import brief
from ctxsieve.digest.kind import Wish
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.page import WIDTH, Page
from ctxsieve.digest.wording import counted, listing, times

_COMMIT = (
    rb"(?m)^(?:[*|][*|/\\ .-]*+)?commit (?P<hash>[0-9a-f]{7})[0-9a-f]*+(?P<refs>.*+)\n"
    rb"(?:~Merge:.*+\n)?~Author: ++(?P<author>[^<\n]*+).*+\n"
    rb"(?:~(?:Author)?Date: ++(?P<date>.*+)\n)?"
    rb"(?:~\w++:.*+\n){0,3}(?:~\n(?:[|/\\] ?)*+ ++(?P<subject>.*+))?"
).replace(b"~", rb"[|/\\_ ]*+")  # the strokes of `--graph`
_CHANGED_FILE = rb"(?m)^ (\S.*?) +\| +(\d+|Bin)\b"
_STAT_BYTES, _FILES_BYTES = 1 << 20, 120
_KEPT_COMMITS = 300  # more than a page holds
_AUTHORS_BYTES = 200
_FOOTER_BYTES = 50


class Commit(NamedTuple):
    line: int
    day: str
    text: str
    start: int
    """The offset of its first byte."""


class GitLog:
    def __init__(self, lines: Lines) -> None:
        self._lines = lines

    def write(self, page: Page, wish: Wish) -> None:
        commits, authors, last_day = self._reading
        total = authors.total()
        days = (
            f", the top one from {commits[0].day}, the bottom one from {last_day}"
            if commits and last_day
            else ""
        )
        names = listing(times(authors.most_common(_AUTHORS_BYTES)), _AUTHORS_BYTES, len(authors))
        page.put((0,), f"[{counted(total, 'commit')}{days}]\nauthors: {names}")
        if wish.essentials:
            return
        with page.holding_back(_FOOTER_BYTES):
            shown, day = 0, ""
            for commit in commits:
                dated = f"{commit.day}:\n" * (commit.day != day)
                if not page.put((commit.line,), dated + commit.text):
                    break
                shown, day = shown + 1, commit.day
        if shown < total:
            place = f", from line {commits[shown].line}" if shown < len(commits) else ""
            page.put(
                (self._lines.total + 1,), f"[and {counted(total - shown, 'more commit')}{place}]"
            )
        elif b"\ndiff --git " in self._lines.data:
            Patch(self._lines).write_files(page, Markers(page))
        elif not self._put_files(page, commits):
            quote_ends(page, 1, self._lines.total, WIDTH)

    def _put_files(self, page: Page, commits: list[Commit]) -> bool:
        """Under each commit while there is room, what `--stat` says. False if it says nothing."""
        data, has_files = self._lines.data, False
        for commit, end in zip(commits, [*(x.start for x in commits[1:]), len(data)], strict=True):
            found = re.findall(
                _CHANGED_FILE, data[commit.start : min(end, commit.start + _STAT_BYTES)]
            )
            if files := [f"{_text(name)} {_text(lines)}" for name, lines in found]:
                has_files = True
                if not page.put((commit.line, 1), "  " + listing(files, _FILES_BYTES)):
                    break
        return has_files

    @cached_property
    def _reading(self) -> tuple[list[Commit], Counter[str], str]:
        """The first commits, the count for each author, and the day of the last commit."""
        data = self._lines.data
        commits: list[Commit] = []
        authors: Counter[str] = Counter()
        line, done, date = 1, 0, b""
        for match in re.finditer(_COMMIT, data):
            authors[brief(_text(match["author"]).strip())] += 1
            date = match["date"]
            if len(commits) < _KEPT_COMMITS:
                line, done = line + data.count(b"\n", done, match.start()), match.start()
                text = _text(match["hash"] + match["refs"] + b" " + (match["subject"] or b""))
                commits.append(Commit(line, _day(date), brief(text, WIDTH), done))
        return commits, authors, _day(date)


def _day(date: bytes | None) -> str:
    """`Jan 2 2027` for `Sat Jan 2 10:27:18 2027 +0000`."""
    return (
        brief(re.sub(r"^[A-Z]\w\w,? |[ T]\d\d:\d\d:\d\d| ?[-+]\d\d:?\d\d$", "", _text(date)))
        if date
        else ""
    )


def _text(data: bytes) -> str:
    return data.decode("utf-8", "replace")
