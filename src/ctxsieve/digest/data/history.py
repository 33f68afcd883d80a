"""The digest of `git log`: its authors, then a line for each of the first commits."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

from ctxsieve.digest.cuts import shorten
from ctxsieve.digest.data.sheet import LINE_BYTES, NOTE_BYTES, Entry, Shape, Sheet
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.wording import counted, listing, times

# A `~` stands for the strokes that `--graph` draws in front of a line.
_COMMIT = (
    rb"(?m)^(?:[*|][*|/\\ .-]*+)?commit (?P<hash>[0-9a-f]{7})[0-9a-f]*+(?P<refs>.*+)\n"
    rb"(?:~Merge:.*+\n)?~Author: ++(?P<author>[^<\n]*+).*+\n"
    rb"(?:~(?:Author)?Date: ++(?P<date>.*+)\n)?"
    rb"(?:~\w++:.*+\n){0,3}(?:~\n(?:[|/\\] ?)*+ ++(?P<subject>.*+))?"
).replace(b"~", rb"[|/\\_ ]*+")
# A file is named as by `--stat`, `--patch` or `--name-status`. The last gives a new name last.
_FILE = re.compile(
    rb"(?m)^(?: (\S.*?) +\| +(?:\d+|Bin)\b|diff --git .* b/(.*)|[A-Z]\d*\t(?:.*\t)?(.*))"
)
_WEEKDAY_AND_TIME = re.compile(rb"^[A-Z]\w\w,? |[ T]\d\d:\d\d:\d\d| ?[-+]\d\d:?\d\d$")
_AUTHORS_BYTES, _FILES_BYTES = 200, 100


def history(lines: Lines) -> Shape | None:
    """One commit with its changes, as `git show` prints it, is a diff instead."""
    commits = list(re.finditer(_COMMIT, lines.data)) if re.match(_COMMIT, lines.data) else []
    is_history = len(commits) > 1 or (commits and b"\ndiff --git " not in lines.data)
    return partial(_write, lines.data, commits) if is_history else None


def _write(data: bytes, commits: list[re.Match[bytes]], sheet: Sheet) -> None:
    authors = Counter(shorten(commit["author"].strip(), NOTE_BYTES) for commit in commits)
    names = listing(times(authors.most_common()), _AUTHORS_BYTES)
    sheet.title(f"{counted(len(commits), 'commit')}, each after its line number, by {names}")
    if rest := len(commits) - sheet.extend(_entries(data, commits), keep=2 * NOTE_BYTES):
        last = shorten(commits[-1]["hash"] + b" " + _day(commits[-1]), NOTE_BYTES).strip()
        sheet.add(f"[and {counted(rest, 'more commit')}; the last is {last}]")


def _entries(data: bytes, commits: list[re.Match[bytes]]) -> Iterator[Entry]:
    number, ends = 1, [commit.start() for commit in commits[1:]] + [len(data)]
    for commit, end in zip(commits, ends, strict=True):
        words = filter(None, [commit["hash"] + commit["refs"], _day(commit), commit["subject"]])
        parts = [f"[{number}]", shorten(b" ".join(words), LINE_BYTES)]
        found = (b"".join(groups) for groups in _FILE.findall(data, commit.end(), end))
        if files := [shorten(file, _FILES_BYTES) for file in dict.fromkeys(found)]:
            parts.append(f"[{listing(files, _FILES_BYTES)}]")
        yield Entry(" ".join(parts))
        number += data.count(b"\n", commit.start(), end)


def _day(commit: re.Match[bytes]) -> bytes:
    return _WEEKDAY_AND_TIME.sub(b"", commit["date"] or b"")
