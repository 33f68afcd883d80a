"""With no command, `ctxsieve` is the MCP server."""

from argparse import Namespace

from ctxsieve.base.project import Project
from ctxsieve.base.settings import Settings, load_settings
from ctxsieve.cli.options import with_options
from ctxsieve.server import app
from ctxsieve.store.workspace import Workspace


def serve(args: Namespace, settings: Settings, project: Project) -> None:
    app.serve(Workspace(settings, project), with_options(load_settings(settings.environ), args))
