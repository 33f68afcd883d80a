"""Tells the model what it lacks after a start or a compaction, as soon as the host lets us."""

import os
from contextlib import suppress

from ctxsieve.base.private import write_atomically
from ctxsieve.hooks.hook import Hook
from ctxsieve.hosts.guidance import guidance
from ctxsieve.hosts.places import locate
from ctxsieve.text.budget import size

_FRESH = ("startup", "new", "clear")


def brief(hook: Hook, source: str) -> str:
    """Give the guidance, and a record of what happened before the context was lost."""
    # A resumed conversation still holds the guidance that it began with.
    advice = "" if source == "resume" else _advice(hook)
    if source in _FRESH or not hook.settings.memory:
        return hook.accounted("guidance", advice)

    from ctxsieve.memory.restore import BUDGET, restore

    record = restore(hook.project, hook.session, again=source != "resume")
    if not record:
        return hook.accounted("guidance", advice)
    hook.remember("compaction" if source == "compact" else "session-resume", "memory restored")
    both = f"{record}\n{advice}".strip()
    return hook.accounted("memory restore", both if size(both) <= BUDGET else record)


def warning(hook: Hook) -> str:
    """Tell the user if a hook of theirs keeps us from condensing."""
    from ctxsieve.hosts.rivals import rival

    other = rival(hook.host, hook.settings, hook.project, hook.host.shell_tool)
    return f"ctxsieve: {other.warning}" if other and hook.settings.condense else ""


def _advice(hook: Hook) -> str:
    host = hook.host
    if host.instructions and locate(host.instructions, host, hook.settings, hook.project).exists():
        return ""
    can_condense = hook.settings.condense and "shell" in host.condenses
    return guidance(condensing=can_condense and not warning(hook))


def postpone(hook: Hook, source: str) -> None:
    """Leave the briefing to the next hook that the model can hear."""
    owed = hook.note("owed")
    if not (source == "resume" and owed.exists()):  # An earlier briefing would be the fuller one.
        write_atomically(owed, source.encode())


def postponed(hook: Hook) -> str:
    if compacted_unannounced(hook):
        return brief(hook, "compact")
    owed = hook.note("owed")
    try:
        source = owed.read_text()
        owed.unlink()  # of several hooks at once, only one gets past this
    except OSError:
        return ""
    return brief(hook, source)


def compacted_unannounced(hook: Hook) -> bool:
    """Whether the transcript has gained a summary since the last look, where no event says so."""
    if not hook.dialect.is_summary:
        return False
    bookmark, seen = hook.note("seen"), 0
    with suppress(OSError, ValueError):
        seen = int(bookmark.read_bytes())
    with suppress(OSError), open(hook.payload.get("transcript_path") or os.devnull, "rb") as file:
        file.seek(seen)
        summaries = sum(map(hook.dialect.is_summary, file))
        write_atomically(bookmark, str(file.seek(0, os.SEEK_END)).encode())
        return summaries > 0
    return False
