"""Memory as texts to search: one for each session and category, with an event on each line."""

import time
from collections import Counter, defaultdict
from contextlib import suppress
from typing import NamedTuple

from ctxsieve.base.project import Project
from ctxsieve.memory.history import history
from ctxsieve.memory.journal import SUFFIX, MemoryEvent

MEMORY_PREFIX = "memory:"

_SHORT_NAME = 8
# Telling a decision from a wish takes understanding, so the user's words are stored unsorted, and
# a search for one of these kinds looks through all of them.
_SAID_BY_USER = "decision goal intent role constraint blocked-on blocker data"
_STORED_AS = dict.fromkeys(_SAID_BY_USER.split(), "user-prompt") | {"mcp_tool_call": "mcp"}


class Journal(NamedTuple):
    session: str
    name: str
    """Labels call the session by this."""
    version: str
    """It changes whenever an event is added."""


class MemorySource(NamedTuple):
    label: str
    events: list[MemoryEvent]
    """Each is one line of `text`."""

    @property
    def text(self) -> bytes:
        return "".join(map(_line, self.events)).encode()


def journals(project: Project) -> list[Journal]:
    """This reads no journal, so it is cheap enough to call before each search."""
    versions = {}
    for path in project.memory.glob(f"*{SUFFIX}"):
        with suppress(FileNotFoundError):  # It may have been purged meanwhile.
            status = path.stat()
            versions[path.stem] = f"{status.st_size}:{status.st_mtime_ns}"
    # Some hosts start their ids with the time, so the short form can be ambiguous.
    sharing = Counter(session[:_SHORT_NAME] for session in versions)
    short = {each: each[:_SHORT_NAME] for each in versions if sharing[each[:_SHORT_NAME]] == 1}
    return [Journal(each, short.get(each, each), version) for each, version in versions.items()]


def sources(project: Project, journal: Journal) -> list[MemorySource]:
    by_category = defaultdict(list)
    for event in history(project, journal.session).events:
        by_category[event.category].append(event)
    return [
        MemorySource(f"{MEMORY_PREFIX}{category}:{journal.name}", events)
        for category, events in by_category.items()
    ]


def events_in(project: Project, label: str) -> list[MemoryEvent]:
    """Return the event on each line of a source, or none if the source is not memory."""
    named = (journal for journal in journals(project) if label.endswith(f":{journal.name}"))
    found = (source for journal in named for source in sources(project, journal))
    return next((source.events for source in found if source.label == label), [])


def events(project: Project) -> list[MemoryEvent]:
    """Return the events of all the project's sessions, oldest first."""
    histories = (history(project, journal.session) for journal in journals(project))
    return sorted((event for each in histories for event in each.events), key=lambda e: e.time)


def answering(category: str) -> tuple[str, ...]:
    """Return the stored categories that a search for `category` covers."""
    return (category, _STORED_AS[category]) if category in _STORED_AS else (category,)


def _line(event: MemoryEvent) -> str:
    moment = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(event.time))
    return f"{moment} {event.category}: {' '.join(event.text.split())}\n"
