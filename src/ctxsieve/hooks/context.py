"""The text that hooks add to the model's context: guidance, and the record of a conversation."""

from ctxsieve.base.private import write_atomically
from ctxsieve.hooks.hook import Hook
from ctxsieve.hosts.conflicts import conflict
from ctxsieve.hosts.guidance import HINT, guidance
from ctxsieve.hosts.places import locate
from ctxsieve.hosts.wire import HookReply
from ctxsieve.memory.journal import MemoryEvent, remember
from ctxsieve.memory.restore import BUDGET, restore
from ctxsieve.store import ledger
from ctxsieve.text.budget import size


def at_start(hook: Hook, source: str) -> HookReply:
    """Give the guidance, and a record of what happened before the context was lost."""
    host, settings, project = hook.host, hook.settings, hook.project
    rival = settings.condense and conflict(host, settings, project, host.shell_tool)
    text = guidance(condensing=settings.condense and "shell" in host.condenses and not rival)
    is_in_file = host.instructions and locate(host.instructions, host, settings, project).exists()
    if is_in_file or source == "resume":  # A resumed conversation still holds its guidance.
        text = ""
    is_restored = settings.memory and source not in ("startup", "new", "clear")
    if record := is_restored and restore(project, hook.session, again=source != "resume"):
        category = "compaction" if source == "compact" else "session-resume"
        remember(project, hook.session, MemoryEvent(category, "memory restored"))
        text = both if size(both := f"{record}\n{text}".strip()) <= BUDGET else record
    _charge(hook, "memory restore" if record else "guidance", text)
    return HookReply(text, warning=f"ctxsieve: {rival}" if rival and source == "startup" else "")


def hint(hook: Hook) -> str:
    """Point to `ctx_execute` once in a conversation."""
    if hook.note("hinted").exists():
        return ""
    write_atomically(hook.note("hinted"))
    _charge(hook, "guidance", HINT)
    return HINT


def _charge(hook: Hook, what: str, text: str) -> None:
    if text:
        ledger.record(hook.project.ledger, hook.session, what, returned=size(text))
