"""Failed runs with the facts needed to act on them, and the share of those that a reply shows."""

from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple, TypedDict

from ctxsieve.base.errors import UserError
from ctxsieve.text import plain
from ctxsieve_eval.search.suites import read_rows


class Run(NamedTuple):
    name: str
    text: bytes
    exit_code: int
    facts: list[str]
    group: str
    """Runs are scored by group."""


Method = Callable[[Run, int], str]
"""Replies to a run, given the budget."""


class Score(TypedDict):
    runs: int
    shown: float  # the mean over runs of the share of facts shown
    complete: float  # the share of runs with every fact shown
    median_bytes: float
    missed: dict[str, list[str]]


def load(folder: Path, split: str) -> list[Run]:
    if (folder / "failures.jsonl").exists():
        runs = list(_labelled_runs(folder, split))
    elif (folder / "labels.jsonl").exists():
        runs = list(_logchunks(folder, split))
    else:
        raise UserError(f"{folder} holds neither failures.jsonl nor LogChunks' labels.jsonl")
    if not (runs := [run for run in runs if run.facts]):
        raise UserError(f"{folder} has no failed runs in the split {split!r}")
    return runs


def score(runs: list[Run], method: Method, budget: int) -> Score:
    """Only the first `budget` bytes of a reply count."""
    replies = [method(run, budget).encode("utf-8", "replace")[:budget] for run in runs]
    missed = [
        [fact for fact in run.facts if fact.encode() not in reply]
        for run, reply in zip(runs, replies, strict=True)
    ]
    shares = [1 - len(lost) / len(run.facts) for run, lost in zip(runs, missed, strict=True)]
    return Score(
        runs=len(runs),
        shown=fmean(shares),
        complete=fmean(not lost for lost in missed),
        median_bytes=median(map(len, replies)),
        missed={run.name: lost for run, lost in zip(runs, missed, strict=True) if lost},
    )


def _labelled_runs(folder: Path, split: str) -> Iterator[Run]:
    manifest = folder / "files.jsonl"
    about = {row["file"]: row for row in read_rows(manifest, "file")} if manifest.exists() else {}
    for row in read_rows(folder / "failures.jsonl", "file", "facts"):
        known = about.get(row["file"], {}) | row
        if split in ("all", known.get("split", "test")):
            output = _as_captured(folder / "outputs" / row["file"])
            group = "many failures" if row.get("many") else "few failures"
            yield Run(row["file"], output, known.get("exit_code", 1), row["facts"], group)


def _logchunks(folder: Path, split: str) -> Iterator[Run]:
    """Each labelled line is a fact, as a terminal would show it."""
    for row in read_rows(folder / "labels.jsonl", "log", "lines", "split"):
        if split in ("all", row["split"]):
            lines = (plain.from_string(line, output=True).decode().strip() for line in row["lines"])
            output = _as_captured(folder / "logs" / row["log"])
            yield Run(row["log"], output, 1, [*filter(None, lines)], "CI logs")


def _as_captured(path: Path) -> bytes:
    return plain.from_string(path.read_bytes().decode("utf-8", "replace"), output=True)
