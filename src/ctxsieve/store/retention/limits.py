"""How long a project's store keeps things, and how large it may grow.

Projects can differ in these, so each records its own for whoever sweeps it in its absence.
"""

import json
import os
import time
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.private import write_atomically
from ctxsieve.base.project import Project
from ctxsieve.base.settings import Settings

DAY = 86_400


class Limits(NamedTuple):
    days: int
    max_bytes: int

    @classmethod
    def of(cls, settings: Settings) -> "Limits":
        return cls(settings.retention_days, settings.max_store_mb << 20)

    @property
    def cutoff(self) -> float:
        """What was last used before this time has expired."""
        return time.time() - self.days * DAY


def file_of(project: Project) -> Path:
    """The time of this file tells roughly when the project was last in use."""
    return project.folder / "limits.json"


def record(project: Project, limits: Limits) -> None:
    write_atomically(file_of(project), json.dumps(limits).encode())
    if not project.root_file.exists():
        write_atomically(project.root_file, os.fsencode(project.root))


def recorded(project: Project) -> Limits | None:
    try:
        return Limits(*json.loads(file_of(project).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def stored_in(folder: Path) -> Project:
    """Return the project stored in `folder`. The folder stands in for an unrecorded root."""
    project = Project(folder, folder, folder)
    try:
        root = Path(os.fsdecode(project.root_file.read_bytes()))
    except OSError:
        return project
    return project._replace(workdir=root, root=root)
