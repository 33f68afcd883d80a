"""Removes what has expired or does not fit, from the files as well as from view."""

from __future__ import annotations

import os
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

_ABANDONED_SECONDS = 600  # no live writer takes this long over a draft
_FILL = 0.9  # of the cap, after a sweep for size; the room left spares the next few
_MOST_FIXED = 0.7  # of the cap; however much was indexed on purpose, output keeps the rest
_REMOVED_AT_ONCE = 50  # sources; between these, other writers get their turn
_LONG_WAIT = 30.0


class _Stored(NamedTuple):
    used: float
    sequence: int
    disk_bytes: int
    place: Path | str
    """A file, or the label of a source."""


def sweep(
    project: Project, own: Limits, catalog: Catalog | None = None, wait: float = _LONG_WAIT
) -> int:
    """Enforce the limits, and return the bytes that remain. Without `catalog`, only on files."""
    remove_drafts(project, _ABANDONED_SECONDS)
    notes = [*_files(project.memory), *_files(project.runs)]
    outputs = [each for each in _files(project.inbox) if not str(each.place).endswith(".part")]
    fixed = sum(each.disk_bytes for each in notes if each.used >= own.cutoff)
    if catalog:
        sources, kept_bytes = _sources(catalog)
        outputs, fixed = outputs + sources, fixed + kept_bytes
    surplus = _surplus(outputs, own, fixed)
    expired = [each for each in notes if each.used < own.cutoff]

    labels = {label for each in surplus if (label := _label(each.place))}
    for each in (*surplus, *expired):
        if isinstance(each.place, Path):
            each.place.unlink(missing_ok=True)
    if labels:
        runs.forget(project, labels=labels)
    trimmed = searches.remove(project, lambda search: search.get("time", 0) < own.cutoff)
    if trimmed or surplus or expired or _is_old(project.insight, own):
        project.insight.unlink(missing_ok=True)
    if catalog:
        _erase(project, catalog, [e.place for e in surplus if isinstance(e.place, str)], wait)
    return fixed + sum(e.disk_bytes for e in outputs) - sum(e.disk_bytes for e in surplus)


def remove_if_unused(project: Project, own: Limits) -> bool:
    """Remove a store whole, if nothing has used it within its retention."""
    signs = [limits.file_of(project), project.ledger, project.inbox, project.memory]
    if not limits.file_of(project).exists():
        signs.append(project.store)
    if is_unused := all(_is_old(path, own) for path in signs if path.exists()):
        shutil.rmtree(project.folder)
    return is_unused


def remove_drafts(project: Project, idle_seconds: float) -> None:
    """Remove the half-written files that killed writers have left."""
    for draft in (*project.inbox.glob("*.part"), *project.folder.glob("*.part")):
        with suppress(FileNotFoundError):
            if draft.stat().st_mtime < time.time() - idle_seconds:
                draft.unlink()


def database_bytes(project: Project) -> int:
    return sum(file.stat().st_size for file in project.folder.glob(f"{project.store.name}*"))


def _surplus(outputs: list[_Stored], own: Limits, fixed_bytes: int) -> list[_Stored]:
    """Return what has expired, and the least used until the rest fits. The newest always stays."""
    cutoff = own.cutoff
    surplus = [each for each in outputs if each.used < cutoff]
    live = [each for each in outputs if each.used >= cutoff]
    total = min(fixed_bytes, own.max_bytes * _MOST_FIXED) + sum(each.disk_bytes for each in live)
    if total > own.max_bytes and live:
        live.remove(max(live, key=lambda each: each.sequence))
        for each in sorted(live, key=lambda each: (each.used, each.sequence)):
            if total <= own.max_bytes * _FILL:
                break
            surplus.append(each)
            total -= each.disk_bytes
    return surplus


def _files(folder: Path) -> list[_Stored]:
    found = []
    with suppress(FileNotFoundError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(FileNotFoundError):
                status = entry.stat()
                sequence = inbox.sequence_of(entry.name)
                found.append(_Stored(status.st_mtime, sequence, status.st_size, Path(entry)))
    return found


def _sources(catalog: Catalog) -> tuple[list[_Stored], int]:
    """Return the sources that may expire, and the bytes that the others take."""
    sources, used = catalog.sources(), catalog.store.used_bytes()
    disk_per_byte = used / (sum(source.size for source in sources) or 1)
    disposable = [
        _Stored(source.used, source.sequence, int(source.size * disk_per_byte), source.label)
        for source in sources
        if not source.kept
    ]
    return disposable, used - sum(each.disk_bytes for each in disposable)


def _label(place: Path | str) -> str | None:
    with suppress(OSError, inbox.Damaged):
        return place if isinstance(place, str) else inbox.load(place, text=b"").label
    return None


def _erase(project: Project, catalog: Catalog, labels: list[str], wait: float) -> None:
    unfinished = project.folder / "erasing"  # outlasts a sweep that is cut short
    if labels:
        unfinished.touch(0o600)
    for at in range(0, len(labels), _REMOVED_AT_ONCE):
        catalog.remove(labels[at : at + _REMOVED_AT_ONCE], wait)
        if wait:
            time.sleep(workers.PAUSE_SECONDS)
    if unfinished.exists():
        catalog.store.erase_deleted(wait)
        unfinished.unlink(missing_ok=True)


def _is_old(path: Path, own: Limits) -> bool:
    return path.exists() and path.stat().st_mtime < own.cutoff
