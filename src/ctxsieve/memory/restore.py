"""The dated record that an agent is given when its context has been compacted or resumed."""

import time
from collections.abc import Sequence
from pathlib import Path

from ctxsieve.base.project import Project
from ctxsieve.memory.capture import CLOSED, TODO_LIST
from ctxsieve.memory.journal import Event, history, open_errors
from ctxsieve.memory.quotes import clip, quotes
from ctxsieve.text.budget import size

BUDGET = 2000

_RESTORED = ("compaction", "session-resume")
_LIST_BYTES = 260  # each list's share while the user's words need the rest
_ITEM_BYTES = 220


def restore(project: Project, session: str, *, again: bool = True) -> str:
    """At most `BUDGET` bytes. Without `again`, nothing if the last record is still the news."""
    events = history(project, session)
    if not events or (events[-1].category in _RESTORED and not again):
        return ""
    until = time.strftime("%Y-%m-%d %H:%M", time.gmtime(events[-1].time))
    head = [f'Record of this conversation to {until} UTC (more: ctx_search source "memory").']
    if branch := _branch(project.root):
        head.append(f"Branch: {clip(branch, 100)}")
    changed = (event.key for event in reversed(events) if event.category in ("file", "rule"))
    plans = [event.text for event in events if event.category == "plan"]
    lists = {
        "Changed files, newest first": list(dict.fromkeys(filter(None, changed))),
        "Errors not seen resolved": [event.text for event in reversed(open_errors(events))],
        "Open tasks": _open_tasks(events) or plans[-1:],
    }

    def room(lines: Sequence[str]) -> int:
        return BUDGET - sum(size(line) + 1 for line in lines if line)

    lines = {title: _list(title, items, _LIST_BYTES) for title, items in lists.items()}
    said = quotes(events, room([*head, *lines.values()]))
    for title, items in reversed(lists.items()):
        spare = room([*head, said, *lines.values()])
        lines[title] = _list(title, items, size(lines[title]) + spare)
    return "\n".join(filter(None, [*head, said, *lines.values()]))


def _list(title: str, items: Sequence[str], budget: int) -> str:
    """As many of the first `items` as fit, and the number of the others."""
    line, shown = "", []
    for item in items:
        shown.append(clip(" ".join(item.split()), _ITEM_BYTES))
        more = f" (+{len(items) - len(shown)} more)" * (len(items) > len(shown))
        if size(longer := f"{title}: {'; '.join(shown)}{more}") > budget and line:
            break
        line = longer
    return line


def _open_tasks(events: Sequence[Event]) -> list[str]:
    tasks: dict[str, tuple[str, str]] = {}
    for event in events:
        if event.category != "task":
            continue
        if event.key == TODO_LIST:
            tasks = {}
        for number, line in enumerate(event.text.split("\n")):
            key = f"{event.key}{number}"
            status, _, text = line.removeprefix("[").partition("]")
            # An update may name the task by its number alone.
            tasks[key] = status, text.strip() or tasks.get(key, ("", ""))[1]
    return [
        text + " (in progress)" * status.startswith("in")
        for status, text in tasks.values()
        if text and status not in CLOSED
    ]


def _branch(root: Path) -> str:
    git = root / ".git"
    try:
        if git.is_file():  # a linked worktree
            git = root / git.read_text("utf-8").removeprefix("gitdir:").strip()
        head = (git / "HEAD").read_text("utf-8", "replace").strip()
    except OSError:
        return ""
    return (
        head.removeprefix("ref: refs/heads/") if head[:4] == "ref:" else f"detached at {head[:8]}"
    )
