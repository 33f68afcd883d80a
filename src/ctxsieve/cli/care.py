"""`stats` and `purge`."""

import argparse
import sys

from ctxsieve.cli.options import Commands, add_project_option, open_workspace
from ctxsieve.errors import UserError
from ctxsieve.settings import Settings


def register(commands: Commands) -> None:
    stats = commands.add_parser("stats", help="show bytes stored, returned and saved")
    stats.set_defaults(run=_stats)

    purge = commands.add_parser("purge", help="erase what this project has stored")
    purge.add_argument("--session", help="erase only this session's share")
    purge.add_argument("--yes", action="store_true", help="do not ask")
    purge.set_defaults(run=_purge)

    for parser in (stats, purge):
        add_project_option(parser)


def _stats(args: argparse.Namespace, settings: Settings) -> int:
    from ctxsieve.stats import report

    print(report(open_workspace(args, settings).project))
    return 0


def _purge(args: argparse.Namespace, settings: Settings) -> int:
    from ctxsieve.purge import purge

    workspace = open_workspace(args, settings._replace(retrieval="bm25"))
    question = f"Erase what is stored for {workspace.project.root}? [y/N] "
    if not (args.yes or (sys.stdin.isatty() and input(question).lower() in ("y", "yes"))):
        raise UserError("nothing was erased; confirm, or pass --yes")
    print(purge(workspace, args.session))
    return 0
