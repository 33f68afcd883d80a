"""The account of bytes: what was stored, what was returned, and what the host would have shown."""

import json
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.private import append_record, read_records, write_atomically

_UNSUMMED_BYTES = 20_000  # about a millisecond of reading


class Entry(NamedTuple):
    time: float
    session: str
    tool: str
    stored: int
    returned: int
    baseline: int
    """What the model would have read without us. Zero for a search or a read, which only cost."""
    source: str = ""
    """The `output_id` of what a search or a read asked for."""


class Balance(NamedTuple):
    returned: int = 0
    baseline: int = 0


PROJECT = ""
"""Stands for all sessions together in `balances`."""


def record(
    ledger: Path,
    session: str,
    tool: str,
    *,
    returned: int,
    stored: int = 0,
    baseline: int = 0,
    source: str = "",
) -> None:
    source = output_id(source)
    fields = Entry(time.time(), session, tool, stored, returned, baseline, source)._asdict()
    if not source:
        del fields["source"]
    with suppress(OSError):  # a full disk costs a statistic, not the reply
        append_record(ledger, fields)


def output_id(label: str) -> str:
    """The part of a run's label that we made up. The ledger outlives text, so it holds no other."""
    _, mark, id = label.rpartition("#")
    return mark + id if mark and len(id) == 6 and not id.strip("0123456789abcdef") else ""


def entries(ledger: Path) -> list[Entry]:
    return [Entry(**fields) for fields in read_records(ledger)]


def erase(ledger: Path, session: str | None) -> None:
    """Drop the entries of one session, or all."""
    kept = [entry for entry in entries(ledger) if session not in (None, entry.session)]
    write_atomically(ledger, *(f"\n{json.dumps(entry._asdict())}".encode() for entry in kept))
    _subtotals(ledger).unlink(missing_ok=True)


def balances(ledger: Path) -> dict[str, Balance]:
    """By session. A status line asks all the time, so only the newest entries are read again."""
    try:
        status = os.stat(ledger)
    except FileNotFoundError:
        return {}
    sums: dict[str, Balance] = {}
    offset = 0
    with suppress(OSError, ValueError, TypeError):
        inode, size, known = json.loads(_subtotals(ledger).read_bytes())
        if inode == status.st_ino and size <= status.st_size:
            sums, offset = {session: Balance(*pair) for session, pair in known.items()}, size
    _add(sums, (Entry(**fields) for fields in read_records(ledger, offset, status.st_size)))
    if status.st_size - offset > _UNSUMMED_BYTES:
        with suppress(OSError):
            subtotals = json.dumps([status.st_ino, status.st_size, sums])
            write_atomically(_subtotals(ledger), subtotals.encode())
    return sums


def _add(sums: dict[str, Balance], new: Iterable[Entry]) -> None:
    for entry in new:
        for session in {PROJECT, entry.session}:
            returned, baseline = sums.get(session, Balance())
            sums[session] = Balance(returned + entry.returned, baseline + entry.baseline)


def _subtotals(ledger: Path) -> Path:
    return ledger.with_suffix(".sums")
