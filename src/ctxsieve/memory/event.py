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
    """Relative to the project's root."""


class Task(NamedTuple):
    id: str
    text: str
    """Empty in an update that names the task by its id alone."""
    status: Status


class Details(NamedTuple):
    """What later events are compared with. An event's text is only for readers."""

    changed: str = ""
    """The path of a file that was changed."""
    steps: tuple[Step, ...] = ()
    """Of an error, those that may have failed. Of a success, those that must have succeeded."""
    tasks: tuple[Task, ...] = ()
    replaces_tasks: bool = False


class Fact(NamedTuple):
    category: Category
    text: str
    details: Details = Details()


class MemoryEvent(NamedTuple):
    time: float
    session: str
    category: Category
    text: str
    details: Details = Details()


def status_of(word: str) -> Status:
    """From any host's word for it."""
    if word in ("completed", "done", "cancelled", "deleted"):
        return "closed"
    return "in progress" if word.startswith("in") else "pending"
