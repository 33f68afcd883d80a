"""ctx_search: the passages that answer each query."""

from typing import TYPE_CHECKING, Literal

from pydantic import AliasChoices, Field

from ctxsieve.base.budgets import MIN_BUDGET, READ_BYTES
from ctxsieve.base.errors import UserError
from ctxsieve.server.tool import MAX_QUERIES, Budget, Call, Params, Reply, Strings, tool
from ctxsieve.store.workspace import Scope
from ctxsieve.text.budget import clip, size

if TYPE_CHECKING:
    from ctxsieve_retrieval import Passage

_MAX_DEFAULT_BYTES = READ_BYTES // 2  # Many queries share this much.
_LEAST_ANSWER = 240  # So many bytes hold a heading, a label and a line or two.
_GAP = "\n\n"
_REFUSAL = (
    "Refused: this query keeps being repeated. Read the lines with ctx_read, or get new output"
    " with ctx_batch_execute."
)


class SearchParams(Params):
    queries: Strings = Field(
        min_length=1, max_length=MAX_QUERIES, validation_alias=AliasChoices("queries", "query")
    )
    path: str = Field("", description="File or folder; indexed as needed")
    source: str = Field("", description="Label, part of one, or a memory category")
    limit: float | None = Field(None, ge=1, allow_inf_nan=False)
    content_type: Literal["code", "prose"] | None = Field(None, alias="contentType")
    sort: Literal["relevance", "timeline"] = "relevance"
    project: str | None = Field(None, description="'global' or an absolute path")
    max_bytes: Budget = None


@tool(read_only=True)
def ctx_search(call: Call, params: SearchParams) -> Reply:
    """Answer a question about a repository, manual or large file in one call: give path and
    plain-language queries. Returns the best function or section whole, with line numbers. Without
    path, searches stored output and session memory.
    """
    from ctxsieve.store import answers

    workspace, settings = call.workspace, call.workspace.settings
    if params.project and not settings.project_dir:
        raise UserError(
            "project is not offered here: this server searches only its own project, unless"
            " CTXSIEVE_PROJECT_DIR is set. Leave it out."
        )
    if params.project and params.path:
        raise UserError("give either path or project")
    scope = Scope(params.source, (), params.content_type, params.sort == "timeline", params.path)
    asked = [query for query in params.queries if query.strip()] or [""]
    each = settings.search_bytes
    total = params.max_bytes or min(each * len(asked), max(each, _MAX_DEFAULT_BYTES))
    queries = asked[: total // _LEAST_ANSWER]
    left_out = len(asked) - len(queries)
    ending = [f"[No room for the last {left_out} queries]"] if left_out else []
    repeats = [call.throttle.repeats(query, (scope, params.project)) for query in queries]
    if min(repeats) >= settings.search_block_after:
        raise UserError(_REFUSAL)

    call.jobs.background.sync()
    notes: list[str] = []
    if not params.project:
        scope, notes = answers.prepare(workspace, scope, " ".join(queries))
    share = (total - size("".join(ending))) // len(queries) - len(_GAP)
    replies, label = [], ""
    shown: list[Passage] = []
    for query, count in zip(queries, repeats, strict=True):
        lead = f"## {clip(' '.join(query.split()), 60)}\n" if len(asked) > 1 else ""
        budget, limit = share, int(params.limit) if params.limit else None
        if settings.search_max_results_after <= count < settings.search_block_after:
            lead += "Asked before, so only the best passage:\n"
            budget, limit = min(budget, max(MIN_BUDGET, budget // 2)), 1
        budget -= size(lead)
        if count >= settings.search_block_after:
            found = _REFUSAL
        elif params.project:
            found = answers.across_projects(workspace, params.project, query, scope, budget, limit)
        else:
            page = answers.reply(workspace, query, scope, notes, budget, limit, shown)
            shown += page.passages
            found, notes, label = page.text, [], label or answers.followed_up(page)
        replies.append(lead + clip(found, budget))
    return Reply(_GAP.join([*replies, *ending]), source=label)
