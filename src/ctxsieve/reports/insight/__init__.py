"""A local page that shows what the agent was sent, and what that saved or cost."""

import os
import shlex
import sys
import time
import webbrowser
from datetime import date, datetime
from functools import partial
from pathlib import Path

import jinja2
import tomlkit

from ctxsieve import __version__
from ctxsieve.base.budgets import READ_BYTES
from ctxsieve.base.errors import UserError
from ctxsieve.base.private import read_records, write_atomically
from ctxsieve.memory.searchable import events
from ctxsieve.reports import stats
from ctxsieve.reports.insight.effects import by_command, effects, worth_leaving_alone
from ctxsieve.reports.insight.original import marked
from ctxsieve.store import ledger, reading, runs
from ctxsieve.store.reading.listing import listing
from ctxsieve.store.workspace import Workspace

# These keep the page to some megabytes. The newest runs and the costliest each get this many.
_LISTED_RUNS = 500
_RUNS_WITH_OUTPUT = 50


def write_page(workspace: Workspace, path: Path | None = None) -> Path:
    project, listed = workspace.project, workspace.settings.leave_alone
    path = Path(os.path.abspath(path or project.insight))
    if path.is_dir():
        raise UserError(f"{path} is a folder; name a file, such as {path / 'insight.html'}")
    charges = ledger.charges(ledger.entries(project.ledger))
    calls = effects(charges, runs.replies(project), reading.outputs(workspace))
    midnight = datetime.combine(date.today(), datetime.min.time()).timestamp()
    today = [call for call in calls if call.charges[0].entry.time >= midnight]
    advice = worth_leaving_alone(groups := by_command(calls), listed)
    newest = [call for call in reversed(calls) if call.outputs]
    costliest = sorted(range(len(newest)), key=lambda age: newest[age].total.saved)

    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, "."), autoescape=True, trim_blocks=True
    )
    pages.filters |= {"when": _when, "verdict": stats.verdict}
    page = pages.get_template("page.html").render(
        version=__version__,
        root=project.root,
        now=time.time(),
        midnight=midnight,
        method=stats.METHOD,
        periods={"today": by_command(today), "ever": groups},
        advice=advice,
        setting=tomlkit.dumps({"leave_alone": [*listed, *advice]}),
        runs=[(age, rank, newest[age]) for rank, age in enumerate(costliest)],
        listed_runs=_LISTED_RUNS,
        runs_with_output=_RUNS_WITH_OUTPUT,
        marked=marked,
        read_command=partial(_read_command, workspace),
        searches=[search for search in read_records(project.searches) if "reply" in search][::-1],
        stored=listing(workspace, READ_BYTES, lambda label: False),
        events=events(project)[::-1],
    )
    write_atomically(path, page.encode("utf-8", "replace"))
    return path


def open_page(workspace: Workspace, path: Path) -> bool:
    """Without a display, Python would start a text browser in the agent's terminal."""
    displays = map(workspace.settings.environ.get, ("DISPLAY", "WAYLAND_DISPLAY"))
    return (sys.platform != "linux" or any(displays)) and webbrowser.open(path.as_uri())


def _read_command(workspace: Workspace, output: reading.Stored) -> str:
    """Spell a command that prints all of an output, in a terminal that is in any folder."""
    limit = [f"--max-bytes={output.size + READ_BYTES}"] if output.size > READ_BYTES else []
    words = ["ctxsieve", "read", "--project", str(workspace.project.root), *limit]
    if "CTXSIEVE_DIR" in workspace.settings.environ:
        words = ["env", f"CTXSIEVE_DIR={workspace.settings.dir}", *words]
    return shlex.join([*words, output.label, "1", str(output.lines)])


def _when(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))
