"""Removes what has expired or does not fit, from the files as well as from view."""

import json
import shutil
import time
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from ctxsieve.base.project import Project
from ctxsieve.store import inbox, runs, searches, workers
from ctxsieve.store.retention import Limits, limits_file
from ctxsieve_retrieval.storage.catalog import Catalog

_ABANDONED_SECONDS = 600  # No live writer takes this long over a draft.
_FILL = 0.9  # A sweep for size leaves this share of the cap in use, which spares the next few.
_MOST_FIXED = 0.7  # What was indexed on purpose counts for at most this share of the cap.
_REMOVED_AT_ONCE = 50  # Other writers get their turn after this many sources.


class _Entry(NamedTuple):
    used: float
    sequence: int
    size: int
    place: Path | str
    """It is a file, or the label of a source."""


def sweep(project: Project, default: Limits) -> None:
    """Enforce the limits that the project has recorded, and remove a store that is abandoned."""
    try:
        own = Limits(*json.loads(limits_file(project).read_bytes()))
    except (OSError, ValueError, TypeError):
        if project.root.exists():
            return  # Release 0.1 recorded no limits, and the project may want long ones.
        own = default
    signs = [limits_file(project), project.ledger, project.inbox, project.memory]
    if not limits_file(project).exists():
        signs.append(project.store)
    if not project.root.exists() and all(sign.used < own.cutoff for sign in _files(signs)):
        shutil.rmtree(project.folder)
        return
    with FileLock(project.folder / "sweep.lock", timeout=0, mode=0o600):
        _sweep_files(project, own, [], 0)  # This much is done even if the database is damaged.
        if project.store.exists():
            with closing(Catalog(project.store)) as catalog:
                _sweep_database(project, own, catalog)


def remove_drafts(project: Project, idle_seconds: float) -> None:
    """Remove the half-written files that killed writers have left."""
    for draft in _files([*project.inbox.glob("*.part"), *project.folder.glob("*.part")]):
        if draft.used < time.time() - idle_seconds:
            Path(draft.place).unlink(missing_ok=True)


def _sweep_files(project: Project, own: Limits, sources: list[_Entry], fixed: int) -> list[str]:
    """Waiting output competes for room with `sources`. Return the labels of those that must go."""
    remove_drafts(project, _ABANDONED_SECONDS)
    records = _files([*project.memory.glob("*"), *project.runs.glob("*"), project.insight])
    expired = [each for each in records if each.used < own.cutoff]
    fixed += _size(records) - _size(expired)
    surplus = _surplus([*_files(inbox.waiting(project.inbox)), *sources], own, fixed)
    files = {each.place for each in (*surplus, *expired) if isinstance(each.place, Path)}
    labels = [each.place for each in surplus if isinstance(each.place, str)]
    waiting = [item.label for path, item in inbox.headers(project.inbox) if path in files]
    for file in files:
        file.unlink(missing_ok=True)
    runs.forget(project, labels={*labels, *waiting})
    if searches.remove(project, lambda each: each.get("time", 0) < own.cutoff) or files or labels:
        project.insight.unlink(missing_ok=True)  # The page may quote what has gone.
    return labels


def _sweep_database(project: Project, own: Limits, catalog: Catalog) -> None:
    stored, total = catalog.sources(), catalog.store.used_bytes()
    disk_per_byte = total / (sum(source.size for source in stored) or 1)
    sources = [
        _Entry(source.used, source.sequence, int(source.size * disk_per_byte), source.label)
        for source in stored
        if not source.kept
    ]
    labels = _sweep_files(project, own, sources, total - _size(sources))
    unfinished = project.folder / "erasing"  # If this sweep is cut short, the next one finishes it.
    for at in range(0, len(labels), _REMOVED_AT_ONCE):
        unfinished.touch(0o600)
        catalog.remove(labels[at : at + _REMOVED_AT_ONCE])
        time.sleep(workers.PAUSE_SECONDS)
    if unfinished.exists():
        catalog.store.erase_deleted()
        unfinished.unlink(missing_ok=True)


def _surplus(outputs: list[_Entry], own: Limits, fixed_bytes: int) -> list[_Entry]:
    """Return what has expired, and the least used until the rest fits. The newest always stays."""
    cutoff = own.cutoff
    surplus = [each for each in outputs if each.used < cutoff]
    live = [each for each in outputs if each.used >= cutoff]
    total = min(fixed_bytes, own.max_bytes * _MOST_FIXED) + _size(live)
    if total > own.max_bytes and live:
        live.remove(max(live, key=lambda each: each.sequence))
        for each in sorted(live, key=lambda each: (each.used, each.sequence)):
            if total <= own.max_bytes * _FILL:
                break
            surplus.append(each)
            total -= each.size
    return surplus


def _size(entries: list[_Entry]) -> int:
    return sum(each.size for each in entries)


def _files(paths: Iterable[Path]) -> list[_Entry]:
    found = []
    for path in paths:
        with suppress(FileNotFoundError):
            status = path.stat()
            sequence = inbox.sequence_of(path.name)
            found.append(_Entry(status.st_mtime, sequence, status.st_size, path))
    return found
