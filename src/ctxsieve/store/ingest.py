"""Moves output from the inbox to the index."""

import logging
import time
from collections.abc import Iterable, Iterator, Sequence

from ctxsieve.store import inbox, workers
from ctxsieve.store.files import watches
from ctxsieve.store.files.walk import size_of
from ctxsieve.store.workspace import Workspace
from ctxsieve_retrieval import Document, StoreBusy, StoreError

BRIEF_WAIT = 0.5  # A search waits this many seconds for another process's write lock.
_PATIENCE = 3.0  # It waits this long for output that it names. A slower writer is likely suspended.
_SEARCH_PORTION = 6 << 20  # A search indexes this many bytes, in about a second, before it answers.
_PORTION = 1 << 20  # The background takes less at a time, since a search may have to wait for it.
_LEAST_BYTES = 600  # Storing even a tiny text takes as long as indexing so many bytes.
_NEWEST = 3  # A question is likely to be about these outputs, so it waits for them at any size.
_log = logging.getLogger(__name__)


def index_waiting(workspace: Workspace, parts: Sequence[str] = (), is_urgent: bool = False) -> int:
    """Index a portion of the outputs with one of `parts` in their label, or of all.

    The newest go first, and so does any whose whole label is given. Return how many are left.
    """
    folder = workspace.project.inbox
    names, labels = inbox.names(folder)[::-1], {}
    if parts:
        labels = {path.name: item.label for path, item in inbox.headers(folder)}
        names = [name for name in labels if any(p.lower() in labels[name].lower() for p in parts)]
    names = [name for name in names if name not in workspace.shared.unindexable]
    count = how_many_fit(_sizes(workspace, names), _SEARCH_PORTION if is_urgent else _PORTION)
    count = max(count, _NEWEST) if is_urgent else count
    due = [name for at, name in enumerate(names) if at < count or labels.get(name) in parts]
    _index_items(workspace, due[::-1], _PATIENCE if parts else 0)
    return len(names) - len(due)


def how_many_fit(sizes: Iterable[int], room: int = _SEARCH_PORTION) -> int:
    """Count the first texts that fit in one portion. The very first fits at any size."""
    count = 0
    for size in sizes:
        room -= max(size, _LEAST_BYTES)
        if count and room < 0:
            break
        count += 1
    return count


def _sizes(workspace: Workspace, names: Sequence[str]) -> Iterator[int]:
    return (size_of(f"{workspace.project.inbox}/{name}") for name in names)


def _index_items(workspace: Workspace, names: list[str], patience: float) -> None:
    """Move items to the index in batches, trying for `patience` seconds while it is busy."""
    deadline = time.monotonic() + patience
    while count := how_many_fit(_sizes(workspace, names)):
        try:
            with workspace.shared.indexing:
                _index_batch(workspace, names[:count])
            del names[:count]
        except StoreBusy:
            if time.monotonic() >= deadline:
                raise
            time.sleep(workers.PAUSE_SECONDS)  # A search with less patience goes ahead meanwhile.


def _index_batch(workspace: Workspace, names: Sequence[str]) -> None:
    folder, shared = workspace.project.inbox, workspace.shared
    if any((folder / name).exists() for name in names):
        # The items are loaded under the write lock, so that only one of several servers does it.
        with workspace.index.store.writing(BRIEF_WAIT):
            documents = {name: each for name in names if (each := _document(workspace, name))}
            _add(workspace, documents)
            watches.release(workspace, {document.label for document in documents.values()})
    for name in set(names) - shared.unindexable.keys():
        (folder / name).unlink(missing_ok=True)


def _add(workspace: Workspace, documents: dict[str, Document]) -> None:
    """An item on which indexing fails is the only copy of its text, so it stays in the inbox."""
    try:
        workspace.index.add(*documents.values())
    except StoreError:
        raise
    except Exception as error:
        for name, document in documents.items():
            if len(documents) > 1:
                _add(workspace, {name: document})
            else:
                _log.warning("cannot index %s: %r", document.label, error)
                workspace.shared.unindexable[name] = document.label


def _document(workspace: Workspace, name: str) -> Document | None:
    """Load an item, unless it is gone, damaged, too long, blank, expired or outdated."""
    path = workspace.project.inbox / name
    try:
        used, is_long = path.stat().st_mtime, inbox.is_long(path)
        item = inbox.load(path, with_text=not is_long)
    except FileNotFoundError:
        return None
    except inbox.Damaged as error:
        _log.warning("dropped an item: %s", error)
        return None
    if is_long:
        workspace.index.remove([item.label])  # The index may hold the start of a job that grew.
        workspace.shared.unindexable[name] = item.label
    stored = workspace.index.source(item.label)
    is_outdated = stored and stored.sequence >= item.sequence
    if is_outdated or used < workspace.limits.cutoff or not item.text or item.text.isspace():
        return None
    fields = item._asdict()
    run = fields.pop("run")
    return Document(**fields, **(run._asdict() if run else {}), used=used)
