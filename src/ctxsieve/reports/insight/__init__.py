"""A local page that shows what was stored, returned, remembered and searched."""

import sys
import time
import webbrowser
from pathlib import Path
from typing import NamedTuple

import jinja2

from ctxsieve import __version__, memory
from ctxsieve.base.private import read_records, write_atomically
from ctxsieve.digest import WHOLE_BYTES, digest, kept_lines
from ctxsieve.reports import stats
from ctxsieve.store import ledger
from ctxsieve.store.ledger import Entry
from ctxsieve.store.upkeep import MEMORY_PREFIX, catch_up
from ctxsieve.store.workspace import Workspace
from ctxsieve_retrieval import LISTS, Source

_MAX_SOURCES = 200
_MAX_DIGESTS = 5
_MAX_EVENTS = 200
_MAX_SEARCHES = 20
_MAX_LINES = 1500  # of a longer original, only the surroundings of kept lines are shown
_MAX_LINE = 400
_PERIODS = 24


class Bar(NamedTuple):
    name: str
    stored: int
    returned: int
    baseline: int


def write_page(workspace: Workspace, path: Path | None = None) -> Path:
    catch_up(workspace)
    project = workspace.project
    entries = ledger.entries(project.ledger)
    sources = workspace.index.sources()[::-1]
    outputs = [
        source
        for source in sources
        if source.size > WHOLE_BYTES
        and not source.origin
        and not source.label.startswith(MEMORY_PREFIX)
    ]
    pages = jinja2.Environment(loader=jinja2.PackageLoader(__name__, "."), autoescape=True)
    pages.filters |= {"size": _size, "when": _when}
    page = pages.get_template("page.html").render(
        version=__version__,
        root=project.root,
        now=time.time(),
        total=Bar("total", *stats.totals(entries)),
        periods=_over_time(entries),
        tools=[Bar(tool, *stats.totals(group)) for tool, group in stats.by_tool(entries).items()],
        sources=sources[:_MAX_SOURCES],
        source_count=len(sources),
        digests=[_side_by_side(workspace, source) for source in outputs[:_MAX_DIGESTS]],
        events=memory.events(project)[-_MAX_EVENTS:],
        searches=list(read_records(project.searches))[::-1][:_MAX_SEARCHES],
        lists=LISTS,
    )
    path = path or project.insight
    write_atomically(path, page.encode("utf-8", "replace"))
    return path


def open_page(workspace: Workspace, path: Path) -> bool:
    """Without a display, Python would start a text browser in the agent's terminal."""
    displays = map(workspace.settings.environ.get, ("DISPLAY", "WAYLAND_DISPLAY"))
    return (sys.platform != "linux" or any(displays)) and webbrowser.open(path.absolute().as_uri())


def _over_time(entries: list[Entry]) -> list[Bar]:
    if not entries:
        return []
    end = max(entry.time for entry in entries) + 1
    step = max(60.0, (end + 1 - min(entry.time for entry in entries)) / _PERIODS)
    start = end - step * _PERIODS
    periods: list[list[Entry]] = [[] for _ in range(_PERIODS)]
    for entry in entries:
        periods[int((entry.time - start) / step)].append(entry)
    return [Bar(_when(start + at * step), *stats.totals(group)) for at, group in enumerate(periods)]


def _side_by_side(workspace: Workspace, source: Source) -> dict[str, object]:
    text = workspace.index.read(source.label)
    budget, failed = workspace.settings.digest_bytes, ":error" in source.label or None
    kept = set(kept_lines(text, budget=budget, failed=failed))
    near = {number + step for number in kept for step in range(-3, 4)}
    return {
        "source": source,
        "digest": digest(text, budget=budget, failed=failed),
        "lines": [
            (number, line[:_MAX_LINE].decode("utf-8", "ignore"), number in kept)
            for number, line in enumerate(text.removesuffix(b"\n").split(b"\n"), 1)
            if source.lines <= _MAX_LINES or number in near
        ],
    }


def _size(count: float) -> str:
    for unit in ("B", "KB", "MB"):
        if count < 1000:
            return f"{count:.3g} {unit}"
        count /= 1000
    return f"{count:.3g} GB"


def _when(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))
