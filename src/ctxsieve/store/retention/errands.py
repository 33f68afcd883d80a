"""Leaves long work on a store to a process of its own, for callers that must not wait for it."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from ctxsieve.base.settings import Settings

SWEEP = "sweep"
"""Takes the folders of stores."""
INDEX = "index"
"""Takes the root of a project."""

PAUSE_SECONDS = 0.12
"""Between portions of long work. A writer that waits for its turn looks ten times a second."""

_NO_CONSOLE = 0x8 if sys.platform == "win32" else 0  # DETACHED_PROCESS


def start(settings: Settings, errand: str, folders: Sequence[Path]) -> None:
    import subprocess

    flags = {"CTXSIEVE_RETRIEVAL": settings.retrieval, "CTXSIEVE_MODEL": settings.model}
    subprocess.Popen(
        [sys.executable, "-P", "-m", "ctxsieve.store", errand, *map(os.fspath, folders)],
        env={**settings.environ, **flags, "CTXSIEVE_RESCORE": "false"},
        cwd=settings.dir,
        # A host waits for whoever holds a hook's output open.
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=_NO_CONSOLE,
    )
