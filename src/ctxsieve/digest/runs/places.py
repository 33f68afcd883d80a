"""Finds a file and line in a line of output, and tells whose file it is."""

import re
from typing import NamedTuple

from ctxsieve.digest.libraries import in_library
from ctxsieve.digest.runs.patterns import pattern

# `a.py:3`, `a.ts(3,1)`, `A.java:[3,1]`, `a.py", line 3`, `a.pl line 3`, `A.cs:line 3`
_POSITION = pattern(
    r"\.(?<!\{\.)[A-Za-z]\w{0,9}+(?P<position>:\d++(?::\d++)?(?!\.\d)|: \d++(?=:)"
    r"|\(\d++(?:,\d++)*\)|:\[\d++,\d++\]"
    r"|(?:\"?,? (?:on )?|:)line \d++| @ \d++$| \d++:\d++(?=  ))"
)
# A script or a header, known by how the line opens: `bin/run:3:1:`, `In bin/run line 3:`
_NO_EXTENSION = pattern(
    r"(?:In )?(?P<place>(?P<file>(?:[\w.+-]*+/)*+[A-Za-z][\w+-]*+)"
    r"(?::\d++:\d++| line \d++)):(?: |$)"
)
_PATH_BACKWARDS = pattern(r"[^\s\"'`(\[<=,:]*+(?::[A-Za-z]\b)?")
_NO_FILE = pattern(r"//(?!/)|.*\.(?:com|org|net|io|dev|local|internal|example)$")  # host:port
_TEST_FOLDERS = frozenset(("test", "tests", "spec", "specs", "__tests__", "t"))
_TEST_WORDS = frozenset(("test", "tests", "spec", "specs"))
_APART = str.maketrans("_-", "..")


class Place(NamedTuple):
    file: str
    written: str
    """With its line and column, as the tool wrote it."""
    start: int = 0
    end: int = 0
    """Where it stands in its line of output."""
    library: bool = False

    @property
    def in_tests(self) -> bool:
        *folders, name = self.file.replace("\\", "/").split("/")
        return (
            not _TEST_FOLDERS.isdisjoint(folders)
            or not _TEST_WORDS.isdisjoint(name.translate(_APART).split(".")[:-1])
            or name.rpartition(".")[0].endswith(("Test", "Tests", "Spec", "IT"))
        )


def find_place(text: str) -> Place | None:
    """The first place that `text` names."""
    if ":" not in text and "(" not in text and "line " not in text and " @ " not in text:
        return None
    if bare := _NO_EXTENSION.match(text):
        file, (start, end) = bare["file"], bare.span("place")
        return Place(file, bare["place"], start, end, in_library(file))
    for found in _POSITION.finditer(text):
        stop = found.start("position")
        path = _PATH_BACKWARDS.match(text[stop - 1 :: -1])
        assert path is not None
        start = stop - path.end()
        if not _NO_FILE.match(file := text[start:stop]):
            written = text[start : found.end()].removeprefix("//")  # of a file: URL
            if text[start - 1 : start] == '"' and '"' in written:
                written = '"' + written
            library = in_library(text[: found.end()])
            return Place(file.removeprefix("//"), written, start, found.end(), library)
    return None


def is_path(text: str) -> bool:
    return bool(re.fullmatch(r"[\w.@~:/\\\[\]()+-]*\.[A-Za-z]\w{0,9}", text))
