"""Notes in which a hook tells the server or the exit trap who is calling, and from where.

MCP says neither. A note is a small file that is named for its subject: one tool call, one shell
command, a host, or the host's process, from which its hooks and servers descend.
"""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.private import write_atomically
from ctxsieve.base.project import key_of
from ctxsieve.base.settings import Settings

_KEPT_SECONDS = 7 * 86_400


class Caller(NamedTuple):
    project: str
    """This is the folder that the conversation began in, which decides the store."""
    folder: str
    session: str
    time: float
    reader: str = ""


def write(settings: Settings, name: str, caller: Caller) -> None:
    with suppress(OSError):
        write_atomically(_folder(settings) / name, json.dumps(caller).encode())


def read(settings: Settings, name: str) -> Caller | None:
    """`name` may be a pattern. If several notes match it, the caller is unknown."""
    try:
        (path,) = _folder(settings).glob(name)
        return Caller(*json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def take(settings: Settings, name: str) -> Caller | None:
    """Read a note and remove it."""
    caller = read(settings, name)
    with suppress(OSError):
        (_folder(settings) / name).unlink()
    return caller


def of_call(call_id: object) -> str:
    return f"call-{key_of(str(call_id))}"


def of_command(session: str, command: str, reader: str | None = None) -> str:
    """Name the note of one reader's command. Without a reader, give a pattern for all of them."""
    ending = "?" * len(key_of()) if reader is None else key_of(reader)
    return f"command-{key_of(session, command.strip())}-{ending}"


def sweep(settings: Settings) -> None:
    """Remove the notes of hosts that are long gone, and of calls that were refused."""
    for path in _folder(settings).glob("*"):
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                path.unlink()


def _folder(settings: Settings) -> Path:
    return settings.dir / "whereabouts"  # Release 0.2 has left notes here that need sweeping.
