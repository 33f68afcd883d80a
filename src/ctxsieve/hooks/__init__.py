"""`ctxsieve hook PLATFORM EVENT [NAME=VALUE ...]`: a host's JSON in, our reply out.

A hook runs on every tool call, so each import here is paid for hundreds of times a session.
"""

import _thread
import gc
import json
import os
import sys
from typing import TYPE_CHECKING, Any, NoReturn

if TYPE_CHECKING:
    from ctxsieve.hooks.hook import Hook

TRAP_EVENT = "exit"
_IDLE_SECONDS, _PATIENT_SECONDS = 1.5, 10
_READ_BYTES = 1 << 20


def main(argv: list[str]) -> NoReturn:
    """Always succeeds: to a host, any other status may mean that the agent must stop."""
    gc.disable()  # before the imports: collecting costs a short process more than it frees
    try:
        if len(argv) >= 2:
            # Settings that `install` has pinned, so that the hooks and the server share a store.
            os.environ.update(pin.partition("=")[::2] for pin in argv[2:])
            _run(argv[0], argv[1].lower())
    except Exception as error:
        print(f"ctxsieve hook: {error!r}", file=sys.stderr, flush=True)
    os._exit(0)  # all is written, and taking the interpreter apart is a tenth of a hook's time


def _run(platform: str, event: str) -> None:
    from ctxsieve.base.errors import UserError
    from ctxsieve.hooks.hook import open_hook
    from ctxsieve.hosts.dialects import dialect_of
    from ctxsieve.hosts.records import HOSTS
    from ctxsieve.hosts.wire import MOMENTS, HookReply

    if not (host := HOSTS.get(platform)):
        return
    if event == TRAP_EVENT:
        from ctxsieve.hooks import trap

        trap.on_exit(host)
        return
    # A synonym counts too, since context-mode's configurations use some.
    registered = {name.lower(): name for name in host.events}
    synonyms = (name for name in host.events if MOMENTS[name.lower()] == MOMENTS.get(event))
    if not (name := registered.get(event) or next(synonyms, None)):
        return
    payload, moment = _read_payload(), MOMENTS[name.lower()]
    try:
        hook = open_hook(host, payload, moment)
    except UserError as error:  # a faulty setting: hosts do not show what a hook says on stderr
        if moment == "start":
            _write(
                dialect_of(host).write(
                    name, payload, HookReply(warning=f"ctxsieve is off: {error}")
                )
            )
        raise
    if not hook.dialect.is_foreign(hook.payload, hook.settings.environ):
        _respond(hook, name, moment)


def _respond(hook: "Hook", event: str, moment: str) -> None:
    from ctxsieve.hooks.handlers import HANDLERS
    from ctxsieve.store.retention import keep_limits

    _write(hook.dialect.write(event, hook.payload, HANDLERS[moment](hook)))
    keep_limits(hook.settings, hook.project)  # there may never be a server to do so


def _write(reply: object) -> None:
    sys.stdout.buffer.write((reply if isinstance(reply, str) else json.dumps(reply)).encode())
    sys.stdout.flush()


def _read_payload() -> dict[str, Any]:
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
    if (
        not finished.acquire(timeout=_IDLE_SECONDS)
        and received
        and not received.rstrip().endswith(b"}")
    ):
        finished.acquire(timeout=_PATIENT_SECONDS)  # the rest is still on its way
    text = received.decode("utf-8", "replace").removeprefix("\ufeff")
    return dict(json.loads(text.strip() or "{}"))
