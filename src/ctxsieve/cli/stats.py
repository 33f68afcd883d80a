"""`stats`, and `statusline` for Claude Code's status bar."""

import sys
from argparse import Namespace

from ctxsieve.base.project import current_project
from ctxsieve.hosts.wire import parsed, session_of
from ctxsieve.reports.stats import report, verdict
from ctxsieve.store import ledger
from ctxsieve.store.workspace import Workspace


def stats(args: Namespace, workspace: Workspace) -> None:
    print(report(workspace.project))


def statusline(args: Namespace, workspace: Workspace) -> None:
    given = "" if sys.stdin.isatty() else sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    payload = parsed(given.strip())
    payload = payload if isinstance(payload, dict) else {}
    folder = (payload.get("workspace") or {}).get("project_dir") or payload.get("cwd")
    if saved := ledger.balances(current_project(workspace.settings, folder).ledger):
        chat, total = verdict(saved.get(session_of(payload), 0)), verdict(sum(saved.values()))
        print(f"ctxsieve (estimate): {chat} in this chat, {total} in this project")
    else:
        print("ctxsieve: nothing condensed yet")
