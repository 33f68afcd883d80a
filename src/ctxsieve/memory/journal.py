"""One append-only file of events for each session.

Hooks write plain facts and never read them back. Whatever takes history to tell, such as an error
being resolved, is worked out by the reader.
"""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.private import append_record, read_records
from ctxsieve.base.project import Project
from ctxsieve.text.plain import from_string

# Telling a decision from a wish takes understanding, so the user's words are stored unsorted, and
# a search for one of these kinds looks through all of them.
_SAID_BY_USER = (
    "decision",
    "goal",
    "intent",
    "role",
    "constraint",
    "blocked-on",
    "blocker",
    "data",
)
_ALSO = dict.fromkeys(_SAID_BY_USER, "user-prompt") | {"mcp_tool_call": "mcp"}

_PROSE = ("user-prompt", "plan", "agent-finding", "task")
_PROSE_CHARS = 20_000  # a long specification; of a pasted log, both ends
_FACT_CHARS = 600
_COMMANDS = ("command", "git", "env")
_LOOP_FAILURES = 3
_SUFFIX = ".jsonl"


class Event(NamedTuple):
    time: float
    session: str
    category: str
    text: str
    key: str = ""
    """What the event is about, where later ones supersede it: a changed file, a task, a command."""


class Document(NamedTuple):
    label: str
    session: str
    version: str
    read: Callable[[], bytes]


def answering(category: str) -> tuple[str, ...]:
    """The stored categories that a search for `category` covers."""
    return (category, _ALSO[category]) if category in _ALSO else (category,)


def remember(project: Project, session: str, category: str, text: str, key: str = "") -> None:
    # Masking comes first, since half a credential is no longer recognised.
    text, key = (from_string(part).decode().strip() for part in (text, key))
    half = (_PROSE_CHARS if category in _PROSE else _FACT_CHARS) // 2
    if len(text) > 2 * half:
        text = f"{text[:half]} … {text[-half:]}"
    if text:
        record = {"time": time.time(), "category": category, "text": text, "key": key[:_FACT_CHARS]}
        append_record(_file(project, session), record)


def history(project: Project, session: str) -> list[Event]:
    """The session's events, oldest first."""
    records = read_records(_file(project, session))
    return list(_interpreted(Event(session=session, **record) for record in records))


def events(project: Project) -> list[Event]:
    """The events of all the project's sessions, oldest first."""
    found = (event for session in _sessions(project) for event in history(project, session))
    return sorted(found, key=lambda event: event.time)


def documents(project: Project) -> Iterator[Document]:
    """Each session as a text to index, one event on a line."""
    sessions = _sessions(project)
    # Some hosts start their ids with the time, so the short form can be ambiguous.
    sharing = Counter(session[:8] for session in sessions)
    for session, version in sessions.items():
        name = session[:8] if sharing[session[:8]] == 1 else session
        yield Document(f"memory:{name}", session, version, partial(_as_text, project, session))


def open_errors(events: Iterable[Event]) -> list[Event]:
    """The last failure of each command that has not succeeded since, oldest first."""
    errors: dict[str, Event] = {}
    for event in events:
        if event.key and event.category in ("error", "error-resolution"):
            errors.pop(event.key, None)
            if event.category == "error":
                errors[event.key] = event
    return list(errors.values())


def forget(project: Project, session: str) -> None:
    for path in project.memory.glob(f"{session_name(session)}.*"):
        path.unlink(missing_ok=True)


def session_name(session: str) -> str:
    """A host's session id, made safe to use as a file name."""
    return "".join(c if (c.isascii() and c.isalnum()) or c == "-" else "_" for c in session[-120:])


def _file(project: Project, session: str) -> Path:
    return project.memory / (session_name(session) + _SUFFIX)


def _sessions(project: Project) -> dict[str, str]:
    """Each session, with a version that changes whenever its file does."""
    found = {}
    for path in project.memory.glob(f"*{_SUFFIX}"):
        try:
            status = os.stat(path)
        except FileNotFoundError:  # purged meanwhile
            continue
        found[path.stem] = f"{status.st_size}:{status.st_mtime_ns}"
    return found


def _interpreted(recorded: Iterable[Event]) -> Iterator[Event]:
    """Adds what follows from the order of events, and drops immediate repeats."""
    failures: Counter[str] = Counter()
    previous = None
    for event in recorded:
        if event[2:] != previous:
            yield event
        previous = event[2:]
        if event.key and event.category == "error":
            failures[event.key] += 1
            if failures[event.key] == _LOOP_FAILURES:
                text = f"{event.key} failed {_LOOP_FAILURES} times running"
                yield event._replace(category="iteration-loop", text=text)
        elif event.key and event.category in _COMMANDS:
            # A run of all the tests also settles the failure of one of them.
            jobs = tuple(f"{job} " for job in event.key.split(" && "))
            for key in [key for key in failures if f"{key} ".startswith(jobs)]:
                del failures[key]
                text = f"{key} succeeds again, as `{event.text}`"
                yield event._replace(category="error-resolution", text=text, key=key)


def _as_text(project: Project, session: str) -> bytes:
    return "".join(
        f"{time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime(event.time))} "
        f"{event.category}: {' '.join(event.text.split())}\n"
        for event in history(project, session)
    ).encode()
