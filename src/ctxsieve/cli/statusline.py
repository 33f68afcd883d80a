"""`statusline`: one line for Claude Code's status bar."""

import argparse
import sys

from ctxsieve.base.project import current_project
from ctxsieve.base.settings import Settings
from ctxsieve.cli.options import Commands
from ctxsieve.hosts.wire import parsed, session_of
from ctxsieve.reports.stats import verdict
from ctxsieve.store import ledger


def register(commands: Commands) -> None:
    summary = "print the estimated saving, for a status line: JSON on stdin"
    commands.add_parser("statusline", help=summary).set_defaults(run=_statusline)


def _statusline(args: argparse.Namespace, settings: Settings) -> int:
    given = "" if sys.stdin.isatty() else sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    payload = parsed(given.strip())
    payload = payload if isinstance(payload, dict) else {}
    folder = (payload.get("workspace") or {}).get("project_dir") or payload.get("cwd")
    if saved := ledger.balances(current_project(settings, folder).ledger):
        chat, project = verdict(saved.get(session_of(payload), 0)), verdict(sum(saved.values()))
        print(f"ctxsieve (estimate): {chat} in this chat, {project} in this project")
    else:
        print("ctxsieve: nothing condensed yet")
    return 0
