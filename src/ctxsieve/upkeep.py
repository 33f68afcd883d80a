"""Keeps a store current and within its limits."""

import hashlib
import time
from collections import defaultdict
from contextlib import suppress

from ctxsieve import files, inbox, memory
from ctxsieve.project import Project
from ctxsieve.settings import Settings
from ctxsieve.workspace import Workspace
from ctxsieve_retrieval import Document, Index, StoreBusy, StoreError

MEMORY_PREFIX = "memory:"
_BRIEF_WAIT = 0.5  # seconds that a reader waits for another process's write lock


def catch_up(workspace: Workspace) -> list[str]:
    index = workspace.index
    notes = [workspace.model_note] if workspace.model_note else []
    try:
        index_inbox(workspace)
        _index_memory(workspace)
        notes += files.refresh(workspace, _BRIEF_WAIT)
        index.add_missing_vectors(_BRIEF_WAIT)
    except StoreError as error:  # a full disk or a long lock must not end searching
        notes.append(f"The newest changes are not searchable yet: {error}")
    return notes


def index_inbox(workspace: Workspace) -> None:
    index = workspace.index
    for path in inbox.waiting(workspace.project.inbox):
        # Under the write lock, so that of several servers only one does the work.
        with suppress(FileNotFoundError), index.store.writing():
            item = inbox.load(path, workspace.at_hand.pop(path, None))
            stored = index.source(item.label)
            if item.text.strip() and not (stored and stored.created >= item.created):
                index.add(
                    Document(
                        item.label, item.text, item.name, session=item.session, created=item.created
                    )
                )
        path.unlink(missing_ok=True)


def _index_memory(workspace: Workspace) -> None:
    """A source for each session and category, so that `source` can name a category."""
    documents = list(memory.documents(workspace.project))
    versions = {document.label: document.version for document in documents}
    if versions == workspace.memory_versions:
        return
    index = workspace.index
    stored = {
        s.label: s for s in index.sources() if s.label.startswith(MEMORY_PREFIX) and not s.origin
    }
    sessions = {document.session for document in documents}
    changed = []
    for document in documents:
        if workspace.memory_versions.get(document.label) == document.version:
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
    workspace.memory_versions = versions


def expire(index: Index, project: Project, settings: Settings) -> None:
    """Remove what is past retention, in this project alone."""
    cutoff = time.time() - settings.retention_days * 86_400
    for path in (*project.memory.glob("*"), project.searches):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < cutoff:
                path.unlink()
    for draft in project.inbox.glob("*.part"):  # left by a killed writer
        with suppress(FileNotFoundError):
            if draft.stat().st_mtime < time.time() - 600:
                draft.unlink()
    if old := [source.label for source in index.sources() if source.created < cutoff]:
        with suppress(StoreBusy):
            index.remove(old, wait=0)


def tidy(index: Index, settings: Settings) -> None:
    _keep_under_cap(index, settings)
    index.store.shrink()


def _keep_under_cap(index: Index, settings: Settings) -> None:
    """Remove the oldest sources while the store is too large, but never the newest."""
    used = index.store.used_bytes()
    excess = used - (settings.max_store_mb << 20)
    if excess <= 0:
        return
    sources = sorted(index.sources(), key=lambda source: source.created)
    disk_per_byte = used / (sum(source.size for source in sources) or 1)
    oldest = []
    for source in sources[:-1]:
        if excess <= 0:
            break
        oldest.append(source.label)
        excess -= int(source.size * disk_per_byte)
    with suppress(StoreBusy):
        index.remove(oldest, wait=0)
        index.store.compact(wait=0)
