"""Lists what is stored: each run by its command, and an indexed folder as one row."""

import os
import time
from collections.abc import Callable, Iterable

from ctxsieve.memory import searchable
from ctxsieve.store import reading
from ctxsieve.store.files import inventory, watches
from ctxsieve.store.reading import Stored
from ctxsieve.store.wording import counted, ending, fitting
from ctxsieve.store.workspace import Workspace
from ctxsieve.text.budget import clip, size

_COMMAND_BYTES = 100
_AGES = (("d", 86_400), ("h", 3600), ("min", 60))
_TAIL_BYTES = 50


def listing(workspace: Workspace, budget: int, is_running: Callable[[str], bool]) -> str:
    """List output first, from the newest. Files and memory may take half of the room."""
    lasting = [*_indexed_paths(workspace), *_memory(workspace)]
    after = _first_rows(lasting, len(lasting), budget // 2, "more files or folders")
    outputs = reading.outputs(workspace)
    rows = (_row(workspace, stored, is_running(stored.label)) for stored in outputs)
    before = _first_rows(rows, len(outputs), budget - size("\n".join(after)), "older ones")
    return "\n".join([*before, *after]) or "Nothing is stored for this project yet."


def caption(stored: Stored) -> str:
    """Return the name, and for a run its age and command."""
    return stored.name + (f"  {_age(stored.created)}: {_command(stored)}" if stored.run else "")


def _row(workspace: Workspace, stored: Stored, is_running: bool) -> str:
    facts = [f"{stored.lines:,} lines", f"{stored.size:,} B", _age(stored.created)]
    if not (run := stored.run):
        return f"{stored.label}  {', '.join(facts)}"
    if is_running:
        facts.append("running")
    elif run.exit_code is not None:
        facts.append(ending(run.exit_code))
    root = os.path.join(workspace.project.root, "")
    if folder := os.path.join(run.folder, "").removeprefix(root):
        facts.append(f"in {folder}")
    return f"{stored.label}  {', '.join(facts)}: {_command(stored)}"


def _command(stored: Stored) -> str:
    whole = " ".join(stored.run.command.split()) if stored.run else ""
    return f"{clip(whole, _COMMAND_BYTES)}…" if size(whole) > _COMMAND_BYTES else whole


def _age(moment: float) -> str:
    seconds = max(0, time.time() - moment)
    unit, length = next((pair for pair in _AGES if seconds >= pair[1]), ("s", 1))
    return f"{seconds // length:.0f} {unit} ago"


def _indexed_paths(workspace: Workspace) -> list[str]:
    if not workspace.project.store.exists():
        return []
    present, rows = inventory.files(workspace), {}
    for watch in reversed(watches.load(workspace)):
        if watch.selection:
            sources = workspace.catalog.sources_starting(watch.prefix)
            sizes = [source.size for source in sources if source.label in present]
            amount = f"{counted(len(sizes), 'file')}, {sum(sizes):,} B"
            if watch.forgotten:
                names = (os.path.relpath(path, watch.path) for path in watch.forgotten)
                amount += f", without {clip(watches.printable(', '.join(names)), _COMMAND_BYTES)}"
            rows[watch.prefix] = f"{watch.title}  folder of {amount}, as {watch.prefix}…"
        elif watch.label in present and os.path.exists(watch.path):
            source = workspace.catalog.source(watch.label)
            if source:
                rows[watch.label] = f"{watch.label}  {source.lines:,} lines, {source.size:,} B"
    return list(rows.values())


def _memory(workspace: Workspace) -> list[str]:
    sessions = len(searchable.journals(workspace.project))
    row = f"{searchable.MEMORY_PREFIX}  what happened in {counted(sessions, 'session')}"
    return [row] if sessions else []


def _first_rows(rows: Iterable[str], total: int, budget: int, others: str) -> list[str]:
    shown = fitting(rows, budget - _TAIL_BYTES, "\n")
    return shown if len(shown) == total else [*shown, f"and {total - len(shown):,} {others}"]
