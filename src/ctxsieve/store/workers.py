"""Leaves long work on a store to a process of its own, for callers that must not wait for it."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from ctxsieve.base.settings import Settings

SWEEP = "sweep"
"""The task of sweeping stores. Its arguments are their folders."""
INDEX = "index"
"""The task of indexing a backlog. Its argument is the root of a project."""

PAUSE_SECONDS = 0.12
"""The pause between portions of long work. A waiting writer retries ten times a second."""

_NO_CONSOLE = 0x8 if sys.platform == "win32" else 0  # DETACHED_PROCESS


def start(settings: Settings, task: str, folders: Sequence[Path]) -> None:
    import subprocess

    flags = {"CTXSIEVE_RETRIEVAL": settings.retrieval, "CTXSIEVE_MODEL": settings.model}
    subprocess.Popen(
        [sys.executable, "-P", "-m", "ctxsieve.store", task, *map(os.fspath, folders)],
        env={**settings.environ, **flags, "CTXSIEVE_RESCORE": "false"},
        cwd=settings.dir,
        # A host waits for whoever holds a hook's output open.
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=_NO_CONSOLE,
    )
