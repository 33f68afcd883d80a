"""Searches an output that has just been stored, for a question that came with its command."""

from ctxsieve.base.errors import UserError
from ctxsieve.digest import Digest
from ctxsieve.store.condense import Intent
from ctxsieve.store.workspace import Scope, Workspace
from ctxsieve.text.budget import clip


def intent_of(workspace: Workspace, words: str | None) -> Intent | None:
    if not (words and words.strip()):
        return None
    return Intent(
        words, lambda label, budget: try_search(workspace, words, Scope(labels=(label,)), budget)
    )


def try_search(workspace: Workspace, query: str, scope: Scope, budget: int) -> Digest:
    """The program has run by now, so a search that fails must not cost its output."""
    from ctxsieve.store.answers import ask
    from ctxsieve_retrieval import StoreError

    try:
        page = ask(workspace, query, scope, budget=budget)
    except (UserError, StoreError, OSError) as error:
        return Digest(clip(f"Not searched: {error}", budget), [])
    return Digest(page.text, list(page.line_ranges))
