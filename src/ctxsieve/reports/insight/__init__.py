"""A local page that shows what the agent was sent, and what that saved or cost."""

import json
import sys
import time
import webbrowser
from datetime import date, datetime
from pathlib import Path

import jinja2

from ctxsieve import __version__
from ctxsieve.base.errors import UserError
from ctxsieve.base.private import read_records, write_atomically
from ctxsieve.memory.searchable import events
from ctxsieve.reports import stats
from ctxsieve.reports.insight.effects import effects, habits
from ctxsieve.reports.insight.original import Gap, MarkedLine, marked
from ctxsieve.store import ledger, reading, runs
from ctxsieve.store.workspace import Workspace
from ctxsieve.text.budget import size

# These keep the page to some megabytes. It says so wherever one applies.
_MAX_RUNS = 2000
_MAX_ORIGINALS = 200
_MAX_SOURCES = 200
_MAX_EVENTS = 200
_MAX_SEARCHES = 50


def write_page(workspace: Workspace, path: Path | None = None) -> Path:
    project = workspace.project
    path = path or project.insight
    if path.is_dir():
        raise UserError(f"{path} is a folder; name a file, such as {path / 'insight.html'}")
    entries = ledger.entries(project.ledger)
    searches = [search for search in read_records(project.searches) if "reply" in search]
    found = effects(runs.replies(project), entries, searches)
    midnight = datetime.combine(date.today(), datetime.min.time()).timestamp()
    # Today's runs come first in the queue for room on the page.
    queue = sorted(found, key=lambda effect: effect.sent.time < midnight)
    listed = {effect.sent.label for effect in queue[:_MAX_RUNS]}
    digested = {effect.sent.label for effect in found}
    sources = reading.outputs(workspace)
    stored = {output.label: output for output in sources}

    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, "."), autoescape=True, trim_blocks=True
    )
    pages.filters |= {"amount": stats.amount, "when": _when, "size": size, "quoted": json.dumps}
    page = pages.get_template("page.html").render(
        version=__version__,
        root=project.root,
        now=time.time(),
        midnight=midnight,
        accounts={
            "today": stats.by_tool([entry for entry in entries if entry.time >= midnight]),
            "ever": stats.by_tool(entries),
        },
        effects=[effect for effect in found if effect.sent.label in listed],
        run_count=len(found),
        whole=[each for each in sources if each.run and each.label not in digested][:_MAX_RUNS],
        originals={
            e.sent.label: _original(stored.get(e.sent.label), e.sent)
            for e in queue[:_MAX_ORIGINALS]
        },
        habits=habits(found),
        searches=searches[::-1][:_MAX_SEARCHES],
        search_count=len(searches),
        sources=sources[:_MAX_SOURCES],
        source_count=len(sources),
        events=(remembered := events(project))[-_MAX_EVENTS:],
        event_count=len(remembered),
    )
    write_atomically(path, page.encode("utf-8", "replace"))
    return path


def open_page(workspace: Workspace, path: Path) -> bool:
    """Without a display, Python would start a text browser in the agent's terminal."""
    displays = map(workspace.settings.environ.get, ("DISPLAY", "WAYLAND_DISPLAY"))
    return (sys.platform != "linux" or any(displays)) and webbrowser.open(path.absolute().as_uri())


def _original(output: reading.Stored | None, sent: runs.Sent) -> list[MarkedLine | Gap]:
    """Empty if the output is no longer stored."""
    return list(marked(output.text(), sent)) if output else []


def _when(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))
