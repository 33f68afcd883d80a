"""With no command, `ctxsieve` is the MCP server."""

from argparse import Namespace

from ctxsieve.base.settings import load_settings
from ctxsieve.cli.options import with_options
from ctxsieve.server import app
from ctxsieve.store.workspace import Workspace


def serve(args: Namespace, workspace: Workspace) -> None:
    app.serve(workspace, with_options(load_settings(workspace.settings.environ), args))
