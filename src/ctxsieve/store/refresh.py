"""Brings the index up to date: first with what a question needs, and with the rest later."""

import time

from ctxsieve.memory import searchable
from ctxsieve.store import ingest, workers
from ctxsieve.store.files import indexing, inventory
from ctxsieve.store.files.priority import likeliest_first
from ctxsieve.store.files.report import Indexed
from ctxsieve.store.files.skips import Reason
from ctxsieve.store.files.walk import size_of
from ctxsieve.store.ingest import BRIEF_WAIT
from ctxsieve.store.wording import counted
from ctxsieve.store.workspace import Scope, Workspace
from ctxsieve.text.budget import clip
from ctxsieve_retrieval import Document, StoreError

_SECONDS_FOR_FILES = 1.0  # A search spends this long on changed files before it answers.
_SECONDS_FOR_PATH = 6.0  # It spends this long if it names their folder.
_SURELY_IN_TIME = 8 << 20  # Files of so many bytes in all are indexed in any order.
_CAUSE_BYTES = 200


def catch_up(workspace: Workspace, scope: Scope = Scope(), query: str = "") -> list[str]:
    """Index what a search in `scope` needs. The returned notes say what is not searchable yet."""
    index, shared = workspace.index, workspace.shared
    notes = [shared.model_note] if shared.model_note else []
    labels = [label for label in (scope.source, *scope.labels) if label]
    try:
        waiting = 0 if scope.path else ingest.index_waiting(workspace, labels, is_urgent=True)
        # Output never changes, but files and memory, which have a version, may be stale.
        named = [source for source in map(index.source, labels) if source and not source.version]
        if labels and len(named) == len(labels):
            index.add_missing_vectors(named, BRIEF_WAIT)
            return notes
        if not scope.path:
            _index_memory(workspace)
        files = _update_files(workspace, scope.path, query)
        lacks_vectors = _embed_some(workspace)
    except (StoreError, OSError) as error:  # A full disk or a long lock must not end searching.
        return [*notes, f"The newest changes are not searchable yet: {error}"]
    if causes := files.left_out.get(Reason.UNREADABLE):
        amount = counted(len(causes), "unreadable file")
        notes.append(f"Not searched: {amount} ({clip(causes[0], _CAUSE_BYTES)})")
    behind = {"older output": waiting, "new or changed file": files.remaining}
    if amounts := [counted(number, noun) for noun, number in behind.items() if number]:
        notes.append(f"Not searchable yet: {' and '.join(amounts)}. A read with grep covers them.")
    if (amounts or lacks_vectors) and shared.is_serving:
        shared.written.set()
    elif amounts or lacks_vectors:
        workers.start(workspace.settings, workers.INDEX, workspace.project.root)
    if failed := [*shared.unindexable.values()]:
        notes.append(f"Not searchable, but readable: {', '.join(failed[-3:])}")
    return notes


def index_some(workspace: Workspace) -> bool:
    """Do a portion of the work that waits, and return whether more may be left."""
    if ingest.index_waiting(workspace):
        return True
    _index_memory(workspace)
    if _update_files(workspace).remaining or _embed_some(workspace):
        return True
    with workspace.shared.indexing:
        return workspace.index.finish_some(BRIEF_WAIT)


def _index_memory(workspace: Workspace) -> None:
    """Keep a source for each session and category, so that a search can name a category."""
    project, index = workspace.project, workspace.index
    sources = index.sources_starting(searchable.MEMORY_PREFIX)
    stored = {s.label: (s.session, s.version) for s in sources if s.version and not s.kept}
    known, current, documents = set(stored.values()), set(), []
    for journal in searchable.journals(project):
        current.add(state := (journal.session, f"{journal.name} {journal.version}"))
        categories = [] if state in known else searchable.sources(project, journal)
        times = [category.events[-1].time for category in categories]
        documents += [
            Document(
                category.label,
                category.text,
                session=journal.session,
                version=state[1],
                created=time,
                sequence=int(time * 1e9),
                used=max(times),  # A session's memory expires as a whole.
            )
            for category, time in zip(categories, times, strict=True)
        ]
    if (outdated := {label for label in stored if stored[label] not in current}) or documents:
        with workspace.shared.indexing, index.store.writing(BRIEF_WAIT):
            index.remove(outdated - {document.label for document in documents})
            index.update(*documents)


def _update_files(workspace: Workspace, path: str = "", query: str = "") -> Indexed:
    deadline = time.monotonic() + (_SECONDS_FOR_PATH if path else 0)
    stale, gone = inventory.changes(workspace, path)
    if not (stale or gone) or workspace.shared.indexing_folder.locked():
        return Indexed(remaining=len(stale))
    if query and sum(size_of(file.path) for file in stale.values()) > _SURELY_IN_TIME:
        stale = likeliest_first(stale, query)
    with workspace.shared.indexing:
        workspace.index.remove(gone, BRIEF_WAIT)
        seconds = max(_SECONDS_FOR_FILES, deadline - time.monotonic())
        return indexing.update(workspace, stale, BRIEF_WAIT, seconds)


def _embed_some(workspace: Workspace) -> bool:
    """Give vectors to what was stored without this model, and return whether more is left."""
    lacking = workspace.index.without_vectors()[::-1]
    if due := ingest.how_many_fit(source.size for source in lacking):
        with workspace.shared.indexing:
            workspace.index.add_missing_vectors(lacking[:due], BRIEF_WAIT)
    return due < len(lacking)
