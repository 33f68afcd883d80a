"""The history of searches, which the insight page shows."""

import json
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import Any

from ctxsieve.base.private import append_record, read_records, write_atomically
from ctxsieve.base.project import Project

_MAX_BYTES = 2 << 20  # This holds about 250 searches. Past it, the older half goes.

Search = Mapping[str, Any]


def record(project: Project, search: Search) -> None:
    with suppress(OSError):  # A full disk costs a record, not the reply.
        append_record(project.searches, {"time": time.time(), **search})
        if project.searches.stat().st_size > _MAX_BYTES:
            searches = list(read_records(project.searches))
            _save(project, searches[len(searches) // 2 :])


def remove(project: Project, is_meant: Callable[[Search], bool]) -> bool:
    """Return whether any search was meant."""
    searches = list(read_records(project.searches))
    kept = [search for search in searches if not is_meant(search)]
    if len(kept) < len(searches):
        _save(project, kept)
    return len(kept) < len(searches)


def forget(project: Project, names: set[str], sessions: Collection[str]) -> None:
    """Remove the searches of `sessions`, and those that concern one of these labels or origins."""

    def is_meant(search: Search) -> bool:
        named = {search.get("filter", {}).get("source")}
        for passage in search.get("passages", []):
            named |= {passage["label"], passage.get("origin") or None}
        # A search that an earlier release recorded has no session, so it could be anyone's.
        is_theirs = sessions and search.get("session") in (None, *sessions)
        return bool(names & named or is_theirs)

    try:
        remove(project, is_meant)
    except OSError:  # A full disk has no room for the rest of the history.
        project.searches.unlink(missing_ok=True)


def _save(project: Project, searches: list[dict[str, Any]]) -> None:
    write_atomically(project.searches, *(f"\n{json.dumps(each)}".encode() for each in searches))
