"""The text that hooks add to the model's context: guidance, and the record of a conversation."""

import os
import re
from contextlib import suppress

from ctxsieve.base.private import write_atomically
from ctxsieve.hooks.hook import Hook
from ctxsieve.hosts.guidance import HINT, guidance
from ctxsieve.hosts.places import locate
from ctxsieve.hosts.tools import ToolUse
from ctxsieve.memory.journal import remember
from ctxsieve.shell.purpose import asks_to_read
from ctxsieve.store import ledger
from ctxsieve.text.budget import size

_FLOOD_CHARS = 10_000  # From here on, a digest would have saved well over half.


def at_start(hook: Hook, source: str) -> str:
    """Give the guidance, and a record of what happened before the context was lost."""
    from ctxsieve.memory.restore import BUDGET, restore

    # A resumed conversation still holds the guidance that it began with.
    advice = "" if source == "resume" else _guidance(hook)
    is_restored = hook.settings.memory and source not in ("startup", "new", "clear")
    record = restore(hook.project, hook.session, again=source != "resume") if is_restored else ""
    if not record:
        return _charged(hook, "guidance", advice)
    category = "compaction" if source == "compact" else "session-resume"
    remember(hook.project, hook.session, category, "memory restored")
    both = f"{record}\n{advice}".strip()
    return _charged(hook, "memory restore", both if size(both) <= BUDGET else record)


def postpone(hook: Hook, source: str) -> None:
    """Leave the text of `at_start` to the next hook that the model can hear."""
    owed = hook.note("owed")
    if not (source == "resume" and owed.exists()):  # The earlier text would be the fuller one.
        write_atomically(owed, source.encode())


def postponed(hook: Hook) -> str:
    if has_new_summary(hook):
        return at_start(hook, "compact")
    owed = hook.note("owed")
    try:
        source = owed.read_text()
        owed.unlink()  # If several hooks run at once, only one gets past this.
    except OSError:
        return ""
    return at_start(hook, source)


def has_new_summary(hook: Hook) -> bool:
    """Look for a compaction in the new part of the transcript, if the host announces none."""
    if not (pattern := hook.host.dialect.summary_line):
        return False
    bookmark, seen = hook.note("seen"), 0
    with suppress(OSError, ValueError):
        seen = int(bookmark.read_bytes())
    with suppress(OSError), open(hook.payload.get("transcript_path") or os.devnull, "rb") as file:
        file.seek(seen)
        is_found = any(re.match(pattern, line) for line in file)
        write_atomically(bookmark, str(file.seek(0, os.SEEK_END)).encode())
        return is_found
    return False


def hint(hook: Hook, call: ToolUse) -> str:
    """Advise once in a conversation, after a large output that the host lets no hook replace."""
    is_subagent = "agent_id" in hook.payload  # It may not have the tool that the hint names.
    if call.shown or len(call.output) < _FLOOD_CHARS or is_subagent or not hook.settings.condense:
        return ""
    if call.kind != "shell" or asks_to_read(call.command) or hook.note("hinted").exists():
        return ""
    write_atomically(hook.note("hinted"))
    return _charged(hook, "guidance", HINT)


def conflict_warning(hook: Hook) -> str:
    """Tell the user if a hook of theirs keeps us from condensing."""
    from ctxsieve.hosts.conflicts import conflict

    warning = conflict(hook.host, hook.settings, hook.project, hook.host.shell_tool)
    return f"ctxsieve: {warning}" if warning and hook.settings.condense else ""


def _guidance(hook: Hook) -> str:
    host = hook.host
    if host.instructions and locate(host.instructions, host, hook.settings, hook.project).exists():
        return ""
    can_condense = hook.settings.condense and "shell" in host.condenses
    return guidance(condensing=can_condense and not conflict_warning(hook))


def _charged(hook: Hook, what: str, text: str) -> str:
    """Enter `text` in the ledger as a cost, and return it."""
    if text:
        ledger.record(hook.project.ledger, hook.session, what, returned=size(text))
    return text
