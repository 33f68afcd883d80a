"""Notes in which a hook tells the server where the agent is, which the protocol does not say.

A note is about one call, or about the host, from whose process hooks and servers descend.
"""

import json
import os
import sys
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


def note_call(settings: Settings, call_id: str, place: Whereabouts) -> None:
    _write(_folder(settings) / key_of(call_id), place)


def of_call(settings: Settings, call_id: str) -> Whereabouts | None:
    path = _folder(settings) / key_of(call_id)
    if place := _read(path):
        with suppress(OSError):
            path.unlink()
    return place


def note_command(settings: Settings, session: str, command: str, reader: str) -> None:
    """Say who is about to run a shell command. Its exit trap knows only the session."""
    with suppress(OSError):
        write_atomically(_command_note(settings, session, command, key_of(reader)), reader.encode())


def forget_command(settings: Settings, session: str, command: str, reader: str) -> None:
    with suppress(OSError):
        _command_note(settings, session, command, key_of(reader)).unlink()


def reader_of_command(settings: Settings, session: str, command: str) -> str:
    """Nobody is named if several agents are running the command, or no hook has announced it."""
    pattern = _command_note(settings, session, command, "?" * len(key_of()))
    notes = list(pattern.parent.glob(pattern.name))
    return notes[0].read_text() if len(notes) == 1 else ""


def _command_note(settings: Settings, session: str, command: str, ending: str) -> Path:
    return _folder(settings) / f"command-{key_of(session, command.strip())}-{ending}"


def note_host(settings: Settings, host_id: str, place: Whereabouts) -> None:
    # On Windows a hook's parent is a shell of the moment, so only the host's id can name it.
    if sys.platform != "win32":
        _write(_folder(settings) / f"process-{os.getppid()}", place)
    _write(_folder(settings) / f"host-{host_id}", place)


def of_process(settings: Settings, pid: int) -> Whereabouts | None:
    return _read(_folder(settings) / f"process-{pid}")


def of_host(settings: Settings) -> Whereabouts | None:
    """The latest from any window of the host that `settings` name."""
    return _read(_folder(settings) / f"host-{settings.platform}")


def sweep(settings: Settings) -> None:
    """Remove the notes of hosts that are long gone, and of calls that were refused."""
    for path in _folder(settings).glob("*"):
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                path.unlink()


def _folder(settings: Settings) -> Path:
    return settings.dir / "whereabouts"


def _write(path: Path, place: Whereabouts) -> None:
    with suppress(OSError):
        write_atomically(path, json.dumps(place).encode())


def _read(path: Path) -> Whereabouts | None:
    try:
        return Whereabouts(*json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return None
