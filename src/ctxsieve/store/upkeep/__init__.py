"""Brings the index up to date: first with what a question needs, and with the rest later."""

from typing import NamedTuple

from ctxsieve.memory import searchable
from ctxsieve.memory.searchable import MEMORY_PREFIX
from ctxsieve.store import workers
from ctxsieve.store.files import indexing
from ctxsieve.store.files.priority import likeliest_first
from ctxsieve.store.files.skips import Reason
from ctxsieve.store.files.walk import size_of
from ctxsieve.store.files.watches import printable
from ctxsieve.store.upkeep import outputs
from ctxsieve.store.upkeep.outputs import BRIEF_WAIT
from ctxsieve.store.wording import counted
from ctxsieve.store.workspace import Workspace
from ctxsieve.text.budget import clip
from ctxsieve_retrieval import Document, StoreError

_SECONDS_FOR_FILES = 1.0  # that a search spends on changed files before it answers
_SECONDS_FOR_PATH = 6.0  # the same, if the search names them
_SURELY_IN_TIME = 8 << 20  # bytes
_CAUSE_BYTES = 200


class Need(NamedTuple):
    """What a search is about, which is therefore indexed first."""

    query: str = ""
    path: str = ""
    progress: indexing.Progress = indexing.unwatched


def catch_up(workspace: Workspace, *awaited: str, need: Need = Need()) -> list[str]:
    """Prepare for a search in the sources with one of `awaited` in their label, or in all.

    Returns notes for the reader, which say if something is not searchable yet.
    """
    index = workspace.index
    notes = [workspace.model_note] if workspace.model_note else []
    parts = [part for part in awaited if part]
    try:
        named = [outputs.index_named(workspace, part) for part in parts]
        if parts and all(named):
            index.add_missing_vectors([source for source in named if source], BRIEF_WAIT)
            return notes
        waiting = outputs.index_waiting(workspace, parts, is_urgent=True)
        _index_memory(workspace)
        changed = _update_files(workspace, notes, need)
        unembedded = _embed(workspace)
    except (StoreError, OSError) as error:  # a full disk or a long lock must not end searching
        return [*notes, f"The newest changes are not searchable yet: {error}"]
    behind = {"older output": waiting, "new or changed file": changed}
    if any(behind.values()):
        amounts = (counted(number, noun) for noun, number in behind.items() if number)
        notes.append(f"Not searchable yet: {' and '.join(amounts)}. A read with grep covers them.")
    if waiting or changed or unembedded:
        _leave_for_later(workspace)
    if failed := workspace.shared.unindexable:
        notes.append(f"Not searchable, but readable: {', '.join([*failed.values()][-3:])}")
    return notes


def work_off(workspace: Workspace) -> bool:
    """Do a portion of what is waiting. Returns whether more is left."""
    if outputs.index_waiting(workspace):
        return True
    _index_memory(workspace)
    return bool(_update_files(workspace, []) or _embed(workspace) or finish_indexing(workspace))


def finish_indexing(workspace: Workspace) -> bool:
    """Do a portion of what was put off for large texts. Returns whether more may be left."""
    with workspace.shared.indexing:
        return workspace.index.finish_some(BRIEF_WAIT)


def _leave_for_later(workspace: Workspace) -> None:
    if workspace.shared.is_serving:
        workspace.shared.written.set()
    else:
        workers.start(workspace.settings, workers.INDEX, [workspace.project.root])


def _index_memory(workspace: Workspace) -> None:
    """Keep a source for each session and category, so that a search can name a category."""
    project, index = workspace.project, workspace.index
    stored = [s for s in index.sources_starting(MEMORY_PREFIX) if s.version and not s.kept]
    journals = searchable.journals(project)
    versions = {journal.session: f"{journal.name} {journal.version}" for journal in journals}
    current = {s.session for s in stored if s.version == versions.get(s.session)}
    documents = []
    for journal in journals:
        sources = [] if journal.session in current else searchable.sources(project, journal)
        for source in sources:
            created = source.events[-1].time
            documents.append(
                Document(
                    source.label,
                    source.text,
                    version=versions[journal.session],
                    session=journal.session,
                    created=created,
                    sequence=int(created * 1e9),
                    used=max(each.events[-1].time for each in sources),  # it expires as a whole
                )
            )
    gone = {s.label for s in stored if s.session not in current} - {d.label for d in documents}
    if documents or gone:
        with workspace.shared.indexing, index.store.writing(BRIEF_WAIT):
            index.remove(gone)
            index.update(*documents)


def _update_files(workspace: Workspace, notes: list[str], need: Need = Need()) -> int:
    """Return how many changed files are left for later."""
    shared, index = workspace.shared, workspace.index
    stale, gone = indexing.changes(workspace, need.path)
    if not (stale or gone) or shared.indexing_folder.locked():
        return len(stale)
    if need.query and sum(size_of(file.path) for file in stale.values()) > _SURELY_IN_TIME:
        stale = likeliest_first(stale, need.query)
    seconds = _SECONDS_FOR_PATH if need.path else _SECONDS_FOR_FILES
    with shared.indexing:
        index.remove(gone, BRIEF_WAIT)
        _, left_out, _, remaining = indexing.update(
            workspace, stale, BRIEF_WAIT, need.progress, seconds
        )
    if unreadable := [error for error in left_out.values() if error.reason is Reason.UNREADABLE]:
        example = clip(printable(str(unreadable[0])), _CAUSE_BYTES)
        notes.append(f"Not searched: {counted(len(unreadable), 'unreadable file')} ({example})")
    return len(remaining)


def _embed(workspace: Workspace) -> int:
    """Give vectors to what was stored without this model. Returns how many sources are left."""
    lacking = workspace.index.without_vectors()[::-1]
    if due := outputs.portion(lacking, lambda source: source.size, outputs.SEARCH_PORTION):
        with workspace.shared.indexing:
            workspace.index.add_missing_vectors(due, BRIEF_WAIT)
    return len(lacking) - len(due)
