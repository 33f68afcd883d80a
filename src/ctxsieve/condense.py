"""Turns output into a reply: whole if it is small, else stored and digested."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ctxsieve.digest import WHOLE_BYTES, digest
from ctxsieve.settings import MIN_BUDGET
from ctxsieve.workspace import Scope, Workspace

_PASSAGE_HEAD = re.compile(r"^\[[^\n]*?:(\d+)(?:-(\d+))?\]", re.MULTILINE)


class Condensed(NamedTuple):
    text: str
    stored: int


def condense(
    workspace: Workspace,
    text: bytes,
    *,
    label: str,
    status: str | None = None,
    failed: bool | None = None,
    queries: Sequence[str] = (),
    budget: int | None = None,
) -> Condensed:
    lead = f"{status}\n" if status else ""
    whole_up_to = (
        budget - len(lead) if budget else max(WHOLE_BYTES, workspace.settings.digest_bytes)
    )
    if len(text) <= whole_up_to:
        return Condensed(lead + text.decode(), 0)

    budget = budget or workspace.settings.digest_bytes
    workspace.deposit(label, text)
    # Passages take half, or less when there are failures to show as well.
    for_passages = budget * (2 if failed else 3) // 5
    queries = [query for query in queries if query.strip()][
        : max(1, 2 * for_passages // MIN_BUDGET)
    ]
    passages = "".join(
        workspace.search(query, Scope(labels=(label,)), budget=for_passages // len(queries) - 1)
        + "\n"
        for query in queries
    )
    shown = [(int(first), int(last or first)) for first, last in _PASSAGE_HEAD.findall(passages)]
    rest = budget - len(passages.encode())
    summary = digest(text, budget=rest, label=label, status=status, failed=failed, first=shown)
    return Condensed(passages + summary, len(text))
