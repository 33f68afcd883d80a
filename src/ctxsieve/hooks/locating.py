"""Tells the server and the exit trap where the agent is, and in which conversation."""

import time

from ctxsieve.base import whereabouts
from ctxsieve.hooks.hook import Hook
from ctxsieve.hosts.wire import folder_of


def announce_call(hook: Hook) -> None:
    """Leave word of a call that is about to run, for the exit trap or for the server."""
    if command := _shell_command(hook):
        whereabouts.note_command(hook.settings, hook.session, command, hook.reader)
    elif call_id := hook.payload.get("tool_use_id"):
        whereabouts.note_call(hook.settings, str(call_id), _place(hook))


def end_call(hook: Hook) -> None:
    if command := _shell_command(hook):
        whereabouts.forget_command(hook.settings, hook.session, command, hook.reader)


def announce_conversation(hook: Hook) -> None:
    whereabouts.note_host(hook.settings, hook.host.id, _place(hook))


def _shell_command(hook: Hook) -> str:
    is_trapped = hook.host.trap_variable and hook.payload.get("tool_name") == hook.host.shell_tool
    return str(hook.payload.get("tool_input", {}).get("command", "")) if is_trapped else ""


def _place(hook: Hook) -> whereabouts.Whereabouts:
    start = str(hook.project.workdir)
    return whereabouts.Whereabouts(
        start, folder_of(hook.payload) or start, hook.session, time.time(), hook.reader
    )
