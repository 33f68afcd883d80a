"""Leaves long work on a store to a process of its own, for callers that must not wait for it."""

import os
import sys
from pathlib import Path

from ctxsieve.base.settings import Settings

SWEEP = "sweep"  # Its folder is one store's.
SWEEP_ALL = "sweep-all"  # Its folder holds all the stores.
INDEX = "index"  # Its folder is the root of a project that has a backlog.

PAUSE_SECONDS = 0.12
"""The pause between portions of long work. A waiting writer retries ten times a second."""

_DETACHED_PROCESS = 0x8 if sys.platform == "win32" else 0


def start(settings: Settings, task: str, folder: Path) -> None:
    import subprocess  # Hooks import this module, and rarely start a worker.

    # The caller's flags go along as variables. The worker starts in another folder.
    is_folder = settings.model not in ("english", "multilingual") and os.path.isdir(settings.model)
    flags = {
        "CTXSIEVE_RETRIEVAL": settings.retrieval,
        "CTXSIEVE_MODEL": os.path.abspath(settings.model) if is_folder else settings.model,
        "CTXSIEVE_TUNING": os.path.abspath(settings.tuning),
        "CTXSIEVE_RESCORE": "false",
    }
    subprocess.Popen(
        [sys.executable, "-P", "-m", "ctxsieve.store", task, folder],
        env={**settings.environ, **flags},
        cwd=settings.dir,
        # A host waits for whoever holds a hook's output open.
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=_DETACHED_PROCESS,
    )
