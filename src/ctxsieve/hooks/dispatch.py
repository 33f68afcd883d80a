"""Hands an event to its handler. Hooks run often, so each imports only what its event needs."""

import _thread
import json
import os
import sys

from ctxsieve.base.errors import UserError
from ctxsieve.hooks.hook import open_hook
from ctxsieve.hosts.host import Host
from ctxsieve.hosts.records import HOSTS
from ctxsieve.hosts.wire import EVENT_KINDS, HookReply, Json

_IDLE_SECONDS, _PATIENT_SECONDS = 1.5, 10
_READ_BYTES = 1 << 20


def dispatch(platform: str, name: str) -> None:
    host, kind = HOSTS[platform], EVENT_KINDS.get(name)
    if name == "exit":
        from ctxsieve.hooks.trap import on_exit

        on_exit(host)
    # Another host's name for an event counts too, since context-mode's configurations use some.
    events = [event for event in host.events if EVENT_KINDS[event.lower()] == kind]
    if not (kind and events):
        return
    event = next((event for event in events if event.lower() == name), events[0])
    payload = _read_payload()
    try:
        hook = open_hook(host, payload, kind)
    except UserError as error:  # A setting is faulty, and hosts do not show a hook's stderr.
        if kind == "start":
            _write(host, event, payload, HookReply(warning=f"ctxsieve is off: {error}"))
        raise
    if host.dialect.is_foreign(payload, hook.settings.environ):
        return
    if kind == "permission" and hook.command_note:  # This comes before every shell command.
        hook.announce(hook.command_note)
        _write(host, event, payload, HookReply())
        return

    from ctxsieve.hooks.handlers import HANDLERS
    from ctxsieve.store.retention import keep_limits

    _write(host, event, payload, HANDLERS[kind](hook))
    keep_limits(hook.settings, hook.project)  # There may never be a server to do so.


def _write(host: Host, event: str, payload: Json, reply: HookReply) -> None:
    spelled = host.dialect.write(event, payload, reply)
    sys.stdout.buffer.write((spelled if isinstance(spelled, str) else json.dumps(spelled)).encode())
    sys.stdout.flush()


def _read_payload() -> Json:
    """Some hosts never close a hook's input, and on Windows only a thread can wait for a pipe."""
    received, finished = bytearray(), _thread.allocate_lock()

    def receive() -> None:
        try:
            while chunk := os.read(0, _READ_BYTES):
                received.extend(chunk)
        finally:
            finished.release()

    finished.acquire()
    _thread.start_new_thread(receive, ())
    is_closed = finished.acquire(timeout=_IDLE_SECONDS)
    if not is_closed and received and not received.rstrip().endswith(b"}"):
        finished.acquire(timeout=_PATIENT_SECONDS)  # The rest is still on its way.
    return dict(json.loads(received.decode("utf-8", "replace").strip("\ufeff \r\n") or "{}"))
