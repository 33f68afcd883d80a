"""Erases what a project or one session stored, from the files as well as from view."""

import json
import shutil

from ctxsieve import memory
from ctxsieve.base.private import write_atomically
from ctxsieve.store import ledger, retention, upkeep
from ctxsieve.store.workspace import Workspace

_WRITING_SECONDS = 2  # a draft this fresh belongs to a live writer


def purge(workspace: Workspace, session: str | None = None) -> str:
    """The store's file stays in place, so that other servers carry on with it."""
    project, index = workspace.project, workspace.index
    with index.store.writing():
        for path, item in upkeep.waiting_items(project):
            if session in (None, item.session):
                path.unlink(missing_ok=True)
        retention.remove_drafts(project, _WRITING_SECONDS)
        if session is None:
            shutil.rmtree(project.memory, ignore_errors=True)
        else:
            memory.forget(project, session)
        labels = [source.label for source in index.sources() if session in (None, source.session)]
        index.remove(labels)
    index.store.erase_deleted()

    kept = [e for e in ledger.entries(project.ledger) if session not in (None, e.session)]
    write_atomically(project.ledger, *(f"\n{json.dumps(e._asdict())}".encode() for e in kept))
    for derived in (project.searches, project.insight):
        derived.unlink(missing_ok=True)
    whose = f"session {session}" if session else str(project.root)
    return f"Erased {len(labels)} sources, with the memory and statistics of {whose}."
