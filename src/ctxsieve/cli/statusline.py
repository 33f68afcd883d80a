"""`statusline`: one line for Claude Code's status bar."""

import argparse
import sys

from ctxsieve.base.project import current_project
from ctxsieve.base.settings import Settings
from ctxsieve.cli.options import Commands
from ctxsieve.hosts.wire import parsed, session_of
from ctxsieve.reports.stats import amount
from ctxsieve.store import ledger


def register(commands: Commands) -> None:
    summary = "print the bytes saved, for a status line: JSON on stdin"
    commands.add_parser("statusline", help=summary).set_defaults(run=_statusline)


def _statusline(args: argparse.Namespace, settings: Settings) -> int:
    given = "" if sys.stdin.isatty() else sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    payload = parsed(given.strip())
    payload = payload if isinstance(payload, dict) else {}
    folder = (payload.get("workspace") or {}).get("project_dir") or payload.get("cwd")
    balances = ledger.balances(current_project(settings, folder).ledger)
    whole, chat = (
        balances.get(key, ledger.Balance()) for key in (ledger.PROJECT, session_of(payload))
    )
    if whole.baseline:
        print(f"ctxsieve: {_net(chat)} in this chat, {_net(whole)} in this project")
    else:
        print("ctxsieve: nothing condensed yet")
    return 0


def _net(balance: ledger.Balance) -> str:
    """Net of all that we have added, as in `stats`."""
    saved = balance.baseline - balance.returned
    if saved <= 0:
        return f"cost {amount(-saved)}"
    return f"saved {amount(saved)} ({saved / balance.baseline:.0%})"
