"""Memory as texts to search: one for each session and category, with an event on each line."""

import os
import time
from collections import Counter, defaultdict
from typing import NamedTuple

from ctxsieve.base.project import Project
from ctxsieve.memory.event import Category, MemoryEvent
from ctxsieve.memory.history import history
from ctxsieve.memory.journal import SUFFIX

MEMORY_PREFIX = "memory:"

_SHORT_NAME = 8
# Telling a decision from a wish takes understanding, so the user's words are stored unsorted, and
# a search for one of these kinds looks through all of them.
_SAID_BY_USER = "decision goal intent role constraint blocked-on blocker data"
_ALSO = dict.fromkeys(_SAID_BY_USER.split(), "user-prompt") | {"mcp_tool_call": "mcp"}


class Journal(NamedTuple):
    session: str
    name: str
    """What labels call the session."""
    version: str
    """Changes whenever an event is added."""


class MemorySource(NamedTuple):
    label: str
    session: str
    category: Category
    events: list[MemoryEvent]
    """The first is on line 1 of `text`, and so on."""

    @property
    def text(self) -> bytes:
        return "".join(map(_line, self.events)).encode()


def journals(project: Project) -> list[Journal]:
    """Cheap enough to ask before each search, as no journal is read."""
    versions = {}
    for path in project.memory.glob(f"*{SUFFIX}"):
        try:
            status = os.stat(path)
        except FileNotFoundError:  # purged meanwhile
            continue
        versions[path.stem] = f"{status.st_size}:{status.st_mtime_ns}"
    # Some hosts start their ids with the time, so the short form can be ambiguous.
    sharing = Counter(session[:_SHORT_NAME] for session in versions)
    return [
        Journal(
            session, short if sharing[short := session[:_SHORT_NAME]] == 1 else session, version
        )
        for session, version in versions.items()
    ]


def sources(project: Project, journal: Journal) -> list[MemorySource]:
    by_category = defaultdict(list)
    for event in history(project, journal.session).events:
        by_category[event.category].append(event)
    return [
        MemorySource(f"{MEMORY_PREFIX}{category}:{journal.name}", journal.session, category, events)
        for category, events in by_category.items()
    ]


def events_in(project: Project, label: str) -> list[MemoryEvent]:
    """The event on each line of the source with this label. Nothing if that is no memory."""
    named = (journal for journal in journals(project) if label.endswith(f":{journal.name}"))
    found = (source for journal in named for source in sources(project, journal))
    return next((source.events for source in found if source.label == label), [])


def events(project: Project) -> list[MemoryEvent]:
    """The events of all the project's sessions, oldest first."""
    histories = (history(project, journal.session) for journal in journals(project))
    return sorted((event for each in histories for event in each.events), key=lambda e: e.time)


def answering(category: str) -> tuple[str, ...]:
    """The stored categories that a search for `category` covers."""
    return (category, _ALSO[category]) if category in _ALSO else (category,)


def _line(event: MemoryEvent) -> str:
    moment = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(event.time))
    return f"{moment} {event.category}: {' '.join(event.text.split())}\n"
