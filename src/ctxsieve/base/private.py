"""Files that only their owner can read, and that are never seen half-written."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

_TURN_MILLISECONDS = 5000


def make_folder(folder: Path) -> None:
    """Work like `mkdir -p`, but make every folder on the way private too."""
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def write_atomically(path: Path, *parts: bytes | Iterable[bytes]) -> None:
    make_folder(path.parent)
    partial = path.with_name(f"{path.name}.{os.urandom(4).hex()}.part")
    try:
        with open(partial, "xb", opener=_open_private) as file:
            for part in parts:
                file.writelines([part] if isinstance(part, bytes) else part)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def append_record(path: Path, record: Mapping[str, object]) -> None:
    """Add one JSON line in one write, so that concurrent writers do not mix."""
    make_folder(path.parent)
    with open(path, "ab", buffering=0, opener=_open_private) as file:
        _await_turn(file)
        # The leading newline seals off whatever a full disk left of the record before.
        file.write(f"\n{json.dumps(record)}".encode())


def read_records(path: Path, start: int = 0, end: int | None = None) -> Iterator[dict[str, Any]]:
    """Yield the whole records that `append_record` wrote between two offsets, oldest first."""
    try:
        with open(path, "rb") as file:
            file.seek(start)
            lines = file.read(-1 if end is None else end - start).splitlines()
    except FileNotFoundError:
        return
    for line in lines:
        with suppress(ValueError):
            yield json.loads(line)


def path_of_descriptor(descriptor: int) -> str:
    """Ask the system for the path of an open file. This works on Linux and macOS."""
    if sys.platform == "darwin":
        import fcntl

        return os.fsdecode(fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
    return os.path.realpath(f"/proc/self/fd/{descriptor}")


def _await_turn(file: BinaryIO) -> None:
    """Windows appends by seeking and then writing, so writers take turns until `file` is closed."""
    if sys.platform == "win32":
        import msvcrt
        import time

        file.seek(1 << 30)  # A locked byte cannot be read, so we lock one far past the end.
        for _ in range(_TURN_MILLISECONDS):
            try:
                msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
                break
            except OSError:
                time.sleep(0.001)


def _open_private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
