"""What a journal holds."""

from typing import Literal, NamedTuple

Category = Literal[
    "user-prompt",
    "decision",
    "rejected-approach",
    "file",
    "rule",
    "command",
    "git",
    "env",
    "cwd",
    "error",
    "error-resolution",
    "iteration-loop",
    "task",
    "plan",
    "skill",
    "subagent",
    "agent-finding",
    "mcp",
    "external-ref",
    "latency",
    "compaction",
    "session-resume",
]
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
    category: Category
    text: str
    details: Details = Details()


class MemoryEvent(NamedTuple):
    time: float
    category: Category
    text: str
    details: Details = Details()


def status_of(word: str) -> Status:
    """Translate any host's word for the status of a task."""
    if word in ("completed", "done", "cancelled", "deleted"):
        return "closed"
    return "in progress" if word.startswith("in") else "pending"
