"""Cuts diffs and `git log` by commit, file and hunk."""

import re
from collections.abc import Iterator

from ctxsieve_retrieval.chunking.cuts import Cut, Kind, caption, path_title
from ctxsieve_retrieval.config import Chunking

_PART = re.compile(
    rb"^(?:commit (?P<commit>[0-9a-f]{7})"
    rb"|diff [^\n]*?(?P<file>\S+)$"
    rb"|--- [^\n]*\n\+\+\+ (?P<plain_file>\S+)"
    rb"|@@[^@\n]+@@+(?P<hunk>[^\n]*))",
    re.MULTILINE,
)


def cuts(text: bytes, sizes: Chunking) -> Iterator[Cut]:
    commit = file = ""
    in_file_header = False
    for part in _PART.finditer(text):
        if part.lastgroup == "commit":
            commit, in_file_header = f"commit {part['commit'].decode()}", False
            yield Cut(part.start(), Kind.PROSE, commit)
        elif part.lastgroup == "hunk":
            if not in_file_header:
                yield Cut(
                    part.start(), Kind.CODE, path_title([commit, file, caption(part["hunk"])])
                )
            in_file_header = False
        elif part.lastgroup == "file" or not in_file_header:
            file = caption(part["file"] or part["plain_file"], 120).removeprefix("b/")
            in_file_header = True
            yield Cut(part.start(), Kind.CODE, path_title([commit, file]))
