"""The account of what ctxsieve saved or cost, against what the host would have shown."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ctxsieve import __version__
from ctxsieve.base.project import Project
from ctxsieve.store import ledger
from ctxsieve.store.ledger import Entry

DEFINITIONS = "tool definitions"
_BASELINE = (
    "Baseline: what the host's own tools show. For Claude Code, output up to 30,000 B whole, a"
    " 2,200 B preview of more, 10,000 B of a failure. Searches, reads and fixed costs count"
    " against us in full."
)


class Account(NamedTuple):
    calls: int
    stored: int
    returned: int
    baseline: int


def report(project: Project, session: str | None = None) -> str:
    entries = ledger.entries(project.ledger)
    if not entries:
        return f"ctxsieve {__version__}: nothing recorded for this project yet."
    parts = [f"ctxsieve {__version__}, in bytes"]
    if session is not None:
        parts += ["This session:", *_table([e for e in entries if e.session == session])]
        parts.append(f"All sessions of this project: {_net(_total(entries))}")
    else:
        parts += _table(entries)
    return "\n".join([*parts, _BASELINE])


def amount(size: float) -> str:
    """A size that is quick to read: 950 B, 12.4 KB, 1.0 MB."""
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("KB", 1e3)):
        if round(size / scale, 3) >= 1:
            return f"{size / scale:.1f} {unit}"
    return f"{size:.0f} B"


def by_tool(entries: Sequence[Entry]) -> dict[str, Account]:
    groups = defaultdict(list)
    for entry in entries:
        groups[entry.tool].append(entry)
    return {tool: _total(groups[tool]) for tool in sorted(groups)}


def _total(entries: Sequence[Entry]) -> Account:
    return Account(
        len(entries),
        sum(entry.stored for entry in entries),
        sum(entry.returned for entry in entries),
        sum(entry.baseline for entry in entries),
    )


def _table(entries: Sequence[Entry]) -> list[str]:
    rows = [f"{'':<24}{'calls':>6}{'stored':>13}{'returned':>11}{'baseline':>11}"]
    total = _total(entries)
    for tool, (calls, stored, returned, baseline) in (by_tool(entries) | {"total": total}).items():
        name = f"{tool} (fixed)" if tool in (DEFINITIONS, "guidance") else tool
        rows.append(f"{name:<24}{calls:>6}{stored:>13,}{returned:>11,}{baseline:>11,}")
    return [*rows, f"Net: {_net(total)}"]


def _net(account: Account) -> str:
    saved = account.baseline - account.returned
    return f"saved {saved:,} B" if saved >= 0 else f"a loss of {-saved:,} B"
