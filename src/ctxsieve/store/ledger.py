"""Records the size of every reply, and estimates what it saved on the agent's bill.

The estimate is in full-price input tokens, against what the host alone would have shown.
"""

import json
import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.budgets import TURN_BYTES
from ctxsieve.base.private import append_record, read_records, write_atomically
from ctxsieve.base.project import key_of

TOKENS_PER_BYTE = 1.25 / 4
"""A token has about four bytes, and new text costs 1.25 times the full price to cache."""

_SAME_TURN_SECONDS = 1  # Calls that follow one another so closely were sent together.
_READS = ("ctx_read", "ctxsieve read")
_SEARCHES = ("ctx_search", "ctxsieve search")
_UNSUMMED_BYTES = 20_000  # This much of the ledger takes about a millisecond to read.


class Entry(NamedTuple):
    time: float
    session: str
    tool: str
    stored: int
    returned: int
    baseline: int
    """The bytes that the model would have read without us. It is zero for a search or a read."""
    source: str = ""
    """The `output_id` of each output that the call made or drew on, one a line."""

    @property
    def is_follow_up(self) -> bool:
        """A search of files is none, since the agent would have spent that turn on `grep`."""
        return self.tool in _READS or (self.tool in _SEARCHES and bool(self.source))


class Charge(NamedTuple):
    entry: Entry
    turns: int
    """It is 1 if the call took a turn that the agent would not have needed without us."""

    @property
    def saved(self) -> int:
        """The estimated saving in tokens, which is negative for a loss."""
        spared = self.entry.baseline - self.entry.returned - self.turns * TURN_BYTES
        return round(spared * TOKENS_PER_BYTE)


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
    """Add an entry. `source` holds labels, one a line."""
    ids = "\n".join(output_id(label) for label in source.split("\n") if label)
    entry = Entry(time.time(), session, tool, stored, returned, baseline, ids)
    with suppress(OSError):  # A full disk costs a statistic, not the reply.
        append_record(ledger, entry._asdict())


def output_id(label: str) -> str:
    """Stand for a label without its words, because the ledger outlives the stored text."""
    own = re.search(r"#[0-9a-f]{6}$", label)
    return own[0] if own else f"#{key_of(label)[:6]}"


def entries(ledger: Path) -> list[Entry]:
    return [Entry(**fields) for fields in read_records(ledger)]


def charges(in_order: Iterable[Entry], latest: dict[str, float] | None = None) -> Iterator[Charge]:
    """Price entries. `latest` keeps the time of each session's last follow-up between calls."""
    latest = {} if latest is None else latest
    for entry in in_order:
        is_new_turn = entry.time - latest.get(entry.session, 0) > _SAME_TURN_SECONDS
        if entry.is_follow_up:
            latest[entry.session] = entry.time
        yield Charge(entry, int(entry.is_follow_up and is_new_turn))


def erase(ledger: Path, session: str | None) -> None:
    """Drop the entries of one session, or all."""
    kept = [entry for entry in entries(ledger) if session not in (None, entry.session)]
    write_atomically(ledger, *(f"\n{json.dumps(entry._asdict())}".encode() for entry in kept))
    _subtotals(ledger).unlink(missing_ok=True)


def balances(ledger: Path) -> dict[str, int]:
    """Return the tokens that each session saved.

    A status line asks all the time, so subtotals are cached and only new entries are read.
    """
    try:
        status = os.stat(ledger)
    except FileNotFoundError:
        return {}
    saved: dict[str, int] = {}
    latest: dict[str, float] = {}
    offset = 0
    with suppress(OSError, ValueError, TypeError):
        inode, size, *cached = json.loads(_subtotals(ledger).read_bytes())
        if inode == status.st_ino and size <= status.st_size:
            (saved, latest), offset = cached, size
    new = (Entry(**fields) for fields in read_records(ledger, offset, status.st_size))
    for charge in charges(new, latest):
        saved[charge.entry.session] = saved.get(charge.entry.session, 0) + charge.saved
    if status.st_size - offset > _UNSUMMED_BYTES:
        with suppress(OSError):
            subtotals = json.dumps([status.st_ino, status.st_size, saved, latest])
            write_atomically(_subtotals(ledger), subtotals.encode())
    return saved


def _subtotals(ledger: Path) -> Path:
    return ledger.with_suffix(".sums")
