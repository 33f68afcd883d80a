"""Decides when stores are swept. Hooks call this, and nearly always it costs them a few `stat`s."""

import math
import time
from contextlib import suppress
from pathlib import Path

from ctxsieve.base.project import Project
from ctxsieve.base.settings import Settings
from ctxsieve.store import workers
from ctxsieve.store.retention import limits
from ctxsieve.store.retention.limits import DAY, Limits

_FASTEST_GROWTH = 10 << 20  # A store is taken to grow by at most this many bytes a second.
_RETRY_SECONDS = 60


def keep_limits(settings: Settings, project: Project) -> None:
    """Keep this project within its size, and have all projects swept once a day.

    Only plain files are swept here. A database can take long, so it is left to a worker.
    """
    own = Limits.of(settings)
    interval = min(own.max_bytes / _FASTEST_GROWTH, DAY)
    with suppress(OSError):
        if project.folder.exists() and _age(limits.file_of(project)) > interval:
            from ctxsieve.store.retention import sweep  # Most hooks never come this far.

            limits.record(project, own)
            database = sum(file.stat().st_size for file in project.folder.glob("store.db*"))
            is_too_large = sweep.sweep(project, own) + database > own.max_bytes
            if database and is_too_large and _take_turn(project.folder, _RETRY_SECONDS):
                workers.start(settings, workers.SWEEP, project.folder)
        is_new = not (settings.dir / "swept").exists()
        if _take_turn(settings.dir, DAY) and not is_new:
            workers.start(settings, workers.SWEEP_ALL, project.folder.parent)


def _take_turn(folder: Path, seconds: float) -> bool:
    """Record a sweep of `folder`, unless there was one within `seconds`."""
    if is_due := _age(folder / "swept") > seconds:
        (folder / "swept").touch(0o600)
    return is_due


def _age(path: Path) -> float:
    """A time in the future counts as old too, since it means that the clock was set back."""
    try:
        return abs(time.time() - path.stat().st_mtime)
    except OSError:
        return math.inf
