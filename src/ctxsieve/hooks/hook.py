"""Everything that one run of a hook knows."""

import time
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

    @property
    def reader(self) -> str:
        """Name the agent or subagent that will read the reply, or nobody if we cannot tell.

        An agent whose context has been compacted has forgotten what it saw, so it is a new reader.
        """
        if not self.host.names_readers:
            return ""
        agent = str(self.payload.get("agent_id") or "main")
        try:
            return f"{agent} {self.note('compaction').read_text()}"
        except OSError:
            return agent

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
    return Hook(host, payload, settings, project, session_name(session_of(payload)))
