"""The files and folders that were indexed on purpose.

The store holds what they hold now. This list outlasts that, so that a file which goes away with
a branch comes back with it.
"""

import json
import os
from collections.abc import Callable, Container
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote_from_bytes, unquote_to_bytes

from ctxsieve.base.private import write_atomically
from ctxsieve.base.project import Project
from ctxsieve.store.files.walk import Selection

if TYPE_CHECKING:
    from ctxsieve_retrieval.storage.catalog import Catalog


class Location(NamedTuple):
    """Where the agent was, as in `Project`. Permission rules and files' names start from there."""

    workdir: str
    root: str
    launched: str

    @classmethod
    def of(cls, project: Project) -> "Location":
        return cls(str(project.workdir), str(project.root), str(project.launched or ""))

    def within(self, project: Project) -> Project:
        launched = Path(self.launched) if self.launched else None
        return project._replace(workdir=Path(self.workdir), root=Path(self.root), launched=launched)


class Watch(NamedTuple):
    path: str
    label: str
    """A file's whole label, or what a folder's labels start with, which may be nothing."""
    place: Location
    session: str
    selection: Selection | None = None
    """Which files of a folder count. It is None if `path` is a file."""
    forgotten: tuple[str, ...] = ()
    """Paths within the folder that are to stay out."""
    keeps_markup: bool = False
    """Whether HTML is stored as it is, which is how format 1 has it."""

    @property
    def title(self) -> str:
        return self.label or printable(self.path)

    @property
    def prefix(self) -> str:
        """What the labels of a folder's files have before their relative names."""
        folder = printable(os.path.join(self.path, ""))
        return f"{self.label}:{folder}" if self.label else folder


def file_of(project: Project) -> Path:
    return project.folder / "indexed.json"


def skipped_file(project: Project) -> Path:
    return project.folder / "passed-over.json"


def load(project: Project, catalog: "Catalog") -> list[Watch]:
    """Return the watches, oldest first."""
    with suppress(FileNotFoundError, ValueError):
        return list(map(_parsed, json.loads(file_of(project).read_bytes())))
    # Format 1 has no such list, only the path of each file.
    place = Location.of(project)
    watches = [
        Watch(path_of(source.origin), source.label, place, source.session, keeps_markup=True)
        for source in catalog.sources(with_origin=True)
    ]
    with suppress(OSError):
        save(project, watches)
    return watches


def save(project: Project, watches: list[Watch]) -> None:
    write_atomically(file_of(project), json.dumps(watches).encode())


def change(
    project: Project, catalog: "Catalog", edit: Callable[[list[Watch]], list[Watch]]
) -> None:
    with catalog.store.writing():  # its lock keeps out other processes
        watches = load(project, catalog)
        if (edited := edit(watches)) != watches:
            save(project, edited)


def without(listed: list[Watch], labels: Container[str]) -> list[Watch]:
    """Drop the watches of single files whose `labels` have been given to something else."""
    return [watch for watch in listed if watch.selection or watch.label not in labels]


def printable(name: str) -> str:
    """A file name need not be one line of valid text, but a label must."""
    if name.isprintable():
        return name
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in name)


def origin_of(path: str) -> str:
    return quote_from_bytes(os.fsencode(path))


def path_of(origin: str) -> str:
    return os.fsdecode(unquote_to_bytes(origin))


def _parsed(fields: list[object]) -> Watch:
    watch = Watch(*_frozen(fields))
    selection = Selection(*watch.selection) if watch.selection else None
    return watch._replace(place=Location(*watch.place), selection=selection)


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
