"""Brings the index up to date: first with what a question needs, and with the rest later."""

import logging
import os
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import TypeVar

from ctxsieve.memory import searchable
from ctxsieve.memory.searchable import MEMORY_PREFIX
from ctxsieve.store import inbox
from ctxsieve.store.files import indexing, watches
from ctxsieve.store.retention import errands
from ctxsieve.store.wording import counted
from ctxsieve.store.workspace import Workspace
from ctxsieve_retrieval import Document, Source, StoreBusy, StoreError
from ctxsieve_retrieval.storage.store import WRITE_WAIT

_BRIEF_WAIT = 0.5  # seconds that a reader waits for another process's write lock
# Indexing takes about a quarter of a second for each MiB, and for each 1,700 texts however small.
_LEAST_COST = 600
_COMPARING_GAIN = 8  # times quicker it is to find that a file's text is what it was
_PORTION = 1 << 20
_WORTH_FINISHING = 6 << 20
_NEWEST = 3  # outputs that a question is likely to be about, and so waits for at any size
_log = logging.getLogger(__name__)

T = TypeVar("T")


def catch_up(workspace: Workspace, *awaited: str) -> list[str]:
    """Prepare for a search in the sources with one of `awaited` in their label, or in all.

    Returns notes for the reader, which say if something is not searchable yet.
    """
    index = workspace.index
    notes = [workspace.model_note] if workspace.model_note else []
    parts = [part for part in awaited if part]
    try:
        named = [_named_output(workspace, part) for part in parts]
        if parts and all(named):
            index.add_missing_vectors([source for source in named if source], _BRIEF_WAIT)
            return notes
        outputs = _index_waiting(workspace, parts)
        _index_memory(workspace)
        changed = _update_files(workspace, notes)
        unembedded = _embed(workspace)
    except (StoreError, OSError) as error:  # a full disk or a long lock must not end searching
        return [*notes, f"The newest changes are not searchable yet: {error}"]
    behind = {"older output": outputs, "changed file": changed}
    if any(behind.values()):
        amounts = (counted(number, noun) for noun, number in behind.items() if number)
        notes.append(f"Not searchable yet: {' and '.join(amounts)}. A read with grep covers them.")
    if outputs or changed or unembedded:
        _leave_for_later(workspace)
    if failed := workspace.shared.unindexable:
        notes.append(f"Not searchable, but readable: {', '.join([*failed.values()][-3:])}")
    return notes


def index_own(workspace: Workspace) -> None:
    """What this process has deposited, which its next question is likely to be about."""
    _index_items(workspace, list(workspace.shared.deposited.values()))


def work_off(workspace: Workspace) -> bool:
    """Do a portion of what is waiting. Returns whether more is left."""
    names = _indexable(workspace, inbox.names(workspace.project.inbox))
    portion = _portion(names[::-1], _item_size(workspace), _PORTION)
    _index_items(workspace, portion)
    if len(portion) < len(names):
        return True
    _index_memory(workspace)
    return bool(_update_files(workspace, []) or _embed(workspace))


def _leave_for_later(workspace: Workspace) -> None:
    if workspace.shared.is_serving:
        workspace.shared.written.set()
    else:
        errands.start(workspace.settings, errands.INDEX, [workspace.project.root])


def _named_output(workspace: Workspace, label: str) -> Source | None:
    """Output that is asked for by name is worth as long a wait as a write."""
    items = inbox.headers(workspace.project.inbox, label)
    _index_items(workspace, [path.name for path, _ in items], WRITE_WAIT)
    source = workspace.index.source(label)
    return source if source and not source.version else None  # files and memory can be out of date


def _index_waiting(workspace: Workspace, parts: Sequence[str]) -> int:
    """Returns how many of the outputs in question are left waiting."""
    folder, shared = workspace.project.inbox, workspace.shared
    if parts:
        matching = (
            path.name
            for path, item in inbox.headers(folder)
            if any(part.lower() in item.label.lower() for part in parts)
        )
        names = fresh = _indexable(workspace, matching)
    else:
        names = _indexable(workspace, reversed(inbox.names(folder)))
        fresh = [name for name in names if name > shared.newest_seen]
        shared.newest_seen = max([shared.newest_seen, *fresh])
    size = _item_size(workspace)
    due = _portion(names, size, _WORTH_FINISHING)
    if len(due) < len(names):
        own = set(shared.deposited.values()).intersection(names)
        due = list({*fresh[:_NEWEST], *_portion(fresh, size, _PORTION), *own})
    _index_items(workspace, due, WRITE_WAIT if parts else 0)
    return len(names) - len(due)


def _indexable(workspace: Workspace, names: Iterable[str]) -> list[str]:
    return [name for name in names if name not in workspace.shared.unindexable]


