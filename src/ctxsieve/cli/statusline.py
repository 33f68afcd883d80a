"""`statusline`: one line for Claude Code's status bar."""

import argparse
import sys

from ctxsieve.base.project import current_project
from ctxsieve.base.settings import Settings
from ctxsieve.cli.options import Commands
from ctxsieve.hosts.wire import parsed, session_of
from ctxsieve.reports import stats
from ctxsieve.store import ledger


def register(commands: Commands) -> None:
    summary = "print the bytes saved, for a status line: JSON on stdin"
    commands.add_parser("statusline", help=summary).set_defaults(run=_statusline)


def _statusline(args: argparse.Namespace, settings: Settings) -> int:
    given = "" if sys.stdin.isatty() else sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    payload = parsed(given.strip())
    payload = payload if isinstance(payload, dict) else {}
    folder = (payload.get("workspace") or {}).get("project_dir") or payload.get("cwd")
    entries = ledger.entries(current_project(settings, folder).ledger)
    if not any(entry.baseline for entry in entries):
        print("ctxsieve: nothing condensed yet")
        return 0
    chat = [entry for entry in entries if entry.session == session_of(payload)]
    print(f"ctxsieve: {_balance(chat)} in this chat, {_balance(entries)} in this project")
    return 0


def _balance(entries: list[ledger.Entry]) -> str:
    """Net of all that we have added, as in `stats`."""
    _, returned, baseline = stats.totals(entries)
    difference = abs(baseline - returned)
    amount = f"{difference / 1e6:.1f} MB" if difference >= 1e6 else f"{difference / 1e3:.1f} KB"
    if returned >= baseline:
        return f"cost {amount}"
    return f"saved {amount} ({difference / baseline:.0%})"
