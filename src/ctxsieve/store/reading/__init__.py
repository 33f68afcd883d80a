"""Finds stored text by its label, wherever it is just now.

That may be the inbox, the database, a journal or an indexed file that has changed. Nothing here
waits for indexing, loads a model or needs to write.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from ctxsieve.base.errors import UserError
from ctxsieve.base.run import Run
from ctxsieve.memory import searchable
from ctxsieve.store import inbox
from ctxsieve.store.files import inventory, watches
from ctxsieve.store.files.contents import File
from ctxsieve.store.files.walk import version_of
from ctxsieve.store.workspace import Workspace
from ctxsieve.text.long import LongText

if TYPE_CHECKING:
    from ctxsieve_retrieval import Source


@dataclass(eq=False)
class Stored:
    """A text, which is loaded only when it is needed."""

    label: str
    load: Callable[[], bytes | LongText]
    created: float = 0
    sequence: int = 0
    run: Run | None = None
    short_path: str = ""

    @property
    def name(self) -> str:
        """This is the shortest way to ask for it."""
        return self.short_path or self.label

    @cached_property
    def held(self) -> LongText:
        return LongText.of(self.load())

    @cached_property
    def size(self) -> int:
        return len(self.held)

    @cached_property
    def lines(self) -> int:
        return self.held.lines

    def text(self) -> bytes:
        """Load the text into memory, however long it is."""
        return b"".join(LongText.of(self.load()))

    def read(self, first: int, last: int, most: int | None = None) -> bytes:
        """Return lines `first` to `last`, cut off after `most` bytes."""
        return self.held.read(first, last, most)


class _Indexed(Stored):
    """The database gives a text's size, or some of its lines, without loading the rest."""

    def __init__(self, workspace: Workspace, source: "Source") -> None:
        run = Run(source.command, source.folder, source.exit_code) if source.command else None
        super().__init__(source.label, self.read, source.created, source.sequence, run)
        self._workspace, self.size, self.lines = workspace, source.size, source.lines

    def read(self, first: int = 1, last: int | None = None, most: int | None = None) -> bytes:
        try:
            return self._workspace.catalog.read(self.label, first, last, most)
        except KeyError:
            raise UserError(f"{self.label} has just been removed") from None


def text_of(workspace: Workspace, name: str) -> bytes | LongText:
    return named(workspace, name).load()


def named(workspace: Workspace, name: str) -> Stored:
    """Return the source with this label, else the only one with this in its label."""
    found = matching(workspace, name)
    if not found and os.path.isfile(workspace.project.workdir / name):
        raise UserError(f"{name} is not stored; index it, or search with it as the path")
    if not found:
        raise UserError(f"no source is labelled {name!r}; read without a source to list them")
    if len(found) > 1:
        newest = ", ".join(stored.label for stored in found[:5])
        raise UserError(f"{len(found)} sources match {name!r}; the newest: {newest}")
    return found[0]


def matching(workspace: Workspace, name: str) -> list[Stored]:
    """Return the source with this label or path, else all whose labels hold it, newest first."""
    if stored := find(workspace, name) or _file(workspace, name):
        return [stored]
    return [*outputs(workspace, name), *_files(workspace, name), *_memory(workspace, name)]


def find(workspace: Workspace, label: str) -> Stored | None:
    """Return the source with exactly this label, which then counts as used."""
    for path, item in inbox.headers(workspace.project.inbox, label):
        if stored := _waiting(workspace, path, item):
            with suppress(OSError):
                os.utime(path)
            return stored
    if not (workspace.project.store.exists() and (source := workspace.catalog.source(label))):
        return None
    if source.origin:
        return _file(workspace, label)
    if source.version:
        return next((each for each in _memory(workspace, label) if each.label == label), None)
    if source.used < workspace.limits.cutoff and not source.kept:
        return None
    workspace.catalog.renew([source])
    return _Indexed(workspace, source)


def outputs(workspace: Workspace, part: str = "") -> list[Stored]:
    """Return the sources with `part` in their label, newest first, but no files or memory."""
    found: dict[str, Stored] = {}
    for path, item in inbox.headers(workspace.project.inbox):
        is_wanted = part.lower() in item.label.lower() and item.label not in found
        if is_wanted and (stored := _waiting(workspace, path, item)):
            found[item.label] = stored
    if workspace.project.store.exists():
        cutoff = workspace.limits.cutoff
        for source in workspace.catalog.sources(with_origin=False, containing=part):
            if not source.version and (source.kept or source.used >= cutoff):
                found.setdefault(source.label, _Indexed(workspace, source))
    return sorted(found.values(), key=lambda stored: -stored.sequence)


def _waiting(workspace: Workspace, path: Path, item: inbox.Item) -> Stored | None:
    def load() -> bytes | LongText:
        try:
            return inbox.text_of(path)
        except FileNotFoundError:  # The item has been indexed or replaced meanwhile.
            return text_of(workspace, item.label)

    with suppress(FileNotFoundError):
        if path.stat().st_mtime < workspace.limits.cutoff:
            return None
    return Stored(item.label, load, item.created, item.sequence, item.run)


def _file(workspace: Workspace, name: str) -> Stored | None:
    """Return the indexed file with this label or path, without looking at any other file."""
    if not workspace.project.store.exists():
        return None
    catalog, project = workspace.catalog, workspace.project
    start = project.workdir if os.path.lexists(project.workdir / name) else project.root
    origin = watches.origin_of(os.path.normpath(start / name))
    source = catalog.source(name) or catalog.from_origin(origin)
    if not (source and source.origin):
        return None
    path = watches.path_of(source.origin)
    if not os.path.isfile(path):
        raise UserError(f"{source.label} was indexed, but the file is not there now")
    file = inventory.file_at(workspace, source.label, path)
    is_current = version_of(path) == source.version
    return _Indexed(workspace, source) if is_current else _unindexed(source.label, file)


def _unindexed(label: str, file: File) -> Stored:
    return Stored(label, lambda: file.read().content)


def _files(workspace: Workspace, part: str) -> Iterable[Stored]:
    """Return each file once, though it may be in several indexed folders."""
    if not workspace.project.store.exists():
        return []
    (stale, _), found = inventory.changes(workspace), {}
    indexed = {source.label: source for source in workspace.catalog.sources(containing=part)}
    for label, file in inventory.files(workspace).items():
        if label in stale and part.lower() in label.lower():
            found[file.path] = _unindexed(label, file)
        elif label in indexed and os.path.exists(file.path):
            found[file.path] = _Indexed(workspace, indexed[label])
    for path, stored in found.items():
        stored.short_path = watches.short_name(workspace.project, stored.label, path)
    return found.values()


def _memory(workspace: Workspace, part: str) -> Iterator[Stored]:
    for journal in searchable.journals(workspace.project):
        for source in searchable.sources(workspace.project, journal):
            if part.lower() in source.label.lower():
                yield Stored(source.label, partial(getattr, source, "text"), source.events[-1].time)
