"""Decides when stores are swept. Hooks call this, and nearly always it costs them two `stat`s."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ctxsieve.base.project import Project
from ctxsieve.base.settings import Settings
from ctxsieve.store import workers
from ctxsieve.store.retention import limits
from ctxsieve.store.retention.limits import DAY, Limits

if TYPE_CHECKING:
    from ctxsieve_retrieval.storage.catalog import Catalog

_FASTEST_GROWTH = 10 << 20  # bytes a second; a small cap is checked that much more often
_QUICK_BYTES = 16 << 20  # a database of this size is swept in a fraction of a second
_RETRY_SECONDS = 600


def keep_limits(settings: Settings, project: Project, catalog: Catalog | None = None) -> None:
    """Sweep this project now and then, and all others once a day. Nothing here fails or takes long.

    A hook passes no `catalog`: then the database is left to a worker.
    """
    own = Limits.of(settings)
    with suppress(OSError):
        is_due = _age(limits.file_of(project)) > min(own.max_bytes / _FASTEST_GROWTH, DAY)
        if project.folder.exists() and (is_due or (catalog and _is_over(catalog, own))):
            limits.record(project, own)
            if _sweep_quickly(project, own, catalog):
                workers.start(settings, workers.SWEEP, [project.folder])
        if _age(marker := settings.dir / "swept") > DAY:
            marker.touch(0o600)
            if folders := _sweep_others(settings, project):
                workers.start(settings, workers.SWEEP, folders)


def _is_over(catalog: Catalog, own: Limits) -> bool:
    from ctxsieve_retrieval import StoreError

    with suppress(StoreError):
        is_large = catalog.store.used_bytes() > own.max_bytes
        return bool(catalog.least_used(time.time() if is_large else own.cutoff, most=1))
    return False


def _sweep_quickly(project: Project, own: Limits, catalog: Catalog | None = None) -> bool:
    """Do the part of a sweep that is quick, and return whether a worker must do the rest."""
    from ctxsieve.store.retention import sweep

    database = sweep.database_bytes(project)
    if catalog and database <= _QUICK_BYTES:
        from ctxsieve_retrieval import StoreError

        with suppress(StoreError):  # a busy or full store can still be searched
            sweep.sweep(project, own, catalog, wait=0)
            return False
    is_too_large = sweep.sweep(project, own) + database > own.max_bytes
    last_worker = project.folder / "swept"
    if is_too_large or (catalog and _is_over(catalog, own)):
        is_due = _age(last_worker) > _RETRY_SECONDS
    else:  # whoever wrote to the database today has looked into it
        is_due = min(_age(last_worker), _age(project.store)) > DAY
    if database and is_due:
        last_worker.touch(0o600)
    return bool(database and is_due)


def _sweep_others(settings: Settings, current: Project) -> list[Path]:
    """Sweep the other projects, and return the folders whose databases a worker must sweep."""
    from ctxsieve.store.retention import sweep

    folders = []
    for folder in current.folder.parent.iterdir():
        project = limits.stored_in(folder)
        is_removed = not project.root.exists()
        # Release 0.1 recorded no limits, and its project may have longer ones than this.
        theirs = limits.recorded(project) or (Limits.of(settings) if is_removed else None)
        if theirs and folder != current.folder:
            with suppress(OSError):
                if is_removed and sweep.remove_if_unused(project, theirs):
                    continue
                if _sweep_quickly(project, theirs):
                    folders.append(folder)
    return folders


def _age(path: Path) -> float:
    """A time in the future is as suspect as one long past: the clock has been set back."""
    try:
        return abs(time.time() - os.stat(path).st_mtime)
    except OSError:
        return float("inf")