def _item_size(workspace: Workspace) -> Callable[[str], int]:
    return lambda name: _size(os.path.join(workspace.project.inbox, name))


def _index_items(workspace: Workspace, names: Sequence[str], patience: float = 0) -> None:
    """Move items from the inbox to the index, trying for `patience` seconds if it is busy."""
    names = sorted(_indexable(workspace, names))
    deadline = time.monotonic() + patience
    while batch := _portion(names, _item_size(workspace), _WORTH_FINISHING):
        try:
            with workspace.shared.indexing:  # this process's own work is waited for in full
                _index_batch(workspace, batch)
            del names[: len(batch)]
        except StoreBusy:
            if time.monotonic() >= deadline:
                raise
            time.sleep(errands.PAUSE_SECONDS)  # a search with less patience goes ahead meanwhile


def _index_batch(workspace: Workspace, names: Sequence[str]) -> None:
    project, index, shared = workspace.project, workspace.index, workspace.shared
    done = {name for name in names if (project.inbox / name).exists()}
    if done:
        # Loaded under the write lock, so that of several servers only one does the work.
        with index.store.writing(_BRIEF_WAIT):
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


def _add_singly(workspace: Workspace, documents: dict[str, Document]) -> set[str]:
    """An item that cannot be indexed is the only copy, so it stays. Returns the names of those."""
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
    """None for an item that is gone, damaged, blank, expired or outdated."""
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


def _index_memory(workspace: Workspace) -> None:
    """A source for each session and category, so that `source` can name a category."""
    project, index = workspace.project, workspace.index
    stored = [s for s in index.sources_starting(MEMORY_PREFIX) if s.version and not s.kept]
    journals = searchable.journals(project)
    versions = {journal.session: f"{journal.name} {journal.version}" for journal in journals}
    current = {s.session for s in stored if s.version == versions.get(s.session)}
    documents = [
        Document(
            source.label,
            source.text,
            version=versions[journal.session],
            session=journal.session,
            created=source.events[-1].time,
            sequence=int(source.events[-1].time * 1e9),
            used=source.events[-1].time,
        )
        for journal in journals
        if journal.session not in current
        for source in searchable.sources(project, journal)
    ]
    gone = {s.label for s in stored if s.session not in current} - {d.label for d in documents}
    if documents or gone:
        with workspace.shared.indexing, index.store.writing(_BRIEF_WAIT):
            index.remove(gone)
            index.update(*documents)


def _update_files(workspace: Workspace, notes: list[str]) -> int:
    """Returns how many changed files are left for later."""
    shared, index = workspace.shared, workspace.index
    stale, gone = indexing.changes(workspace)
    if not (stale or gone) or shared.indexing_folder.locked():
        return len(stale)
    stored = index.file_versions()
    sizes = {label: _size(file.path) for label, file in stale.items()}
    # A file that has kept its size was most likely only touched, so it comes last.
    touched = {label for label in stale if stored.get(label, "").endswith(f":{sizes[label]}")}
    due = _soon(
        sorted(stale, key=touched.__contains__),
        lambda label: sizes[label] // (_COMPARING_GAIN if label in touched else 1),
    )
    with shared.indexing:
        index.remove(gone, _BRIEF_WAIT)
        changed, left_out, _ = indexing.update(
            workspace, {key: stale[key] for key in due}, _BRIEF_WAIT
        )
    edited = sum(source.label in stored for source in changed)
    for note, number in (
        ("Re-indexed {} edited", edited),
        ("Indexed {} new", len(changed) - edited),
        ("Dropped {} deleted or unreadable", len(gone) + len(left_out.keys() & stored)),
    ):
        notes += [f"{note.format(number)} file{'s' * (number > 1)}."] * bool(number)
    return len(stale) - len(due)


def _embed(workspace: Workspace) -> int:
    """Give vectors to what was stored without this model. Returns how many sources are left."""
    lacking = workspace.index.without_vectors()[::-1]
    if due := _soon(lacking, lambda source: source.size):
        with workspace.shared.indexing:
            workspace.index.add_missing_vectors(due, _BRIEF_WAIT)
    return len(lacking) - len(due)


def _soon(work: Sequence[T], size: Callable[[T], int]) -> list[T]:
    """All of `work` if that is done in a moment, else a first portion."""
    whole = _portion(work, size, _WORTH_FINISHING)
    return whole if len(whole) == len(work) else _portion(work, size, _PORTION)


def _portion(work: Sequence[T], size: Callable[[T], int], most_bytes: int) -> list[T]:
    """The first pieces of `work` that fit, and at least one."""
    for taken, piece in enumerate(work):
        most_bytes -= max(size(piece), _LEAST_COST)
        if most_bytes < 0:
            return list(work[: max(1, taken)])
    return list(work)


def _size(path: str) -> int:
    with suppress(OSError):
        return os.path.getsize(path)
    return 0
