"""The account of what ctxsieve saved or cost, against what the host alone would have shown."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ctxsieve import __version__
from ctxsieve.base.budgets import TURN_BYTES
from ctxsieve.base.project import Project
from ctxsieve.store import ledger
from ctxsieve.store.ledger import Charge

DEFINITIONS = "tool definitions"
METHOD = (
    "This is an estimate, in full-price input tokens. It compares each reply with what the host"
    f" alone would have shown, at {ledger.TOKENS_PER_BYTE} tokens a byte. Reads and searches"
    " count as costs in full, and going back to stored text also costs a turn, which is priced"
    f" like {TURN_BYTES:,} bytes. Turns that ctxsieve spared the agent cannot be seen, and are not"
    " counted."
)


class Account(NamedTuple):
    calls: int
    returned: int
    baseline: int
    turns: int
    saved: int


def account(charges: Sequence[Charge]) -> Account:
    return Account(
        len(charges),
        sum(charge.entry.returned for charge in charges),
        sum(charge.entry.baseline for charge in charges),
        sum(charge.turns for charge in charges),
        sum(charge.saved for charge in charges),
    )


def verdict(saved: int) -> str:
    return f"saved {saved:,} tokens" if saved >= 0 else f"cost {-saved:,} tokens"


def report(project: Project, session: str | None = None) -> str:
    """Give a table by tool, of one session if it is named and otherwise of all."""
    charges = list(ledger.charges(ledger.entries(project.ledger)))
    if not charges:
        return f"ctxsieve {__version__}: no reply has been recorded for this project yet."
    listed = [charge for charge in charges if session in (None, charge.entry.session)]
    by_tool = defaultdict(list)
    for charge in listed:
        by_tool[charge.entry.tool].append(charge)
    lines = [f"ctxsieve {__version__} {verdict(account(charges).saved)} in this project."]
    if session is not None:
        lines.append(f"In this session it {verdict(account(listed).saved)}:")
    lines.append(f"{'':<20} calls   bytes sent   host alone  extra turns  tokens saved")
    for tool, group in [*sorted(by_tool.items()), ("total", listed)]:
        calls, *figures, saved = account(group)
        lines.append(f"{tool:<20}{calls:>6}{''.join(f'{n:>13,}' for n in figures)}{saved:>14,}")
    return "\n".join([*lines, METHOD])
