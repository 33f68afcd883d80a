"""Erases what a project, a session or one source stored, from the files as well as from view."""

import os
import shutil
from collections.abc import Callable, Collection
from pathlib import Path

from ctxsieve.base.errors import UserError
from ctxsieve.base.project import Project
from ctxsieve.memory import journal
from ctxsieve.memory.searchable import MEMORY_PREFIX
from ctxsieve.store import inbox, ledger, runs, searches
from ctxsieve.store.files import survey, watches
from ctxsieve.store.files.watches import Watch
from ctxsieve.store.retention import limits, sweep
from ctxsieve.store.wording import counted
from ctxsieve.store.workspace import Workspace
from ctxsieve_retrieval import Source, StoreBusy, StoreError
from ctxsieve_retrieval.storage import removal
from ctxsieve_retrieval.storage.sources import labelled
from ctxsieve_retrieval.storage.store import StoreDamaged, destroy

_WRITING_SECONDS = 2  # a draft this fresh belongs to a live writer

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
    source, known = catalog.source(name), survey.take(workspace)
    if source and name.startswith(MEMORY_PREFIX) and not source.kept:
        raise UserError("memory is erased by session, not by source")
    if labels or (source and not source.origin) or any(w.label == name for w in known.watches):
        edit, sources = _by_label(workspace, name)
    else:
        path = watches.path_of(source.origin) if source else os.path.expanduser(name)
        edit, sources = _by_path(workspace, os.path.abspath(project.workdir / path))
    labels |= {source.label for source in sources}
    edited = edit(known.watches)
    if not labels and edited == known.watches:
        raise UserError(f"nothing is labelled {name!r} or was indexed from there; give it in full")
    runs.forget(project, labels=labels)
    _erase(workspace, labels, edit)
    amount = "" if name in labels else f" ({counted(len(labels), 'file')})"
    if set(edited) <= set(known.watches):
        return f"Erased {name}{amount}."
    return f"Erased {name}{amount}. It stays out until it is indexed again."


def _purge_project(workspace: Workspace) -> str:
    project = workspace.project
    labels = {item.label for _, item in inbox.headers(project.inbox)}
    counters = (inbox.sequence_file(project.inbox), inbox.count_file(project.inbox))
    lasting = (project.nameplate, limits.file_of(project), *counters)
    for path in project.folder.iterdir():
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        elif path not in lasting and not path.name.startswith(project.store.name):
            path.unlink(missing_ok=True)
    try:  # in place if possible, so that no other server is cut off in the middle of a write
        catalog = workspace.catalog
        with catalog.store.writing() as db:
            labels |= {source.label for source in catalog.sources()}
            watches.save(project, [])
            removal.remove_all(db)
        catalog.store.erase_deleted()
    except StoreBusy:
        raise
    except Exception:  # damage can show as any error
        destroy(project.store)
        watches.file_of(project).unlink(missing_ok=True)
        return f"Erased the store, with the memory and statistics of {project.root}."
    return f"Erased {len(labels)} sources, with the memory and statistics of {project.root}."


def _purge_session(workspace: Workspace, session: str) -> str:
    project = workspace.project
    names = (session, journal.session_name(session))  # hooks go by the second
    was_seen = any(project.memory.glob(f"{names[1]}.*")) or session in ledger.balances(
        project.ledger
    )
    journal.forget(project, session)
    for name in set(names):
        runs.forget(project, session=name)
    labels = _remove_waiting(project, lambda item: item.session in names)

    def edit(old: list[Watch]) -> list[Watch]:
        return [watch for watch in old if watch.session not in names]

    try:
        labels |= {s.label for s in workspace.catalog.sources() if s.session in names}
        _erase(workspace, labels, edit, names)
        what = f"{len(labels)} sources"
    except StoreDamaged:
        destroy(project.store)
        project.searches.unlink(missing_ok=True)  # nothing tells whose sources they quote
        _erase(workspace, set(), edit)
        what, was_seen = "the whole database, as it was damaged", True
    if not (was_seen or labels):
        return f"Nothing was erased: session {session} has stored nothing in {project.root}."
    for name in set(names):
        ledger.erase(project.ledger, name)
    return f"Erased {what}, with the memory and statistics of session {session}."


def _by_label(workspace: Workspace, label: str) -> tuple[Edit, list[Source]]:
    folders = [w for w in survey.take(workspace).watches if w.selection and w.label == label]
    catalog = workspace.catalog
    sources = [source for watch in folders for source in catalog.sources_starting(watch.prefix)]
    sources += filter(None, [catalog.source(label)])
    return lambda old: [watch for watch in old if watch.label != label], sources


def _by_path(workspace: Workspace, path: str) -> tuple[Edit, list[Source]]:
    def edit(old: list[Watch]) -> list[Watch]:
        return [
            w._replace(forgotten=(*w.forgotten, path)) if sources and _within(path, w.path) else w
            for w in old
            if not _within(w.path, path)
        ]

    files = workspace.catalog.sources(with_origin=True)
    sources = [source for source in files if _within(watches.path_of(source.origin), path)]
    return edit, sources


def _within(path: str, folder: str) -> bool:
    return Path(path).is_relative_to(folder)


def _remove_waiting(project: Project, is_meant: Callable[[inbox.Item], bool]) -> set[str]:
    """Remove items from the inbox and return their labels. A damaged one may be meant too."""
    sweep.remove_drafts(project, _WRITING_SECONDS)
    paths, items = inbox.waiting(project.inbox), dict(inbox.headers(project.inbox))
    for path in paths:
        if path not in items or is_meant(items[path]):
            path.unlink(missing_ok=True)
    return {item.label for item in items.values() if is_meant(item)}


def _erase(
    workspace: Workspace, labels: set[str], edit: Edit, sessions: Collection[str] = ()
) -> None:
    project, catalog = workspace.project, workspace.catalog
    for derived in (project.insight, watches.skipped_file(project)):
        derived.unlink(missing_ok=True)
    origins = {s.origin for s in catalog.sources(with_origin=True) if s.label in labels}
    searches.forget(project, labels | origins, sessions)
    try:
        with catalog.store.writing():
            watches.change(project, catalog, edit)
            catalog.remove(labels)
        catalog.store.erase_deleted()
    except (StoreBusy, StoreDamaged):
        raise
    except (StoreError, OSError):
        catalog.store.erase_without_room(lambda db: removal.remove(db, labelled(db, labels)))
        watches.change(project, workspace.catalog, edit)
