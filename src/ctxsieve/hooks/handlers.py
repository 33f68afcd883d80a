"""One handler for each moment of a conversation, whatever the host."""

import os
from collections.abc import Callable
from contextlib import suppress

from ctxsieve import ledger
from ctxsieve.hooks import spool
from ctxsieve.hooks.guidance import HINT, guidance
from ctxsieve.hooks.hook import Hook
from ctxsieve.hosts.wire import Call, Reply, first, size, text_of
from ctxsieve.memory import capture
from ctxsieve.memory.journal import note_file, remember
from ctxsieve.private import write_atomically

_FRESH = ("startup", "new", "clear")
_LARGE_CHARS = 1200  # fewer cannot be 5,000 B, so the digest is not worth importing
_FLOOD_CHARS = 10_000


def on_start(hook: Hook) -> Reply:
    source = hook.payload.get("source") or "startup"
    spool.collect(hook)
    if hook.settings.condense and hook.settings.environ.get("CLAUDE_ENV_FILE"):
        from ctxsieve.hooks import trap

        trap.lay(hook)
    if "start" in hook.host.listens:
        return Reply(_briefing(hook, source))
    return _postpone(hook, source)


def on_compaction(hook: Hook) -> Reply:
    return _postpone(hook, "compact")


def on_prompt(hook: Hook) -> Reply:
    context = _postponed(hook) if "prompt" in hook.host.listens else ""
    if words := capture.users_words(text_of(first(hook.payload, "prompt", "submitted_prompt"))):
        _remember(hook, "user-prompt", words)
    return Reply(context)


def on_tool(hook: Hook) -> Reply:
    call = hook.dialect.read_call(hook.payload)
    if call.failed is None and not call.status and _reports_failures(hook):
        call = call._replace(failed=False)
    spool.collect(hook)
    replacement = ""
    if hook.settings.condense and call.shown and (call.saved or len(call.output) > _LARGE_CHARS):
        from ctxsieve.hooks.condensing import replace

        with suppress(OSError):  # what cannot be stored stays as the host has it
            replacement = replace(hook, call)
    seconds = float(first(hook.payload, "duration_ms", "duration") or 0) / 1000
    seen = call._replace(output=replacement or call.output)
    for fact in capture.facts(seen, hook.project, seconds):
        _remember(hook, *fact)
    context = (_postponed(hook) or _hint(hook, call)) if "tool" in hook.host.listens else ""
    return Reply(context, replacement)


def on_answer(hook: Hook) -> Reply:
    answer = first(hook.payload, "last_assistant_message", "prompt_response", "text")
    _remember(hook, "agent-finding", text_of(answer))
    return Reply()


def on_permission(hook: Hook) -> Reply:
    from ctxsieve.hooks.permission import decide

    return Reply(permission=decide(hook))


HANDLERS: dict[str, Callable[[Hook], Reply]] = {
    "start": on_start,
    "compaction": on_compaction,
    "prompt": on_prompt,
    "tool": on_tool,
    "answer": on_answer,
    "permission": on_permission,
}


def _briefing(hook: Hook, source: str) -> str:
    """The guidance, and what happened before the context was lost."""
    # A resumed conversation still holds the guidance that it began with.
    advice = "" if source == "resume" else guidance(hook.host, hook.settings.condense)
    if source in _FRESH:
        return _accounted(hook, "guidance", advice)

    from ctxsieve.memory.restore import BUDGET, restore

    record = restore(hook.project, hook.session, again=source != "resume")
    if record:
        category = "compaction" if source == "compact" else "session-resume"
        _remember(hook, category, "memory restored")
    both = f"{record}\n{advice}".strip()
    return _accounted(hook, "memory restore", both if size(both) <= BUDGET else record)


def _postpone(hook: Hook, source: str) -> Reply:
    """Leave the briefing to the next hook that the model can hear."""
    write_atomically(note_file(hook.project, hook.session, "owed"), source.encode())
    return Reply()


def _postponed(hook: Hook) -> str:
    owed = note_file(hook.project, hook.session, "owed")
    try:
        source = owed.read_text()
        owed.unlink()  # of several hooks at once, only one gets past this
    except FileNotFoundError:
        return ""
    return _briefing(hook, source)


def _hint(hook: Hook, call: Call) -> str:
    """Once in a conversation, after a flood that this host gives us no way to stop."""
    if "shell" in hook.host.condenses or len(call.output) < _FLOOD_CHARS:
        return ""
    hinted = note_file(hook.project, hook.session, "hinted")
    if not capture.floods(call) or os.path.exists(hinted):
        return ""
    write_atomically(hinted)
    return _accounted(hook, "guidance", HINT)


def _reports_failures(hook: Hook) -> bool:
    return any(event.endswith("Failure") for event in hook.host.events)


def _remember(hook: Hook, category: str, text: str, key: str = "") -> None:
    with suppress(OSError):  # a full disk costs a memory, not the reply
        remember(hook.project, hook.session, category, text, key)


def _accounted(hook: Hook, what: str, text: str) -> str:
    if text:
        with suppress(OSError):
            ledger.record(hook.project.ledger, hook.session, what, returned=size(text))
    return text
