"""Everything that one run of a hook knows."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.project import Project, current_project
from ctxsieve.base.settings import Settings, in_project, load_settings
from ctxsieve.hosts.dialects import dialect_of
from ctxsieve.hosts.records import Host
from ctxsieve.hosts.wire import Dialect, Json, folder_of, session_of
from ctxsieve.memory.journal import remember, session_name
from ctxsieve.store import ledger
from ctxsieve.text.budget import size


class Hook(NamedTuple):
    host: Host
    dialect: Dialect
    payload: Json
    settings: Settings
    project: Project
    session: str

    def remember(self, category: str, text: str, key: str = "") -> None:
        if self.settings.memory:
            with suppress(OSError):  # a full disk costs a memory, not the reply
                remember(self.project, self.session, category, text, key)

    def accounted(self, what: str, text: str) -> str:
        """`text`, entered in the ledger as a cost."""
        if text:
            with suppress(OSError):
                ledger.record(self.project.ledger, self.session, what, returned=size(text))
        return text

    def note(self, subject: str) -> Path:
        """Where one hook leaves word for a later one of the same session."""
        return self.project.memory / f"{self.session}.{subject}"


def open_hook(host: Host, payload: Json) -> Hook:
    settings, folder = load_settings(), folder_of(payload)
    if host.workspace and folder:  # as the server is told
        settings = settings._replace(environ={**settings.environ, host.workspace: folder})
    project = current_project(settings, folder)
    settings = in_project(settings, project.root)
    return Hook(
        host, dialect_of(host), payload, settings, project, session_name(session_of(payload))
    )
