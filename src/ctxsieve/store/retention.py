"""Holds the limits on what a store keeps, and starts a sweep when one is due.

Hooks call this, and nearly always it costs them a few `stat`s.
"""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.private import write_atomically
from ctxsieve.base.project import Project
from ctxsieve.base.settings import Settings
from ctxsieve.store import workers

_DAY = 86_400
_CHECK_SECONDS = 60  # A store that is in use has its size checked this often.


class Limits(NamedTuple):
    days: int
    max_bytes: int

    @classmethod
    def of(cls, settings: Settings) -> "Limits":
        return cls(settings.retention_days, settings.max_store_mb << 20)

    @property
    def cutoff(self) -> float:
        """What was last used before this time has expired."""
        return time.time() - self.days * _DAY


def keep_limits(settings: Settings, project: Project) -> None:
    """Have this project swept if it is too large, and all projects once a day."""
    own, swept = Limits.of(settings), settings.dir / "swept"
    with suppress(OSError):
        if project.folder.exists() and _is_older(limits_file(project), _CHECK_SECONDS):
            # Projects can differ in their limits, and may be swept from another one.
            write_atomically(limits_file(project), json.dumps(own).encode())
            write_atomically(project.root_file, os.fsencode(project.root))
            if sum(file.stat().st_size for file in project.folder.rglob("*")) > own.max_bytes:
                workers.start(settings, workers.SWEEP, project.folder)
        if _is_older(swept, _DAY):
            has_stores = swept.exists()
            swept.touch(0o600)
            if has_stores:
                workers.start(settings, workers.SWEEP_ALL, project.folder.parent)


def limits_file(project: Project) -> Path:
    """The time of this file tells roughly when the project was last in use."""
    return project.folder / "limits.json"


def stored_in(folder: Path) -> Project:
    """Return the project stored in `folder`. The folder stands in for an unrecorded root."""
    root = folder
    with suppress(OSError):
        root = Path(os.fsdecode(Project(root, root, folder).root_file.read_bytes()))
    return Project(root, root, folder)


def _is_older(path: Path, seconds: float) -> bool:
    """A time in the future counts as old too, since it means that the clock was set back."""
    return not path.exists() or abs(time.time() - path.stat().st_mtime) > seconds
