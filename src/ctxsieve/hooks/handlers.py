"""One handler for each moment of a conversation, whatever the host."""

import os
import sys
from collections.abc import Callable

from ctxsieve.base import callers
from ctxsieve.base.private import write_atomically
from ctxsieve.hooks import briefing, condensing, spool
from ctxsieve.hooks.hook import Hook
from ctxsieve.hosts.guidance import HINT
from ctxsieve.hosts.wire import HookReply, ToolUse, first, folder_of, text_of
from ctxsieve.memory import capture
from ctxsieve.text.secrets import revealed

_FLOOD_CHARS = 10_000  # From here on, a digest would have saved well over half.


def on_start(hook: Hook) -> HookReply:
    source = hook.payload.get("source") or "startup"
    if source == "compact":
        hook.note_compaction()
    _announce_conversation(hook)
    spool.collect(hook)
    if hook.settings.environ.get(hook.host.trap_variable):
        from ctxsieve.hooks import trap

        trap.set_up(hook)
    if "start" in hook.host.listens:
        briefing.compacted_unannounced(hook)  # This skips a resumed transcript's summaries.
        warning = briefing.warning(hook) if source == "startup" else ""
        return HookReply(briefing.brief(hook, source), warning=warning)
    briefing.postpone(hook, source)
    return HookReply()


def on_compaction(hook: Hook) -> HookReply:
    hook.note_compaction()
    briefing.postpone(hook, "compact")
    return HookReply()


def on_prompt(hook: Hook) -> HookReply:
    _announce_conversation(hook)
    context = briefing.postponed(hook) if "prompt" in hook.host.listens else ""
    if words := capture.users_words(text_of(first(hook.payload, "prompt", "submitted_prompt"))):
        hook.remember("user-prompt", words)
    return HookReply(context)


def on_tool(hook: Hook) -> HookReply:
    call = hook.dialect.read_call(hook.payload)
    if call.failed is None and not call.status and _reports_failures(hook):
        call = call._replace(failed=False)
    _announce_if_lost(hook)
    caller = callers.take(hook.settings, note) if (note := _command_note(hook)) else None
    call = call._replace(folder=caller.folder if caller else folder_of(hook.payload))
    spool.collect(hook)
    replacement = condensing.replace(hook, call)
    seconds = float(first(hook.payload, "duration_ms", "duration") or 0) / 1000
    seen = call._replace(output=replacement or call.output)
    for fact in capture.facts(seen, hook.project, seconds, call.folder):
        hook.remember(*fact)
    context = (briefing.postponed(hook) or _hint(hook, call)) if "tool" in hook.host.listens else ""
    return HookReply(context, revealed(replacement))


def on_answer(hook: Hook) -> HookReply:
    answer = first(hook.payload, "last_assistant_message", "prompt_response", "text")
    hook.remember("agent-finding", text_of(answer))
    return HookReply()


def on_permission(hook: Hook) -> HookReply:
    _announce_if_lost(hook)
    if note := _command_note(hook):
        hook.announce(note)
        return HookReply()
    if call_id := hook.payload.get("tool_use_id"):
        hook.announce(callers.of_call(call_id))
    from ctxsieve.hooks.permission import decide

    return HookReply(permission=decide(hook))


HANDLERS: dict[str, Callable[[Hook], HookReply]] = {
    "start": on_start,
    "compaction": on_compaction,
    "prompt": on_prompt,
    "tool": on_tool,
    "answer": on_answer,
    "permission": on_permission,
}


def _command_note(hook: Hook) -> str:
    """Name the note that tells the exit trap who is running a shell command."""
    if not (hook.host.trap_variable and hook.payload.get("tool_name") == hook.host.shell_tool):
        return ""
    command = str(hook.payload.get("tool_input", {}).get("command", ""))
    return callers.of_command(hook.session, command, hook.reader)


def _announce_conversation(hook: Hook) -> None:
    hook.announce(f"host-{hook.host.id}")
    if sys.platform != "win32":  # There a hook's parent is a shell of the moment, not the host.
        hook.announce(f"process-{os.getppid()}")


def _announce_if_lost(hook: Hook) -> None:
    """A server that was started outside the project goes by the latest hook of its host."""
    if not hook.host.starts_in_project:
        _announce_conversation(hook)


def _hint(hook: Hook, call: ToolUse) -> str:
    """Advise once in a conversation, after a large output that the host lets no hook replace."""
    is_subagent = "agent_id" in hook.payload  # It may not have the tool that the hint names.
    if call.shown or len(call.output) < _FLOOD_CHARS or is_subagent or not hook.settings.condense:
        return ""
    hinted = hook.note("hinted")
    if not capture.floods(call) or hinted.exists():
        return ""
    write_atomically(hinted)
    return hook.accounted("guidance", HINT)


def _reports_failures(hook: Hook) -> bool:
    return any(event.endswith("Failure") for event in hook.host.events)
