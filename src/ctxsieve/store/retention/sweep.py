"""Removes what has expired or does not fit, from the files as well as from view."""

import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ctxsieve.base.project import Project
from ctxsieve.store import inbox, runs, searches, workers
from ctxsieve.store.retention import limits
from ctxsieve.store.retention.limits import Limits

if TYPE_CHECKING:
    from ctxsieve_retrieval.storage.catalog import Catalog

_ABANDONED_SECONDS = 600  # No live writer takes this long over a draft.
_FILL = 0.9  # A sweep for size leaves this share of the cap in use, which spares the next few.
_MOST_FIXED = 0.7  # What was indexed on purpose counts for at most this share of the cap.
_REMOVED_AT_ONCE = 50  # Other writers get their turn after this many sources.


class _Stored(NamedTuple):
    used: float
    sequence: int
    size: int
    place: Path | str
    """It is a file, or the label of a source."""


def sweep(project: Project, own: Limits, catalog: "Catalog | None" = None) -> int:
    """Enforce the limits, and return the bytes that remain. Without `catalog`, only files count."""
    remove_drafts(project, _ABANDONED_SECONDS)
    records = _files([*project.memory.glob("*"), *project.runs.glob("*"), project.insight])
    expired = [each for each in records if each.used < own.cutoff]
    outputs, fixed = _files(inbox.waiting(project.inbox)), _size(records) - _size(expired)
    if catalog:
        sources = _disposable_sources(catalog)
        outputs, fixed = outputs + sources, fixed + catalog.store.used_bytes() - _size(sources)
    surplus = _surplus(outputs, own, fixed)

    labels = [each.place for each in surplus if isinstance(each.place, str)]
    if files := {each.place for each in (*surplus, *expired) if isinstance(each.place, Path)}:
        labels += [item.label for path, item in inbox.headers(project.inbox) if path in files]
    for file in files:
        file.unlink(missing_ok=True)
    if labels:
        runs.forget(project, labels=set(labels))
    has_old_searches = searches.remove(project, lambda search: search.get("time", 0) < own.cutoff)
    if has_old_searches or surplus or expired:
        project.insight.unlink(missing_ok=True)  # The page may quote what has gone.
    if catalog:
        _erase(project, catalog, [each.place for each in surplus if isinstance(each.place, str)])
    return fixed + _size(outputs) - _size(surplus)


def remove_if_unused(project: Project, own: Limits) -> bool:
    """Remove a store whole, if nothing has used it within its retention."""
    signs = [limits.file_of(project), project.ledger, project.inbox, project.memory]
    if not limits.file_of(project).exists():
        signs.append(project.store)
    if is_unused := all(sign.used < own.cutoff for sign in _files(signs)):
        shutil.rmtree(project.folder)
    return is_unused


def remove_drafts(project: Project, idle_seconds: float) -> None:
    """Remove the half-written files that killed writers have left."""
    for draft in _files([*project.inbox.glob("*.part"), *project.folder.glob("*.part")]):
        if draft.used < time.time() - idle_seconds:
            Path(draft.place).unlink(missing_ok=True)


def _surplus(outputs: list[_Stored], own: Limits, fixed_bytes: int) -> list[_Stored]:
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


def _size(stored: list[_Stored]) -> int:
    return sum(each.size for each in stored)


def _files(paths: list[Path]) -> list[_Stored]:
    found = []
    for path in paths:
        with suppress(FileNotFoundError):
            status = path.stat()
            found.append(
                _Stored(status.st_mtime, inbox.sequence_of(path.name), status.st_size, path)
            )
    return found


def _disposable_sources(catalog: "Catalog") -> list[_Stored]:
    """Return the sources that may expire, each with its share of the database's size."""
    sources = catalog.sources()
    disk_per_byte = catalog.store.used_bytes() / (sum(source.size for source in sources) or 1)
    return [
        _Stored(source.used, source.sequence, int(source.size * disk_per_byte), source.label)
        for source in sources
        if not source.kept
    ]


def _erase(project: Project, catalog: "Catalog", labels: list[str]) -> None:
    unfinished = project.folder / "erasing"  # If this sweep is cut short, the next one finishes it.
    for at in range(0, len(labels), _REMOVED_AT_ONCE):
        unfinished.touch(0o600)
        catalog.remove(labels[at : at + _REMOVED_AT_ONCE])
        time.sleep(workers.PAUSE_SECONDS)
    if unfinished.exists():
        catalog.store.erase_deleted()
        unfinished.unlink(missing_ok=True)
