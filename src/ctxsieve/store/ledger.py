"""The account of bytes: what was stored, what was returned, and what the host would have shown."""

import time
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.private import append_record, read_records


class Entry(NamedTuple):
    time: float
    session: str
    tool: str
    stored: int
    returned: int
    baseline: int
    """What the model would have read without us. Zero for a search or a read, which only cost."""


def record(
    ledger: Path, session: str, tool: str, *, returned: int, stored: int = 0, baseline: int = 0
) -> None:
    append_record(ledger, Entry(time.time(), session, tool, stored, returned, baseline)._asdict())


def entries(ledger: Path) -> list[Entry]:
    return [Entry(**fields) for fields in read_records(ledger)]
