"""Output that is stored but not yet indexed.

Writing a file needs no database lock and no heavy import, so hooks and tools can acknowledge at
once. Whoever reads the store next indexes the inbox first.
"""

import json
import os
import time
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.private import write_atomically


class Item(NamedTuple):
    label: str
    text: bytes
    session: str
    created: float
    name: str


def new_label(stem: str) -> str:
    """A short label of its own for one run, which a search for `stem` still finds."""
    return f"{stem}#{os.urandom(3).hex()}"


def deposit(inbox: Path, label: str, text: bytes, session: str, name: str = "") -> Path:
    """Keep `text`, which is already cleaned, under `label`. `name` hints at its format."""
    header = json.dumps({"label": label, "session": session, "created": time.time(), "name": name})
    path = inbox / f"{time.time_ns()}-{os.urandom(4).hex()}.item"
    write_atomically(path, header.encode(), b"\n", text)
    return path


def waiting(inbox: Path) -> list[Path]:
    """The deposited files, oldest first."""
    return sorted(inbox.glob("*.item"))


def load(path: Path, text: bytes | None = None) -> Item:
    """Whoever still has the `text` can pass it, and spare the memory of a second copy."""
    with path.open("rb", buffering=0) as file:
        header = json.loads(file.readline())
        return Item(text=file.readall() if text is None else text, **header)
