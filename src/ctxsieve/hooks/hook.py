"""Everything that one run of a hook knows."""

import sys
from typing import NamedTuple

from ctxsieve.hosts.records import Host
from ctxsieve.hosts.wire import Dialect, Json, folder_of, session_of
from ctxsieve.memory.journal import session_name
from ctxsieve.project import Project, current_project
from ctxsieve.settings import Settings, load_settings


class Hook(NamedTuple):
    host: Host
    dialect: Dialect
    payload: Json
    settings: Settings
    project: Project
    session: str


def open_hook(host: Host, payload: Json) -> Hook:
    settings, folder = load_settings(), folder_of(payload)
    if host.workspace and folder:  # as the server is told
        settings = settings._replace(environ={**settings.environ, host.workspace: folder})
    project = current_project(settings, folder)
    return Hook(
        host, dialect_of(host), payload, settings, project, session_name(session_of(payload))
    )


def dialect_of(host: Host) -> Dialect:
    module = f"ctxsieve.hosts.dialects.{host.dialect}"
    __import__(module)
    dialect: Dialect = sys.modules[module].DIALECT
    return dialect
