"""Everything that one run of a hook knows."""

import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base import callers
from ctxsieve.base.project import Project, current_project, session_name
from ctxsieve.base.settings import Settings, in_project, load_settings
from ctxsieve.hosts.host import Host
from ctxsieve.hosts.wire import Json, folder_of, session_of


class Hook(NamedTuple):
    host: Host
    payload: Json
    settings: Settings
    project: Project
    session: str
    reader: str = ""
    """This names the agent or subagent that will read the reply, if the host tells us."""

    @property
    def command_note(self) -> str:
        """In Claude Code, this note says who runs a shell command and where it starts."""
        if not (self.host.is_claude and self.payload.get("tool_name") == self.host.shell_tool):
            return ""
        command = str(self.payload.get("tool_input", {}).get("command", ""))
        return callers.of_command(self.session, command, self.reader)

    def announce(self, subject: str) -> None:
        """Tell the server, the exit trap or a later hook where the agent is, and who it is."""
        start = str(self.project.workdir)
        folder = folder_of(self.payload) or start
        caller = callers.Caller(start, folder, self.session, time.time(), self.reader)
        callers.write(self.settings, subject, caller)

    def note(self, subject: str) -> Path:
        """In this file one hook leaves word for a later one of the same session."""
        return self.project.memory / f"{self.session}.{subject}"


def open_hook(host: Host, payload: Json, kind: str = "") -> Hook:
    settings = load_settings()
    if not host.is_claude:  # An agent that Claude Code has started inherits this variable.
        settings = settings._replace(environ={**settings.environ, "CLAUDE_PROJECT_DIR": ""})
    project = current_project(settings, folder_of(payload))
    if kind != "permission":  # A fault in the project's file must not lift an ask rule.
        settings = in_project(settings, project.root)
    hook = Hook(host, payload, settings, project, session_name(session_of(payload)))
    reader = str(payload.get("agent_id") or "main")
    with suppress(OSError):  # After a compaction an agent has forgotten what it saw, and is new.
        reader += f" {hook.note('compaction').read_text()}"
    return hook._replace(reader=reader) if host.names_readers else hook
