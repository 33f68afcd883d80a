"""Moves output from the inbox to the index."""

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from ctxsieve.store import inbox, workers
from ctxsieve.store.files import watches
from ctxsieve.store.files.walk import size_of
from ctxsieve.store.workspace import Workspace
from ctxsieve_retrieval import Document, Source, StoreBusy, StoreError

BRIEF_WAIT = 0.5  # seconds that a search waits for another process's write lock
SEARCH_PORTION = 6 << 20  # bytes that a search indexes before it answers, in about a second
_BACKGROUND_PORTION = 1 << 20  # a search may have to wait for one of these
_LEAST_COST = 600  # bytes; storing even a tiny text takes as long as indexing so many
_NEWEST = 3  # outputs that a question is likely to be about, and so waits for at any size
_PATIENCE = 3.0  # seconds; a writer that takes longer over one batch is probably suspended
_log = logging.getLogger(__name__)
_Work = TypeVar("_Work")


def index_own(workspace: Workspace) -> None:
    """Index what this process has deposited, which its next question is likely to be about."""
    _index_items(workspace, list(workspace.shared.deposited.values()))


def index_named(workspace: Workspace, label: str) -> Source | None:
    """Output that is asked for by name is worth a short wait for another writer."""
    items = inbox.headers(workspace.project.inbox, label)
    _index_items(workspace, [path.name for path, _ in items], _PATIENCE)
    source = workspace.index.source(label)
    return source if source and not source.version else None  # files and memory can be out of date


def index_waiting(workspace: Workspace, parts: Sequence[str] = (), is_urgent: bool = False) -> int:
    """Index a portion of the outputs with one of `parts` in their label, or of all.

    Return how many are left. A search is urgent: of a long backlog it takes only the newest.
    """
    folder, shared = workspace.project.inbox, workspace.shared
    names = inbox.names(folder)[::-1]
    if parts:
        labels = {path.name: item.label.lower() for path, item in inbox.headers(folder)}
        names = [name for name in labels if any(part.lower() in labels[name] for part in parts)]
    names = [name for name in names if name not in shared.unindexable]
    due = _portion_of(workspace, names, SEARCH_PORTION if is_urgent else _BACKGROUND_PORTION)
    if is_urgent and len(due) < len(names):
        due = list({*names[:_NEWEST], *set(shared.deposited.values()).intersection(names)})
    _index_items(workspace, due, _PATIENCE if parts else 0)
    return len(names) - len(due)


def portion(work: Sequence[_Work], size: Callable[[_Work], int], most_bytes: int) -> list[_Work]:
    """Return the first pieces of `work` that fit, and at least one."""
    for taken, piece in enumerate(work):
        if (most_bytes := most_bytes - max(size(piece), _LEAST_COST)) < 0:
            return list(work[: max(1, taken)])
    return list(work)


def _portion_of(workspace: Workspace, names: Sequence[str], most_bytes: int) -> list[str]:
    return portion(names, lambda name: size_of(f"{workspace.project.inbox}/{name}"), most_bytes)


def _index_items(workspace: Workspace, names: Sequence[str], patience: float = 0) -> None:
    """Move items from the inbox to the index, trying for `patience` seconds if it is busy."""
    names = sorted(set(names) - workspace.shared.unindexable.keys())
    deadline = time.monotonic() + patience
    while batch := _portion_of(workspace, names, SEARCH_PORTION):
        try:
            with workspace.shared.indexing:  # this process's own work is waited for in full
                _index_batch(workspace, batch)
            del names[: len(batch)]
        except StoreBusy:
            if time.monotonic() >= deadline:
                raise
            time.sleep(workers.PAUSE_SECONDS)  # a search with less patience goes ahead meanwhile


def _index_batch(workspace: Workspace, names: Sequence[str]) -> None:
    project, index, shared = workspace.project, workspace.index, workspace.shared
    done = {name for name in names if (project.inbox / name).exists()}
    done -= {name for name in done if _set_aside_if_long(workspace, name)}
    if done:
        # Loaded under the write lock, so that of several servers only one does the work.
        with index.store.writing(BRIEF_WAIT):
            due = {name: each for name in sorted(done) if (each := _due(workspace, name))}
            try:
                index.add(*due.values())
            except StoreError:
                raise
            except Exception:
                done -= _add_singly(workspace, due)
            labels = {document.label for document in due.values()}
            watches.change(project, index, lambda old: watches.without(old, labels))
    for name in done:
        (project.inbox / name).unlink(missing_ok=True)
    for label, name in list(shared.deposited.items()):
        if name in names:
            shared.deposited.pop(label, None)


def _set_aside_if_long(workspace: Workspace, name: str) -> bool:
    path = workspace.project.inbox / name
    with suppress(FileNotFoundError, inbox.Damaged):
        if inbox.is_long(path):
            label = inbox.load(path, text=b"").label
            if workspace.index.source(label):  # it is the start of a job that has grown since
                workspace.index.remove([label], BRIEF_WAIT)
            workspace.shared.unindexable[name] = label
            return True
    return False


def _add_singly(workspace: Workspace, documents: dict[str, Document]) -> set[str]:
    """Return the names of the items that fail. Each is the only copy, so it stays in the inbox."""
    failed = {}
    for name, document in documents.items():
        try:
            workspace.index.add(document)
        except StoreError:
            raise
        except Exception as error:
            _log.warning("cannot index %s: %r", document.label, error)
            failed[name] = document.label
    workspace.shared.unindexable |= failed
    return set(failed)


def _due(workspace: Workspace, name: str) -> Document | None:
    """Load an item, unless it is gone, damaged, blank, expired or outdated."""
    path = workspace.project.inbox / name
    try:
        used = path.stat().st_mtime
        item = inbox.load(path, workspace.shared.at_hand.pop(name, None))
    except FileNotFoundError:
        return None
    except inbox.Damaged as error:
        _log.warning("dropped an item: %s", error)
        return None
    stored = workspace.index.source(item.label)
    is_outdated = stored and stored.sequence >= item.sequence
    if is_outdated or used < workspace.limits.cutoff or not item.text or item.text.isspace():
        return None
    notes = item._asdict()
    run = notes.pop("run")
    return Document(**notes, **(run._asdict() if run else {}), used=used)
