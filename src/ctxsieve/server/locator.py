"""Finds the project, the folder and the conversation that a call belongs to.

The folder that a server starts in is only a guess: editors start it anywhere, and an agent may
move to a worktree. So the client's roots and the hooks' notes are consulted for each call.
"""

import os
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError

from ctxsieve.base import callers
from ctxsieve.base.callers import Caller
from ctxsieve.base.errors import UserError
from ctxsieve.base.project import Project, followed, is_named, project_at
from ctxsieve.base.settings import Settings, in_project
from ctxsieve.hosts.records import host_named
from ctxsieve.store.workspace import NO_CONVERSATION, Workspace

Context = ServerRequestContext[Any, Any]

_CALL_ID = "claudecode/toolUseId"
_ROOTS = "roots"
_ROOTS_SECONDS = 2.0
_LAUNCHERS = 2  # So many programs, such as uv or a shim, may stand between the host and us.


class Locator:
    def __init__(self, start: Workspace, settings: Settings) -> None:
        """`settings` are those that hold before any project's own file is read."""
        self._settings = settings
        self._start = start
        self._workspaces: dict[Path, Workspace] = {}
        with suppress(UserError):  # Each call reports a faulty project file until it is corrected.
            in_project(settings, start.project.root)
            self._workspaces[start.project.folder] = start
        self._session = start.session if start.session != NO_CONVERSATION else os.urandom(8).hex()
        self._roots: list[Path] = []
        self._has_asked = False
        self._is_project_unknown = _started_outside_projects(settings, start.project)
        self._has_warned = False

    @property
    def settled(self) -> Workspace | None:
        """This is the workspace, unless a call is likely to name another."""
        return (
            None
            if self._is_project_unknown
            else self._start.seen_from(self._start.project, self._session)
        )

    def forget_roots(self) -> None:
        self._has_asked = False

    async def learn_roots(
        self, context: Context, asked: types.CallToolRequestParams
    ) -> types.InputRequiredResult | None:
        """Ask for the client's roots where they matter. Newer clients are asked in the reply."""
        session = context.session
        capabilities = session.client_capabilities
        if asked.input_responses is not None or asked.request_state:
            self._roots = _folders((asked.input_responses or {}).get(_ROOTS))
        elif capabilities and capabilities.roots is not None and self._needs_roots(asked):
            self._has_asked = True
            if not session.can_send_request:
                requests: types.InputRequests = {_ROOTS: types.ListRootsRequest()}
                return types.InputRequiredResult(input_requests=requests, request_state=_ROOTS)
            with suppress(MCPError, ValueError):
                request = types.ListRootsRequest()
                answer = await session.send_request(request, types.ListRootsResult, _ROOTS_SECONDS)
                self._roots = _folders(answer)
        return None

    def locate(self, context: Context) -> tuple[Workspace, str, str]:
        """Find a call's workspace and reader, and a warning if the project is a guess."""
        call_id = (context.meta or {}).get(_CALL_ID)
        exact = callers.take(self._settings, callers.of_call(call_id)) if call_id else None
        noted = exact or self._hosts_note()

        project, warning = self._start.project, ""
        if not is_named(self._settings):
            is_among_roots = any(map(project.workdir.is_relative_to, self._roots))
            if self._roots and (self._is_project_unknown or not is_among_roots):
                project = project_at(self._settings, self._roots[0])
            elif self._is_project_unknown and noted:
                project = project_at(self._settings, Path(noted.project))
            elif self._is_project_unknown and not self._has_warned:
                self._has_warned, warning = True, _warning(project)
        workspace = self._workspace(project)
        if exact and os.path.isdir(exact.folder):
            project = followed(project, self._settings, Path(exact.folder))
        # A host's process may serve several projects, and its note is about the latest.
        is_ours = noted and (exact or Path(noted.project).is_relative_to(project.root))
        session = noted.session if noted and is_ours else self._session
        view = workspace.seen_from(project._replace(added=tuple(self._roots)), session)
        return view, exact.reader if exact else "", warning

    def rest(self) -> None:
        for workspace in self._workspaces.values():
            workspace.rest()

    def _needs_roots(self, asked: types.CallToolRequestParams) -> bool:
        """The roots name the project, and also any folder that the user has added to it."""
        project = self._start.project._replace(added=tuple(self._roots))
        path = os.path.normpath(project.workdir / str((asked.arguments or {}).get("path", "")))
        return not (self._has_asked or is_named(self._settings)) or not project.holds(Path(path))

    def _workspace(self, project: Project) -> Workspace:
        if project.folder not in self._workspaces:
            settings = in_project(self._settings, project.root)
            self._workspaces[project.folder] = Workspace(settings, project)
        return self._workspaces[project.folder]

    def _hosts_note(self) -> Caller | None:
        for pid, started in self._ancestors:
            # An older note is about another process that had the same id.
            note = callers.read(self._settings, f"process-{pid}")
            if note and note.time >= started:
                return note
        host = self._settings.platform
        return callers.read(self._settings, f"host-{host}") if self._is_project_unknown else None

    @cached_property
    def _ancestors(self) -> list[tuple[int, float]]:
        import psutil

        with suppress(psutil.Error):
            parents = psutil.Process().parents()[: 1 + _LAUNCHERS]
            return [(parent.pid, parent.create_time() - 1) for parent in parents]
        return []


def _started_outside_projects(settings: Settings, project: Project) -> bool:
    folder = project.workdir
    return not is_named(settings) and (
        folder in (settings.home.resolve(), folder.parent)
        or not host_named(settings.platform).starts_in_project
    )


def _warning(project: Project) -> str:
    return (
        f"[ctxsieve was not told the project, so it works in {project.workdir}, with one store for"
        " all that is done from there. Set CTXSIEVE_PROJECT_DIR in its MCP entry.]\n"
    )


def _folders(answer: object) -> list[Path]:
    roots = answer.roots if isinstance(answer, types.ListRootsResult) else []
    folders = (_path_of(str(root.uri)) for root in roots)
    return [folder.resolve() for folder in folders if os.path.isdir(folder)]


def _path_of(uri: str) -> Path:
    from urllib.request import url2pathname  # It is slow to import, and few clients send roots.

    # Editors write a drive's colon as %3A, which `url2pathname` does not take for one.
    return Path(url2pathname(re.sub(r"(?i)^/(\w)%3A", r"/\1:", urlsplit(uri).path)))
