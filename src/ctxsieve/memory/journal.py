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


class MemoryEvent(NamedTuple):
    """`text` is only for readers. Later events are compared with the fields after `time`."""

    category: str
    """The manual lists the categories, such as `user-prompt`, `file` and `error`."""
    text: str
    time: float = 0
    changed: str = ""
    """The path of a file that was changed."""
    steps: tuple[Step, ...] = ()
    """An error has the steps that may have failed, and a success those that must have passed."""
    tasks: tuple[Task, ...] = ()
    replaces_tasks: bool = False


def remember(project: Project, session: str, event: MemoryEvent) -> None:
    """The event's `text` is masked here. Its other fields must be made of masked text."""
    # Masking comes first, since half a credential is no longer recognised.
    text = from_string(event.text).decode().strip()
    half = (_PROSE_CHARS if event.category in _PROSE else _FACT_CHARS) // 2
    if len(text) > 2 * half:
        text = f"{text[:half]} … {text[-half:]}"
    if text:
        fields = event._replace(text=text, time=time.time())._asdict()
        with suppress(OSError):  # A full disk should cost a memory, but not the reply.
            append_record(_file(project, session), {k: v for k, v in fields.items() if v})


def recorded(project: Project, session: str) -> Iterator[MemoryEvent]:
    """Yield the session's events as hooks wrote them, oldest first."""
    for record in read_records(_file(project, session)):
        if (key := record.pop("key", None)) is not None:
            record |= _from_key(key, record["category"], record["text"])
        steps = tuple(Step(tuple(words), folder) for words, folder in record.pop("steps", ()))
        tasks = tuple(Task(*task) for task in record.pop("tasks", ()))
        yield MemoryEvent(**record, steps=steps, tasks=tasks)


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


def _from_key(key: str, category: str, text: str) -> dict[str, Any]:
    """Release 0.1 wrote one string, `key`, whose meaning depends on the category."""
    if category in ("file", "rule"):
        return {"changed": key}
    if category != "task":
        return {"steps": [(command.split(), ".") for command in key.split(" && ") if command]}
    # The key is "list" or "#" and an id, and each line reads "[status] text".
    is_list = key == "list"
    lines = (line.removeprefix("[").partition("]") for line in text.split("\n"))
    tasks = [
        (f"list {number}" if is_list else key[1:], title.strip(), status_of(status))
        for number, (status, _, title) in enumerate(lines)
    ]
    return {"tasks": tasks, "replaces_tasks": is_list}
