"""The files and folders that were indexed on purpose.

The store holds only what they hold now. This list outlasts that, so that a file which goes away
with a branch comes back with it.
"""

import json
import os
from collections.abc import Callable, Container
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote_from_bytes, unquote_to_bytes

from ctxsieve.base.private import write_atomically
from ctxsieve.base.project import Project
from ctxsieve.store.files.walk import Selection
from ctxsieve.store.workspace import Workspace


class Location(NamedTuple):
    """Where the agent was, as in `Project`. Permission rules and files' names start from there."""

    workdir: str
    root: str
    launched: str

    def within(self, project: Project) -> Project:
        launched = Path(self.launched) if self.launched else None
        return project._replace(workdir=Path(self.workdir), root=Path(self.root), launched=launched)


class Watch(NamedTuple):
    path: str
    label: str
    """It is a file's whole label, or the start of a folder's labels, which may be empty."""
    place: Location
    session: str
    selection: Selection | None = None
    """It says which files of a folder count, and is None if `path` is a file."""
    forgotten: tuple[str, ...] = ()
    """These paths within the folder were purged, and stay out."""
    keeps_markup: bool = False
    """If this is set, HTML is stored as it is, as format 1 stored it."""

    @classmethod
    def of(
        cls, workspace: Workspace, path: Path, label: str, selection: Selection | None = None
    ) -> "Watch":
        project = workspace.project
        place = Location(str(project.workdir), str(project.root), str(project.launched or ""))
        return cls(str(path), label, place, workspace.session, selection)

    @property
    def title(self) -> str:
        return self.label or printable(self.path)

    @property
    def prefix(self) -> str:
        """The labels of a folder's files have this before their relative names."""
        folder = printable(os.path.join(self.path, ""))
        return f"{self.label}:{folder}" if self.label else folder

    def holds(self, label: str) -> bool:
        return label.startswith(self.prefix) if self.selection else label == self.label

    def takes_all_of(self, folder: Path) -> bool:
        is_whole = self.selection and self.selection.is_unrestricted
        return bool(is_whole and folder.is_relative_to(self.path))


def file_of(project: Project) -> Path:
    return project.folder / "indexed.json"


def load(workspace: Workspace) -> list[Watch]:
    """Return the watches, oldest first."""
    with suppress(FileNotFoundError, ValueError):
        return list(_parsed(file_of(workspace.project).read_bytes()))
    # Format 1 has no such list, only the path of each file.
    watches = []
    for source in workspace.catalog.sources(with_origin=True):
        watch = Watch.of(workspace, Path(path_of(source.origin)), source.label)
        watches.append(watch._replace(session=source.session, keeps_markup=True))
    with suppress(OSError):
        save(workspace.project, watches)
    return watches


def save(project: Project, watches: list[Watch]) -> None:
    write_atomically(file_of(project), json.dumps(watches).encode())


def change(workspace: Workspace, edit: Callable[[list[Watch]], list[Watch]]) -> list[Watch]:
    """Edit the list under the store's write lock, and return what it held before."""
    with workspace.catalog.store.writing():
        old = load(workspace)
        if (edited := edit(old)) != old:
            save(workspace.project, edited)
        return old


def release(workspace: Workspace, labels: Container[str], *added: Watch) -> None:
    """Stop following the single files whose `labels` have been given to something else."""
    change(
        workspace, lambda old: [*(w for w in old if w.selection or w.label not in labels), *added]
    )


def add_folder(workspace: Workspace, new: Watch, labels: Container[str]) -> list[Watch]:
    """Add a folder whose files have these labels, and return the watches that it replaces."""

    def is_replaced(old: Watch) -> bool:
        if not (old.selection and new.selection):
            return old.label in labels
        asked = {(s.include, s.extensions) for s in (old.selection, new.selection)}
        return (old.path, old.label) == (new.path, new.label) and len(asked) == 1

    before = change(workspace, lambda old: [*(w for w in old if not is_replaced(w)), new])
    return list(filter(is_replaced, before))


def short_name(project: Project, label: str, path: str) -> str:
    """A file that is labelled by its path is shown by its path from the current folder."""
    if not label.endswith(path):
        return label
    if path.startswith(here := os.path.join(project.workdir, "")):  # `relpath` is far slower.
        return path.removeprefix(here)
    try:
        return min(os.path.relpath(path, here), path, key=len)
    except ValueError:  # On Windows, no relative path leads to another drive.
        return path


def printable(name: str) -> str:
    """A file name need not be one line of valid text, but a label must."""
    if name.isprintable():
        return name
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in name)


def origin_of(path: str) -> str:
    return quote_from_bytes(os.fsencode(path))


def path_of(origin: str) -> str:
    return os.fsdecode(unquote_to_bytes(origin))


@lru_cache(maxsize=1)
def _parsed(content: bytes) -> tuple[Watch, ...]:
    return tuple(
        Watch(path, label, Location(*place), session, chosen and Selection(*chosen), *rest)
        for path, label, place, session, chosen, *rest in _frozen(json.loads(content))
    )


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
