"""Keeps the digest that was sent for a stored output, and how its command last ended.

Each record is a small file of its own, because hooks write them and hooks open no database.
"""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ctxsieve.base.private import write_atomically
from ctxsieve.base.project import Project, key_of
from ctxsieve.base.run import Run
from ctxsieve.shell.purpose import parts_of

_COMPARABLE_SECONDS = 4 * 3600  # A terminal has no conversations, so only age separates tasks.


class Sent(NamedTuple):
    """A digest as the agent got it."""

    label: str
    session: str
    time: float
    command: str
    status: str
    reply: str
    lines: list[tuple[int, int]]
    """The reply shows these ranges of the output."""
    stored: int
    baseline: int


class Ending(NamedTuple):
    """How a command last ended in a conversation."""

    label: str
    """It is empty if the output was too small to store."""
    outcomes: dict[str, Any]
    """For each reader, this says what had failed when it last saw the command run."""


def keep_reply(project: Project, sent: Sent) -> None:
    _write(project.runs / f"{key_of(sent.label)}.reply", sent._asdict())


def replies(project: Project) -> list[Sent]:
    """List the digests that were sent, newest first."""
    found = []
    for record in map(_read, project.runs.glob("*.reply")):
        with suppress(KeyError):
            found.append(Sent(*(record[field] for field in Sent._fields)))
    return sorted(found, key=lambda sent: -sent.time)


def last_ending(project: Project, session: str, run: Run) -> Ending | None:
    """Find how the same command ended last time, in the same folder and conversation."""
    record = _read(_outcome_file(project, session, run))
    if time.time() - record.get("time", 0) > _COMPARABLE_SECONDS:
        return None
    return Ending(record.get("label", ""), record.get("outcomes", {}))


def keep_ending(project: Project, session: str, run: Run, ending: Ending) -> None:
    record = {"session": session, "time": time.time(), **ending._asdict()}
    _write(_outcome_file(project, session, run), record)


def forget(project: Project, *, session: str | None = None, labels: set[str] | None = None) -> None:
    """Erase the records of one session, or those of some outputs, or all."""
    for path in project.runs.glob("*"):
        record = _read(path)
        has_label = labels is None or record.get("label") in labels
        if has_label and session in (None, record.get("session")):
            path.unlink(missing_ok=True)


def _outcome_file(project: Project, session: str, run: Run) -> Path:
    """`cat check; ./check` and `sed -i s/a/b/ x.c; ./check` are runs of the same thing."""
    parts = parts_of(run.command, Path(run.folder))
    runs = [repr((part.stages, str(part.folder))) for part in parts if part.role == "run"]
    return project.runs / f"{key_of(session, *runs or [run.folder, run.command.strip()])}.outcome"


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _write(path: Path, record: dict[str, Any]) -> None:
    with suppress(OSError):  # A full disk should cost this record, but not the reply.
        write_atomically(path, json.dumps(record).encode())
