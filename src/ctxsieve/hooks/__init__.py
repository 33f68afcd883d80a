"""`ctxsieve hook PLATFORM EVENT [NAME=VALUE ...]`: a host's JSON in, our reply out.

A hook runs on every tool call, so each import here is paid for hundreds of times a session.
"""

import gc
import json
import os
import sys
from collections.abc import Sequence

from ctxsieve.hooks.handlers import HANDLERS
from ctxsieve.hooks.hook import Hook, open_hook
from ctxsieve.hosts.records import HOSTS
from ctxsieve.hosts.wire import MOMENTS, Json

TRAP_EVENT = "exit"
_IDLE_SECONDS = 1.5  # some hosts never close a hook's input


def main(argv: Sequence[str]) -> int:
    """Always succeeds: to a host, any other status may mean that the agent must stop."""
    try:
        if len(argv) >= 2 and argv[0] in HOSTS:
            # Settings that `install` has pinned, so that the hooks and the server share a store.
            os.environ.update(pin.partition("=")[::2] for pin in argv[2:])
            _run(argv[0], argv[1].lower())
    except Exception as error:
        print(f"ctxsieve hook: {error!r}", file=sys.stderr)
    gc.freeze()  # spares the collection at exit
    return 0


def _run(platform: str, event: str) -> None:
    host = HOSTS[platform]
    if event == TRAP_EVENT:
        from ctxsieve.hooks import trap

        trap.spring(host)
        return
    # A synonym counts too, since context-mode's configurations use some.
    registered = {name.lower(): name for name in host.events}
    synonyms = (name for name in host.events if MOMENTS[name.lower()] == MOMENTS.get(event))
    if name := registered.get(event) or next(synonyms, None):
        hook = open_hook(host, _read_payload())
        if not hook.dialect.ignores(hook.payload):
            sys.stdout.buffer.write(_respond(hook, name).encode())


def _respond(hook: Hook, event: str) -> str:
    reply = HANDLERS[MOMENTS[event.lower()]](hook)
    written = hook.dialect.write(event, hook.payload, reply)
    return written if isinstance(written, str) else json.dumps(written)


def _read_payload() -> Json:
    import select

    chunks = []
    while sys.platform == "win32" or select.select([0], [], [], _IDLE_SECONDS)[0]:
        if not (chunk := os.read(0, 1 << 20)):
            break
        chunks.append(chunk)
    text = b"".join(chunks).decode("utf-8", "replace").removeprefix("\ufeff")
    return dict(json.loads(text.strip() or "{}"))
