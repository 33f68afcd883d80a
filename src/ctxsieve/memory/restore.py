"""The dated record that an agent is given when its context has been compacted or resumed."""

import time
from collections.abc import Sequence

from ctxsieve.base.git import branch
from ctxsieve.base.project import Project
from ctxsieve.memory.history import history, open_tasks
from ctxsieve.memory.quotes import quotes, shortened
from ctxsieve.text.budget import size

BUDGET = 2000

_RESTORED = ("compaction", "session-resume")
_LIST_BYTES = 260  # Each list gets this much, and more only if the user's words leave room.
_ITEM_BYTES = 220
_BRANCH_BYTES = 100


def restore(project: Project, session: str, *, again: bool = True) -> str:
    """Write the record. Without `again`, it is empty if nothing has happened since the last one."""
    events, open_errors = history(project, session)
    if not events or (events[-1].category in _RESTORED and not again):
        return ""
    until = time.strftime("%Y-%m-%d %H:%M", time.gmtime(events[-1].time))
    head = [f'Record of this conversation to {until} UTC (more: ctx_search source "memory").']
    if name := branch(project.root):
        head.append(f"Branch: {shortened(name, _BRANCH_BYTES)}")
    changed = (event.changed for event in reversed(events))
    notes = {"in progress": " (in progress)"}
    tasks = [task.text + notes.get(task.status, "") for task in open_tasks(events)]
    plans = [event.text for event in events if event.category == "plan"]
    lists = {
        "Changed files, newest first": list(dict.fromkeys(filter(None, changed))),
        "Errors not seen resolved": [event.text for event in reversed(open_errors)],
        "Open tasks": tasks or plans[-1:],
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
    """List as many of the first `items` as fit, and count the others."""
    line, shown = "", []
    for item in items:
        shown.append(shortened(" ".join(item.split()), _ITEM_BYTES))
        more = f" (+{len(items) - len(shown)} more)" if len(items) > len(shown) else ""
        if size(longer := f"{title}: {'; '.join(shown)}{more}") > budget and line:
            break
        line = longer
    return line
