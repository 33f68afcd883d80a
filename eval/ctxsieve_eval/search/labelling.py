"""Makes labelled queries without hand work."""

import math
import random
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from ctxsieve.base.errors import UserError
from ctxsieve.base.private import read_records
from ctxsieve.base.project import project_at
from ctxsieve.base.settings import load_settings
from ctxsieve.memory.journal import SUFFIX, recorded
from ctxsieve.store.files.walk import Selection, walk
from ctxsieve_eval.fit import derived
from ctxsieve_eval.search.loading import git
from ctxsieve_eval.search.suites import SEED, Repository, Row, Suite, indexed
from ctxsieve_retrieval import Config, Models
from ctxsieve_retrieval.roles import Role, role_of

_MOST_FILES = 4  # A larger commit is about several things.
_FEWEST_WORDS = 4
_FEWEST_LINES = 3
_MOST_LINES = 120
_NEAR = 10  # Surviving lines that are at most this far apart are one passage.
_FOLLOWS = 120  # A read within this many seconds is taken to follow from a search.
_MOST_DERIVED = 1000

_HOUSEKEEPING = re.compile(
    r"(?i)\b(?:bump|release|version|changelog|typos?|lint\w*|whitespace|revert|merge|renam\w+"
    r"|refactor\w*|clean ?up|style|chore|ci|tests?|readme|copyright|license)\b"
)
_TAGS = re.compile(r"(?i)^(?:fix|feat|perf|docs?)(?:\(.*?\))?!?: |\(?(?:\w+ )?#\d+\)?")
_BLAMED = re.compile(r"(?m)^([0-9a-f]{40,64}) \d+ (\d+) (\d+)$")


def from_history(folder: Path) -> Iterator[Row]:
    """Commit subjects as queries, newest first. The lines that a commit wrote answer it.

    `git blame` says where those lines are in the files as they stand now.
    """

    @cache
    def lines_by_commit(path: str) -> dict[str, list[int]]:
        lines: dict[str, list[int]] = defaultdict(list)
        try:
            blame = git(folder, "blame", "--incremental", "-w", "--", path)
        except UserError:  # The file has been deleted from Git, and made anew.
            return lines
        for commit, first, count in _BLAMED.findall(blame):
            lines[commit] += range(int(first), int(first) + int(count))
        return lines

    seen, stored = set(), set(walk(folder, Selection(), folder, load_settings()).files)
    options = ("--no-merges", "--no-renames", "--relative", "--name-only", "-z")
    log = git(folder, "log", *options, "--format=%x01%H %s", ".")
    for entry in log.split("\x01")[1:]:
        heading, _, names = entry.partition("\0")
        commit, _, subject = heading.partition(" ")
        query, paths = _TAGS.sub("", subject).strip(" ."), names.strip("\n\0").split("\0")
        is_telling = len(query.split()) >= _FEWEST_WORDS and not _HOUSEKEEPING.search(subject)
        if not is_telling or len(paths) > _MOST_FILES or query in seen:
            continue
        # A changelog repeats the subject, and a test only exercises what the subject is about.
        paths = [p for p in paths if role_of(p) not in (Role.CHANGELOG, Role.TEST)]
        passages = {p: _longest_passage(lines_by_commit(p)[commit]) for p in paths if p in stored}
        if relevant := [
            f"{path}:{lines[0]}-{lines[-1]}"
            for path, lines in passages.items()
            if _FEWEST_LINES <= len(lines) <= _MOST_LINES
        ]:
            seen.add(query)
            yield _row(folder, query, relevant, "commit") | {"commit": commit}


def from_searches(folder: Path) -> Iterator[Row]:
    """The project's logged searches, newest first. The file that was opened next answers each."""
    project = project_at(load_settings(), folder)
    events = (e for file in project.memory.glob(f"*{SUFFIX}") for e in recorded(project, file.stem))
    opened = sorted((e.time, e.text.partition(" ")[2]) for e in events if e.category == "file")
    seen, next_search = set(), math.inf
    for search in reversed(list(read_records(project.searches))):
        query, start = search["query"], search["time"]
        # A file that is opened after a further search says that this one had failed.
        end, next_search = min(next_search, start + _FOLLOWS), start
        files = (folder / name for time, name in opened if start < time < end)
        file = next((f for f in files if f.is_relative_to(folder) and f.is_file()), None)
        if file and query not in seen:
            seen.add(query)
            yield _row(folder, query, [file.relative_to(folder).as_posix()], "search")


def from_code(folder: Path) -> Iterator[Row]:
    """Names, fragments of names and printed errors, each answered by the line that it is from."""
    suite = Suite("", [], repository=Repository(folder))
    with indexed(suite, Config(), Models()) as index:
        questions = derived.from_code(suite, index, _MOST_DERIVED)
    for question in random.Random(SEED).sample(questions, len(questions)):
        relevant = [{"text": x.texts[0]} if x.texts else str(x) for x in question.labels]
        yield _row(folder, question.text, relevant, question.kind)


LABELLERS = {"history": from_history, "searches": from_searches, "code": from_code}


def _longest_passage(lines: list[int]) -> list[int]:
    passages: list[list[int]] = []
    for line in sorted(lines):
        if not passages or line - passages[-1][-1] > _NEAR:
            passages.append([])
        passages[-1].append(line)
    return max(passages, key=len, default=[])


def _row(folder: Path, query: str, relevant: Sequence[object], kind: str) -> Row:
    """A query's split follows from its text, so it stays the same when the set is made again."""
    split = "test" if zlib.crc32(query.encode()) % 2 else "dev"
    return {"repo": str(folder), "query": query, "relevant": relevant, "kind": kind, "split": split}
