"""Keeps a store current."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ctxsieve import memory
from ctxsieve.base.project import Project
from ctxsieve.store import files, inbox
from ctxsieve.store.workspace import Workspace
from ctxsieve_retrieval import Document, Source, StoreError
from ctxsieve_retrieval.storage.store import WRITE_WAIT

MEMORY_PREFIX = "memory:"
_BRIEF_WAIT = 0.5  # seconds that a reader waits for another process's write lock
_log = logging.getLogger(__name__)


def catch_up(workspace: Workspace, *awaited: str) -> list[str]:
    """Index whatever is waiting or has changed. Returns notes for the reader.

    Only output with one of `awaited` in its label is worth a long wait for another writer.
    """
    index = workspace.index
    notes = [workspace.model_note] if workspace.model_note else []
    try:
        await_output(workspace, awaited)
        index_inbox(workspace)
        _index_memory(workspace)
        notes += files.refresh(workspace, _BRIEF_WAIT)
        index.add_missing_vectors(_BRIEF_WAIT)
    except StoreError as error:  # a full disk or a long lock must not end searching
        notes.append(f"The newest changes are not searchable yet: {error}")
    return notes


def stored_source(workspace: Workspace, label: str) -> Source | None:
    await_output(workspace, [label])
    return workspace.index.source(label)


def index_inbox(workspace: Workspace) -> None:
    """Waits for this process's own work on the inbox, but only briefly for other writers."""
    with workspace.shared.inbox_turn:
        _empty_inbox(workspace, _BRIEF_WAIT)


def await_output(workspace: Workspace, names: Iterable[str]) -> None:
    """Output that is asked for by name is worth as long a wait as a write."""
    parts = [name.lower() for name in names if name]
    labels = (item.label.lower() for _, item in waiting_items(workspace.project))
    if parts and any(part in label for label in labels for part in parts):
        _empty_inbox(workspace, WRITE_WAIT)


def waiting_items(project: Project) -> Iterator[tuple[Path, inbox.Item]]:
    """Without their texts."""
    for path in inbox.waiting(project.inbox):
        with _unless_gone_or_damaged(path):
            yield path, inbox.load(path, text=b"")


def _empty_inbox(workspace: Workspace, wait: float) -> None:
    index = workspace.index
    for path in inbox.waiting(workspace.project.inbox):
        # Under the write lock, so that of several servers only one does the work.
        with _unless_gone_or_damaged(path), index.store.writing(wait):
            item = inbox.load(path, workspace.shared.at_hand.pop(path, None))
            stored = index.source(item.label)
            if item.text.strip() and not (stored and stored.sequence >= item.sequence):
                notes = item._asdict()
                run = notes.pop("run")
                index.add(Document(**notes, **(run._asdict() if run else {})))
        path.unlink(missing_ok=True)


@contextmanager
def _unless_gone_or_damaged(path: Path) -> Iterator[None]:
    """A power cut can leave an item half there. It must not block all those after it."""
    try:
        yield
    except FileNotFoundError:
        pass
    except inbox.Damaged as error:
        _log.warning("dropped an item: %s", error)
        path.unlink(missing_ok=True)


def _index_memory(workspace: Workspace) -> None:
    """A source for each session and category, so that `source` can name a category."""
    documents = list(memory.documents(workspace.project))
    versions = {document.label: document.version for document in documents}
    if versions == workspace.shared.memory_versions:
        return
    index = workspace.index
    stored = {
        s.label: s for s in index.sources() if s.label.startswith(MEMORY_PREFIX) and not s.origin
    }
    sessions = {document.session for document in documents}
    changed = []
    for document in documents:
        if workspace.shared.memory_versions.get(document.label) == document.version:
            continue
        by_category = defaultdict(list)
        for line in document.read().splitlines(keepends=True):
            by_category[line.partition(b" ")[2].partition(b":")[0].decode()].append(line)
        for category, lines in by_category.items():
            label = document.label.replace(MEMORY_PREFIX, f"{MEMORY_PREFIX}{category}:", 1)
            text = b"".join(lines)
            version = hashlib.sha256(text).hexdigest()
            if label not in stored or stored[label].version != version:
                changed.append(Document(label, text, version=version, session=document.session))
    gone = [
        label
        for label, source in stored.items()
        if source.version and source.session not in sessions
    ]
    if changed or gone:
        with index.store.writing(_BRIEF_WAIT):
            index.remove(gone)
            index.add(*changed)
    workspace.shared.memory_versions = versions
