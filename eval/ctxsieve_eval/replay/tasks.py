"""The tasks to replay: real tools' recorded output, and what an agent must see of it."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ctxsieve_eval.replay import loops
from ctxsieve_eval.search.suites import read_rows

SMALL = "nothing to condense"
_READ_WHOLE = ("code", "prose", "yaml")  # an agent opens these with its Read tool


class Round(NamedTuple):
    """The project as one run of the command finds it, and what the agent must see of that run."""

    files: dict[str, bytes]
    facts: list[str]


class Task(NamedTuple):
    name: str
    group: str
    command: str
    rounds: list[Round]
    question: str = ""
    """Empty when the question is why the command fails."""


def load_tasks(folder: Path, split: str) -> list[Task]:
    """The split's failed runs, the first question about each of its other outputs, and loops."""
    facts = {row["file"]: row["facts"] for row in read_rows(folder / "failures.jsonl")}
    asked = read_rows(folder / "queries.jsonl")
    queries = {row["file"]: row for row in reversed(asked) if row["answers"]}
    tasks = []
    for row in read_rows(folder / "files.jsonl"):
        name = row["file"]
        if row["split"] != split or row["type"] in _READ_WHOLE:
            continue
        command, files = _staged(row, (folder / "outputs" / name).read_bytes())
        if name in facts:
            tasks.append(Task(name, "failed run", command, [Round(files, facts[name])]))
        elif query := queries.get(name):
            answer = [part["text"] for part in query["answers"][0]]
            tasks.append(Task(name, "question", command, [Round(files, answer)], query["query"]))
    for suite in (loops.PYTEST, loops.NODE):
        rounds = [Round(*run) for run in loops.runs(suite)]
        tasks.append(Task(suite.command, "loop of five runs", suite.command, rounds))
    return [*sorted(tasks, key=lambda task: task.group), *_small_tasks()]


def _staged(row: dict[str, Any], output: bytes) -> tuple[str, dict[str, bytes]]:
    """A command and its files. In place of the real tool, a script prints what that printed."""
    program, *arguments = shlex.split(row["command"].replace("&&", ";").rpartition(";")[2])
    if program == "cat":
        name = Path(arguments[0]).name
        return f"cat {name}", {name: output}
    script = f"#!/bin/sh\ncat .recorded\nexit {row['exit_code']}\n".encode()
    program = Path(program).name
    return shlex.join([f"./{program}", *arguments]), {program: script, ".recorded": output}


def _small_tasks() -> Iterator[Task]:
    source = {"area.py": b"def area(width, height):\n    return width * heigth\n"}
    yield Task("read a file", SMALL, "cat area.py", [Round(source, ["width * heigth"])])
    yield Task("find a name", SMALL, "grep -rn 'def area' .", [Round(source, ["area.py:1"])])
    command = "python -c 'import area; area.area(2, 3)'"
    yield Task("short traceback", SMALL, command, [Round(source, ["NameError"])])
