"""Runs a task of `workers` in this process."""

import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from ctxsieve.base.project import Project, project_at
from ctxsieve.base.settings import Settings, in_project, load_settings
from ctxsieve.store import upkeep, workers
from ctxsieve.store.retention import limits, sweep
from ctxsieve.store.workspace import Workspace
from ctxsieve_retrieval import StoreError
from ctxsieve_retrieval.storage.catalog import Catalog

_LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10)


def _run(task: str, settings: Settings, project: Project) -> None:
    if task == workers.INDEX:
        workspace = Workspace(in_project(settings, project.root), project)
        while upkeep.work_off(workspace):
            time.sleep(workers.PAUSE_SECONDS)
        workspace.rest()
    else:
        with closing(Catalog(project.store)) as catalog:
            sweep.sweep(project, limits.recorded(project) or limits.Limits.of(settings), catalog)


def main(task: str, *folders: str) -> None:
    psutil.Process().nice(_LOW_PRIORITY)
    settings = load_settings()
    for folder in map(Path, folders):
        is_root = task == workers.INDEX
        project = project_at(settings, folder) if is_root else limits.stored_in(folder)
        lock = FileLock(project.folder / f"{task}.lock", timeout=0, mode=0o600)
        with suppress(Timeout, StoreError), lock:  # the next command or hook tries again
            _run(task, settings, project)


if __name__ == "__main__":
    main(*sys.argv[1:])
