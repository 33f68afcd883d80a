"""Erases what a project, a session or one source stored, from the files as well as from view."""

import os
import shutil
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

from ctxsieve.base.errors import UserError
from ctxsieve.base.project import Project, session_name
from ctxsieve.memory import journal
from ctxsieve.memory.searchable import MEMORY_PREFIX
from ctxsieve.store import inbox, ledger, runs, searches
from ctxsieve.store.files import inventory, watches
from ctxsieve.store.files.watches import Watch
from ctxsieve.store.sweep import remove_drafts
from ctxsieve.store.wording import counted
from ctxsieve.store.workspace import Workspace
from ctxsieve_retrieval import StoreBusy, StoreError
from ctxsieve_retrieval.storage import removal
from ctxsieve_retrieval.storage.sources import labelled
from ctxsieve_retrieval.storage.store import StoreDamaged, destroy

_WRITING_SECONDS = 2  # A draft this fresh belongs to a live writer.
_LASTING = ("store.db", "root", "limits.json", "labels", "sequence")  # A purge leaves these files.

Edit = Callable[[list[Watch]], list[Watch]]


def purge(workspace: Workspace, session: str | None = None) -> str:
    """Erase a project or session. Plain files go first, which makes room on a full disk."""
    if session == "":
        raise UserError("nothing was erased, as the session is empty")
    if not workspace.project.folder.exists():
        return f"Nothing is stored for {workspace.project.root}."
    return _purge_session(workspace, session) if session else _purge_project(workspace)


def forget(workspace: Workspace, name: str) -> str:
    """Erase the source or indexed folder with this label, or what was indexed at this path."""
    if not name:
        raise UserError("nothing was erased, as the source is empty")
    project, catalog = workspace.project, workspace.catalog
    # The inbox comes first, as an item may move from there to the index at any moment.
    labels = _remove_waiting(project, lambda item: item.label == name)
    source, listed = catalog.source(name), watches.load(workspace)
    if source and name.startswith(MEMORY_PREFIX) and not source.kept:
        raise UserError("memory is erased by session, not by source")
    named = [watch for watch in listed if watch.label == name]
    edit: Edit
    if labels or named or (source and not source.origin):
        stored = (each.label for each in catalog.sources(containing=name))
        labels |= {each for each in stored if each == name or any(w.holds(each) for w in named)}
        edit = partial(_without, lambda watch: watch.label == name)
    else:
        given = watches.path_of(source.origin) if source else os.path.expanduser(name)
        path = os.path.abspath(project.workdir / given)
        files = catalog.sources(with_origin=True)
        labels = {file.label for file in files if _within(watches.path_of(file.origin), path)}
        edit = partial(_without_path, path, bool(labels))
    edited = edit(listed)
    if not labels and edited == listed:
        raise UserError(f"nothing is labelled {name!r} or was indexed from there; give it in full")
    runs.forget(project, labels=labels)
    _erase(workspace, labels, edit)
    amount = "" if name in labels else f" ({counted(len(labels), 'file')})"
    note = "" if set(edited) <= set(listed) else " It stays out until it is indexed again."
    return f"Erased {name}{amount}.{note}"


def _purge_project(workspace: Workspace) -> str:
    project = workspace.project
    labels = {item.label for _, item in inbox.headers(project.inbox)}
    for path in project.folder.iterdir():
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        elif not path.name.startswith(_LASTING):
            path.unlink(missing_ok=True)
    try:  # The database is emptied in place, so that no other server is cut off in a write.
        catalog = workspace.catalog
        with catalog.store.writing() as db:
            labels |= {source.label for source in catalog.sources()}
            watches.save(project, [])
            removal.remove_all(db)
        catalog.store.erase_deleted()
    except StoreBusy:
        raise
    except Exception:  # Damage can show as any error.
        destroy(project.store)
        watches.file_of(project).unlink(missing_ok=True)
        return f"Erased the store, with the memory and statistics of {project.root}."
    return f"Erased {len(labels)} sources, with the memory and statistics of {project.root}."


def _purge_session(workspace: Workspace, session: str) -> str:
    project = workspace.project
    file_name = session_name(session)  # Hooks know a session by this name.
    names, has_journal = {session, file_name}, any(project.memory.glob(f"{file_name}.*"))
    was_seen = has_journal or session in ledger.balances(project.ledger)
    journal.forget(project, session)
    for name in names:
        runs.forget(project, session=name)
    labels = _remove_waiting(project, lambda item: item.session in names)
    edit = partial(_without, lambda watch: watch.session in names)
    try:
        labels |= {s.label for s in workspace.catalog.sources() if s.session in names}
        _erase(workspace, labels, edit, names)
        what = f"{len(labels)} sources"
    except StoreDamaged:
        destroy(project.store)
        project.searches.unlink(missing_ok=True)  # Nothing tells whose sources they quote.
        _erase(workspace, set(), edit)
        what, was_seen = "the whole database, as it was damaged", True
    if not (was_seen or labels):
        return f"Nothing was erased: session {session} has stored nothing in {project.root}."
    for name in names:
        ledger.erase(project.ledger, name)
    return f"Erased {what}, with the memory and statistics of session {session}."


def _without(is_meant: Callable[[Watch], bool], listed: list[Watch]) -> list[Watch]:
    return [watch for watch in listed if not is_meant(watch)]


def _without_path(path: str, had_files: bool, listed: list[Watch]) -> list[Watch]:
    """Drop the watches at or below `path`, and have those around it leave it out."""
    return [
        w._replace(forgotten=(*w.forgotten, path)) if had_files and _within(path, w.path) else w
        for w in listed
        if not _within(w.path, path)
    ]


def _within(path: str, folder: str) -> bool:
    return Path(path).is_relative_to(folder)


def _remove_waiting(project: Project, is_meant: Callable[[inbox.Item], bool]) -> set[str]:
    """Remove items from the inbox and return their labels. A damaged one may be meant too."""
    remove_drafts(project, _WRITING_SECONDS)
    paths, items = inbox.waiting(project.inbox), dict(inbox.headers(project.inbox))
    for path in paths:
        if path not in items or is_meant(items[path]):
            path.unlink(missing_ok=True)
    return {item.label for item in items.values() if is_meant(item)}


def _erase(
    workspace: Workspace, labels: set[str], edit: Edit, sessions: Collection[str] = ()
) -> None:
    project, catalog = workspace.project, workspace.catalog
    for derived in (project.insight, inventory.skipped_file(workspace)):
        derived.unlink(missing_ok=True)
    origins = {s.origin for s in catalog.sources(with_origin=True) if s.label in labels}
    searches.forget(project, labels | origins, sessions)
    try:
        with catalog.store.writing():
            watches.change(workspace, edit)
            catalog.remove(labels)
        catalog.store.erase_deleted()
    except (StoreBusy, StoreDamaged):
        raise
    except (StoreError, OSError):  # The disk is full.
        catalog.store.erase_without_room(lambda db: removal.remove(db, labelled(db, labels)))
        watches.change(workspace, edit)
