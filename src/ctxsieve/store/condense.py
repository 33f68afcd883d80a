"""Turns output into a reply: whole if it is small, else stored and digested."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ctxsieve.base.errors import UserError
from ctxsieve.base.settings import MIN_BUDGET
from ctxsieve.digest import WHOLE_BYTES, digest
from ctxsieve.store.workspace import Scope, Workspace
from ctxsieve.text.budget import clip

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
    store: bool = False,
) -> Condensed:
    """With `store`, even output that is shown whole is kept for search."""
    lead = f"{status}\n" if status else ""
    whole_up_to = (
        budget - len(lead) if budget else max(WHOLE_BYTES, workspace.settings.digest_bytes)
    )
    if len(text) <= whole_up_to:
        if not (store and text.strip()):
            return Condensed(lead + text.decode(), 0)
        problem = _try_deposit(workspace, label, text)
        return Condensed(problem + lead + text.decode(), 0 if problem else len(text))

    budget = budget or workspace.settings.digest_bytes
    if problem := _try_deposit(workspace, label, text):
        rest = budget - len(problem.encode())
        return Condensed(problem + digest(text, budget=rest, status=status, failed=failed), 0)

    # Passages take the larger share, or the smaller when there are failures to show as well.
    for_passages = budget * (2 if failed else 3) // 5
    queries = [query for query in queries if query.strip()][
        : max(1, 2 * for_passages // MIN_BUDGET)
    ]
    passages = "".join(
        try_search(workspace, query, Scope(labels=(label,)), for_passages // len(queries) - 1)
        + "\n"
        for query in queries
    )
    shown = [(int(first), int(last or first)) for first, last in _PASSAGE_HEAD.findall(passages)]
    rest = budget - len(passages.encode())
    summary = digest(text, budget=rest, label=label, status=status, failed=failed, first=shown)
    return Condensed(passages + summary, len(text))


def _try_deposit(workspace: Workspace, label: str, text: bytes) -> str:
    """A line that says why `text` was not stored, if so. The output is shown either way."""
    try:
        workspace.deposit(label, text)
    except OSError as error:
        return f"[Not stored: {error.strerror}]\n"
    return ""


def try_search(workspace: Workspace, query: str, scope: Scope, budget: int) -> str:
    """The program has run by now, so a search that fails must not cost its output."""
    from ctxsieve.store.answers import answer
    from ctxsieve_retrieval import StoreError

    try:
        return answer(workspace, query, scope, budget=budget)
    except (UserError, StoreError, OSError) as error:
        return clip(f"Not searched: {error}", budget)
