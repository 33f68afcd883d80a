"""Runs a task of `workers` in this process."""

import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
from filelock import FileLock

from ctxsieve.base.project import project_at
from ctxsieve.base.settings import Settings, in_project, load_settings
from ctxsieve.store import refresh, workers
from ctxsieve.store.retention import Limits, stored_in
from ctxsieve.store.sweep import sweep
from ctxsieve.store.workspace import Workspace
from ctxsieve_retrieval import StoreError

_LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10)


def _index(settings: Settings, root: Path) -> None:
    workspace = Workspace(in_project(settings, root), project_at(settings, root))
    with FileLock(workspace.project.folder / "index.lock", timeout=0, mode=0o600):
        while refresh.index_some(workspace):
            time.sleep(workers.PAUSE_SECONDS)
        workspace.rest()


def main(task: str, folder: Path) -> None:
    psutil.Process().nice(_LOW_PRIORITY)
    settings = load_settings()
    for each in folder.iterdir() if task == workers.SWEEP_ALL else [folder]:
        with suppress(OSError, StoreError):  # A later command or hook starts the task again.
            if task == workers.INDEX:
                _index(settings, each)
            else:
                sweep(stored_in(each), Limits.of(settings))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
