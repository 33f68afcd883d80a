"""One append-only file of events for each session.

Hooks write plain facts and never read them back. Whatever takes history to tell, such as an error
being resolved, is worked out by the reader.
"""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ctxsieve.base.private import append_record, read_records
from ctxsieve.base.project import Project, session_name
from ctxsieve.text.plain import from_string

SUFFIX = ".jsonl"

_PROSE = ("user-prompt", "plan", "agent-finding", "task")
_PROSE_CHARS = 20_000  # This holds a long specification, or both ends of a pasted log.
_FACT_CHARS = 600

Status = Literal["pending", "in progress", "closed"]


class Step(NamedTuple):
    """One command of a script, by which a failure is matched with a later success."""

    words: tuple[str, ...]
    folder: str
    """It is relative to the project's root."""


class Task(NamedTuple):
    id: str
    text: str
    """It is empty in an update that names the task by its id alone."""
    status: Status


class Details(NamedTuple):
    """Later events are compared with these. An event's text is only for readers."""

    changed: str = ""
    """The path of a file that was changed."""
    steps: tuple[Step, ...] = ()
    """An error has the steps that may have failed, and a success those that must have passed."""
    tasks: tuple[Task, ...] = ()
    replaces_tasks: bool = False


class Fact(NamedTuple):
    category: str
    """The manual lists the categories, such as `user-prompt`, `file` and `error`."""
    text: str
    details: Details = Details()


class MemoryEvent(NamedTuple):
    time: float
    category: str
    text: str
    details: Details = Details()


def remember(
    project: Project, session: str, category: str, text: str, details: Details = Details()
) -> None:
    """`text` is masked here. Whoever makes `details` makes them of masked text."""
    # Masking comes first, since half a credential is no longer recognised.
    text = from_string(text).decode().strip()
    half = (_PROSE_CHARS if category in _PROSE else _FACT_CHARS) // 2
    if len(text) > 2 * half:
        text = f"{text[:half]} … {text[-half:]}"
    if text:
        record = {"time": time.time(), "category": category, "text": text}
        given = {name: value for name, value in details._asdict().items() if value}
        with suppress(OSError):  # A full disk should cost a memory, but not the reply.
            append_record(_file(project, session), record | given)


def recorded(project: Project, session: str) -> Iterator[MemoryEvent]:
    """Yield the session's events as hooks wrote them, oldest first."""
    for record in read_records(_file(project, session)):
        details = _from_key(record) if "key" in record else _details(record)
        yield MemoryEvent(record["time"], record["category"], record["text"], details)


def forget(project: Project, session: str) -> None:
    for path in project.memory.glob(f"{session_name(session)}.*"):
        path.unlink(missing_ok=True)


def status_of(word: str) -> Status:
    """Translate any host's word for the status of a task."""
    if word in ("completed", "done", "cancelled", "deleted"):
        return "closed"
    return "in progress" if word.startswith("in") else "pending"


def _file(project: Project, session: str) -> Path:
    return project.memory / (session_name(session) + SUFFIX)


def _details(record: dict[str, Any]) -> Details:
    return Details(
        record.get("changed", ""),
        tuple(Step(tuple(words), folder) for words, folder in record.get("steps", ())),
        tuple(Task(*task) for task in record.get("tasks", ())),
        record.get("replaces_tasks", False),
    )


def _from_key(record: dict[str, Any]) -> Details:
    """The first journal format has one string, `key`, whose meaning depends on the category."""
    key, category = record["key"], record["category"]
    if category in ("file", "rule"):
        return Details(changed=key)
    if category != "task":
        commands = filter(None, key.split(" && "))
        return Details(steps=tuple(Step(tuple(each.split()), ".") for each in commands))
    # The key is "list" or "#" and an id, and each line reads "[status] text".
    is_list = key == "list"
    lines = (line.removeprefix("[").partition("]") for line in record["text"].split("\n"))
    tasks = (
        Task(f"list {number}" if is_list else key[1:], text.strip(), status_of(status))
        for number, (status, _, text) in enumerate(lines)
    )
    return Details(tasks=tuple(tasks), replaces_tasks=is_list)
