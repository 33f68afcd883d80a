"""Tells the server where the agent is, and in which conversation."""

import time

from ctxsieve.base import whereabouts
from ctxsieve.hooks.hook import Hook
from ctxsieve.hosts.wire import folder_of


def announce_call(hook: Hook) -> None:
    """Before one of our tools runs. The host gives the server the same id."""
    if call_id := hook.payload.get("tool_use_id"):
        whereabouts.note_call(hook.settings, str(call_id), _place(hook))


def announce_conversation(hook: Hook) -> None:
    whereabouts.note_host(hook.settings, hook.host.id, _place(hook))


def _place(hook: Hook) -> whereabouts.Whereabouts:
    start = str(hook.project.workdir)
    return whereabouts.Whereabouts(
        start, folder_of(hook.payload) or start, hook.session, time.time()
    )
