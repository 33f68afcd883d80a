"""Notes in which a hook tells the server or the exit trap what the protocol does not say.

A note says where the agent is, and who it is. Its name says what it is about: `call-`, `command-`,
`host-` or `process-`, which is the host's process, from which its hooks and servers descend.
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


class Whereabouts(NamedTuple):
    project: str
    """The folder that the conversation began in, which decides the store."""
    folder: str
    session: str
    time: float
    reader: str = ""


def write(settings: Settings, name: str, place: Whereabouts) -> None:
    with suppress(OSError):
        write_atomically(_folder(settings) / name, json.dumps(place).encode())


def read(settings: Settings, name: str) -> Whereabouts | None:
    try:
        return Whereabouts(*json.loads((_folder(settings) / name).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def take(settings: Settings, name: str) -> Whereabouts | None:
    """Read a note and remove it."""
    place = read(settings, name)
    with suppress(OSError):
        (_folder(settings) / name).unlink()
    return place


def of_call(call_id: object) -> str:
    return f"call-{key_of(str(call_id))}"


def of_command(session: str, command: str, reader: str | None = None) -> str:
    """Name the note of one reader's command. Without a reader, give a pattern for all of them."""
    ending = "?" * len(key_of()) if reader is None else key_of(reader)
    return f"command-{key_of(session, command.strip())}-{ending}"


def reader_of_command(settings: Settings, session: str, command: str) -> str:
    """Nobody is named if several agents are running the command, or no hook has announced it."""
    notes = list(_folder(settings).glob(of_command(session, command)))
    place = read(settings, notes[0].name) if len(notes) == 1 else None
    return place.reader if place else ""


def sweep(settings: Settings) -> None:
    """Remove the notes of hosts that are long gone, and of calls that were refused."""
    for path in _folder(settings).glob("*"):
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                path.unlink()


def _folder(settings: Settings) -> Path:
    return settings.dir / "whereabouts"
