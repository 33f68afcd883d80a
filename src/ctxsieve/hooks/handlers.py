"""One handler for each kind of event, whatever the host.

What only a rare event needs is imported by its handler, so that the frequent ones stay quick.
"""

import os
import re
import sys
from contextlib import suppress

from ctxsieve.base import callers
from ctxsieve.base.private import write_atomically
from ctxsieve.hooks import condensing, spool
from ctxsieve.hooks.hook import Hook
from ctxsieve.hosts.wire import HookReply, ToolUse, first, folder_of, text_of
from ctxsieve.memory import capture, journal
from ctxsieve.memory.journal import MemoryEvent
from ctxsieve.shell.purpose import asks_to_read
from ctxsieve.text.secrets import revealed

_FLOOD_CHARS = 10_000  # From here on, a digest would have saved well over half.


def on_start(hook: Hook) -> HookReply:
    from ctxsieve.hooks import context, trap

    source = hook.payload.get("source") or "startup"
    if source == "compact":
        _renew_readers(hook)
    _announce_conversation(hook)
    spool.collect(hook)
    trap.set_up(hook)
    if "start" not in hook.host.listens:
        _postpone(hook, source)
        return HookReply()
    _has_new_summary(hook)  # This skips a resumed transcript's summaries.
    return context.at_start(hook, source)


def on_compaction(hook: Hook) -> HookReply:
    _renew_readers(hook)
    _postpone(hook, "compact")
    return HookReply()


def on_prompt(hook: Hook) -> HookReply:
    _announce_conversation(hook)
    added = _added_context(hook) if "prompt" in hook.host.listens else ""
    prompt = text_of(first(hook.payload, "prompt", "submitted_prompt"))
    _remember(hook, MemoryEvent("user-prompt", capture.users_words(prompt)))
    return HookReply(added)


def on_tool(hook: Hook) -> HookReply:
    host, payload = hook.host, hook.payload
    call = host.dialect.read_call(payload)
    reports_failures = any(event.endswith("Failure") for event in host.events)
    if call.failed is None and not call.status and reports_failures:
        call = call._replace(failed=False)
    caller = callers.take(hook.settings, hook.command_note) if hook.command_note else None
    call = call._replace(folder=caller.folder if caller else folder_of(payload))
    if not host.starts_in_project:
        _announce_conversation(hook)
    spool.collect(hook)
    replacement = condensing.replace(hook, call, hook.project)
    seconds = float(first(payload, "duration_ms", "duration") or 0) / 1000
    seen = call._replace(output=replacement or call.output)
    for event in capture.events_of(seen, hook.project, seconds):
        _remember(hook, event)
    added = _added_context(hook, _is_flood(hook, call)) if "tool" in host.listens else ""
    return HookReply(added, revealed(replacement))


def on_answer(hook: Hook) -> HookReply:
    answer = first(hook.payload, "last_assistant_message", "prompt_response", "text")
    _remember(hook, MemoryEvent("agent-finding", text_of(answer)))
    return HookReply()


def on_permission(hook: Hook) -> HookReply:
    from ctxsieve.hooks.permission import decide

    if not hook.host.starts_in_project:
        _announce_conversation(hook)
    if call_id := hook.payload.get("tool_use_id"):
        hook.announce(callers.of_call(call_id))
    return HookReply(permission=decide(hook))


HANDLERS = {
    "start": on_start,
    "compaction": on_compaction,
    "prompt": on_prompt,
    "tool": on_tool,
    "answer": on_answer,
    "permission": on_permission,
}


def _announce_conversation(hook: Hook) -> None:
    """A server that was started outside the project goes by the latest hook of its host."""
    hook.announce(f"host-{hook.host.id}")
    if sys.platform != "win32":  # There a hook's parent is a short-lived shell, not the host.
        hook.announce(f"process-{os.getppid()}")


def _postpone(hook: Hook, source: str) -> None:
    """Leave what is said at a start to the next hook that the model can hear."""
    owed = hook.note("owed")
    if not (source == "resume" and owed.exists()):  # The earlier text would be the fuller one.
        write_atomically(owed, source.encode())


def _added_context(hook: Hook, is_flood: bool = False) -> str:
    source = "compact" if _has_new_summary(hook) else ""
    with suppress(OSError):
        postponed = hook.note("owed").read_text()
        hook.note("owed").unlink()  # If several hooks run at once, only one gets past this.
        source = source or postponed
    if not (source or is_flood):
        return ""
    from ctxsieve.hooks import context

    return context.at_start(hook, source).context if source else context.hint(hook)


def _is_flood(hook: Hook, call: ToolUse) -> bool:
    """Whether a command has printed a lot, and the host lets no hook replace it."""
    is_subagent = "agent_id" in hook.payload  # It may not have the tool that the hint names.
    if call.shown or len(call.output) < _FLOOD_CHARS or is_subagent or not hook.settings.condense:
        return False
    return call.kind == "shell" and not asks_to_read(call.command)


def _has_new_summary(hook: Hook) -> bool:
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


def _renew_readers(hook: Hook) -> None:
    with suppress(OSError):
        write_atomically(hook.note("compaction"), os.urandom(4).hex().encode())


def _remember(hook: Hook, event: MemoryEvent) -> None:
    if hook.settings.memory:
        journal.remember(hook.project, hook.session, event)
