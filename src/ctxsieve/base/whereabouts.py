"""Notes in which a hook tells the server where the agent is, which the protocol does not say.

A note is about one tool call, or about the host, whose process hooks and servers descend from.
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


def note_call(settings: Settings, call_id: str, place: Whereabouts) -> None:
    _write(_folder(settings) / key_of(call_id), place)


def of_call(settings: Settings, call_id: str) -> Whereabouts | None:
    path = _folder(settings) / key_of(call_id)
    if place := _read(path):
        with suppress(OSError):
            path.unlink()
    return place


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
