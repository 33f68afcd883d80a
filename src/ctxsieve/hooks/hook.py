"""Everything that one run of a hook knows."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base import callers
from ctxsieve.base.private import write_atomically
from ctxsieve.base.project import Project, current_project
from ctxsieve.base.settings import Settings, in_project, load_settings
from ctxsieve.hosts.dialects import dialect_of
from ctxsieve.hosts.host import Host
from ctxsieve.hosts.wire import Dialect, Json, folder_of, session_of
from ctxsieve.memory.event import Category, Details
from ctxsieve.memory.journal import remember, session_name
from ctxsieve.store import ledger
from ctxsieve.text.budget import size

# Any agent that Claude Code has started has it too, wherever that agent works.
_INHERITED = "CLAUDE_PROJECT_DIR"


class Hook(NamedTuple):
    host: Host
    dialect: Dialect
    payload: Json
    settings: Settings
    project: Project
    session: str

    @property
    def reader(self) -> str:
        """The agent or subagent that will read the reply, or nothing if we cannot tell.

        An agent whose context has been compacted has forgotten what it saw, so it is a new reader.
        """
        if not self.host.names_readers:
            return ""
        agent = str(self.payload.get("agent_id") or "main")
        try:
            return f"{agent} {self.note('compaction').read_text()}"
        except OSError:
            return agent

    def announce(self, subject: str) -> None:
        """Tell the server or the exit trap where the agent is, and who it is."""
        start = str(self.project.workdir)
        folder = folder_of(self.payload) or start
        place = callers.Caller(start, folder, self.session, time.time(), self.reader)
        callers.write(self.settings, subject, place)

    def note_compaction(self) -> None:
        with suppress(OSError):
            write_atomically(self.note("compaction"), os.urandom(4).hex().encode())

    def remember(self, category: Category, text: str, details: Details = Details()) -> None:
        if self.settings.memory:
            with suppress(OSError):  # a full disk costs a memory, not the reply
                remember(self.project, self.session, category, text, details)

    def accounted(self, what: str, text: str) -> str:
        """`text`, entered in the ledger as a cost."""
        if text:
            ledger.record(self.project.ledger, self.session, what, returned=size(text))
        return text

    def note(self, subject: str) -> Path:
        """Where one hook leaves word for a later one of the same session."""
        return self.project.memory / f"{self.session}.{subject}"


def open_hook(host: Host, payload: Json, moment: str = "") -> Hook:
    settings = load_settings()
    if host.project_variable != _INHERITED and _INHERITED in settings.environ:
        settings = settings._replace(environ={**settings.environ, _INHERITED: ""})
    project = current_project(settings, folder_of(payload))
    if moment != "permission":  # a fault in the project's file must not lift an ask rule
        settings = in_project(settings, project.root)
    return Hook(
        host, dialect_of(host), payload, settings, project, session_name(session_of(payload))
    )
