"""One handler for each kind of event, whatever the host."""

import os
import sys
from contextlib import suppress

from ctxsieve.base import callers
from ctxsieve.base.private import write_atomically
from ctxsieve.hooks import condensing, context, spool
from ctxsieve.hooks.hook import Hook
from ctxsieve.hosts.wire import HookReply, first, folder_of, text_of
from ctxsieve.memory import capture, journal
from ctxsieve.memory.journal import Fact
from ctxsieve.text.secrets import revealed


def on_start(hook: Hook) -> HookReply:
    from ctxsieve.hooks import trap

    source = hook.payload.get("source") or "startup"
    if source == "compact":
        _renew_readers(hook)
    _announce_conversation(hook)
    spool.collect(hook)
    trap.set_up(hook)
    if "start" not in hook.host.listens:
        context.postpone(hook, source)
        return HookReply()
    context.has_new_summary(hook)  # This skips a resumed transcript's summaries.
    warning = context.conflict_warning(hook) if source == "startup" else ""
    return HookReply(context.at_start(hook, source), warning=warning)


def on_compaction(hook: Hook) -> HookReply:
    _renew_readers(hook)
    context.postpone(hook, "compact")
    return HookReply()


def on_prompt(hook: Hook) -> HookReply:
    _announce_conversation(hook)
    added = context.postponed(hook) if "prompt" in hook.host.listens else ""
    prompt = text_of(first(hook.payload, "prompt", "submitted_prompt"))
    _remember(hook, Fact("user-prompt", capture.users_words(prompt)))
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
    replacement = condensing.replace(hook, call)
    seconds = float(first(payload, "duration_ms", "duration") or 0) / 1000
    seen = call._replace(output=replacement or call.output)
    for fact in capture.facts(seen, hook.project, seconds):
        _remember(hook, fact)
    added = (context.postponed(hook) or context.hint(hook, call)) if "tool" in host.listens else ""
    return HookReply(added, revealed(replacement))


def on_answer(hook: Hook) -> HookReply:
    answer = first(hook.payload, "last_assistant_message", "prompt_response", "text")
    _remember(hook, Fact("agent-finding", text_of(answer)))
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


def _renew_readers(hook: Hook) -> None:
    with suppress(OSError):
        write_atomically(hook.note("compaction"), os.urandom(4).hex().encode())


def _remember(hook: Hook, fact: Fact) -> None:
    if hook.settings.memory:
        journal.remember(hook.project, hook.session, *fact)
