"""The digest of `git log`: its authors, then a line for each of the first commits."""

import re
from collections import Counter
from collections.abc import Iterator

from ctxsieve.digest.cuts import shorten
from ctxsieve.digest.data.sheet import LINE_BYTES, NOTE_BYTES, Entry, Sheet
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.wording import counted, listing, times

# A `~` stands for the strokes that `--graph` draws in front of a line.
COMMIT = re.compile(
    (
        rb"(?m)^(?:[*|][*|/\\ .-]*+)?commit (?P<hash>[0-9a-f]{7})[0-9a-f]*+(?P<refs>.*+)\n"
        rb"(?:~Merge:.*+\n)?~Author: ++(?P<author>[^<\n]*+).*+\n"
        rb"(?:~(?:Author)?Date: ++(?P<date>.*+)\n)?"
        rb"(?:~\w++:.*+\n){0,3}(?:~\n(?:[|/\\] ?)*+ ++(?P<subject>.*+))?"
    ).replace(b"~", rb"[|/\\_ ]*+")
)
_CHANGED_FILE = re.compile(
    rb"(?m)^(?: (\S.*?) +\| +(?:\d+|Bin)\b|diff --git .* b/(.*)|[AMD]\t(.*))"
)
_WEEKDAY_AND_TIME = re.compile(rb"^[A-Z]\w\w,? |[ T]\d\d:\d\d:\d\d| ?[-+]\d\d:?\d\d$")
_AUTHORS_BYTES, _FILES_BYTES = 200, 100


class History:
    def __init__(self, lines: Lines) -> None:
        self._lines = lines

    def write(self, sheet: Sheet) -> None:
        commits = list(COMMIT.finditer(self._lines.data))
        authors = Counter(shorten(commit["author"].strip(), NOTE_BYTES) for commit in commits)
        names = listing(times(authors.most_common()), _AUTHORS_BYTES)
        sheet.title(f"{counted(len(commits), 'commit')}, each after its line number, by {names}")
        last = commits[-1]
        ending = f"the last is {last['hash'].decode()} {_day(last)}".strip()
        written = sheet.extend(self._entries(commits), keep=NOTE_BYTES + len(ending))
        if written < len(commits):
            sheet.add(f"[and {counted(len(commits) - written, 'more commit')}; {ending}]")

    def _entries(self, commits: list[re.Match[bytes]]) -> Iterator[Entry]:
        data, number, done = self._lines.data, 1, 0
        ends = [commit.start() for commit in commits[1:]] + [len(data)]
        for commit, end in zip(commits, ends, strict=True):
            number, done = number + data.count(b"\n", done, commit.start()), commit.start()
            subject = shorten(commit["subject"] or b"", LINE_BYTES)
            name = shorten(commit["hash"] + commit["refs"], LINE_BYTES)
            text = " ".join(filter(None, [f"[{number}]", name, _day(commit), subject]))
            found = (b"".join(groups) for groups in _CHANGED_FILE.findall(data, commit.end(), end))
            if files := [shorten(file, _FILES_BYTES) for file in dict.fromkeys(found)]:
                text += f" [{listing(files, _FILES_BYTES)}]"
            yield Entry(text)


def _day(commit: re.Match[bytes]) -> str:
    return shorten(_WEEKDAY_AND_TIME.sub(b"", commit["date"] or b""), NOTE_BYTES)
