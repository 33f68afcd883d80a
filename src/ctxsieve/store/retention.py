"""Keeps a store within its limits of age and size."""

import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ctxsieve.base.project import Project
from ctxsieve.base.settings import Settings
from ctxsieve_retrieval import Index, StoreBusy, StoreError


def expire(index: Index, project: Project, settings: Settings) -> None:
    """Remove what is past retention, in this project alone."""
    cutoff = time.time() - settings.retention_days * 86_400
    _remove_older([*project.memory.glob("*"), project.searches], cutoff)
    remove_drafts(project, 600)
    if old := [source.label for source in index.sources() if source.created < cutoff]:
        with suppress(StoreError):  # a busy or full store can still be searched
            index.remove(old, wait=0)


def remove_drafts(project: Project, idle_seconds: float) -> None:
    """What killed writers left in the inbox."""
    _remove_older(project.inbox.glob("*.part"), time.time() - idle_seconds)


def _remove_older(paths: Iterable[Path], cutoff: float) -> None:
    for path in paths:
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < cutoff:
                path.unlink()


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
