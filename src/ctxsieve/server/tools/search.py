"""ctx_search: the passages that answer each query."""

import asyncio
from typing import Literal

from pydantic import AliasChoices, Field

from ctxsieve.base.errors import UserError
from ctxsieve.base.settings import MIN_BUDGET
from ctxsieve.server.throttle import Allowance
from ctxsieve.server.tool import MAX_QUERIES, Budget, Call, Params, Reply, Strings, Tool
from ctxsieve.store.workspace import Scope
from ctxsieve.text.budget import clip

_FULL_ANSWERS = 10  # more queries than this share the bytes of this many
_LEAST_ANSWER = 240  # bytes: a heading, a label and a line or two
_REFUSAL = (
    "Refused: this query keeps being repeated. Read the lines with ctx_read, or get new output"
    " with ctx_batch_execute."
)


class SearchParams(Params):
    queries: Strings = Field(
        min_length=1, max_length=MAX_QUERIES, validation_alias=AliasChoices("queries", "query")
    )
    source: str = Field("", description="Label, part of one, or a memory category")
    limit: float | None = Field(None, ge=1, allow_inf_nan=False)
    content_type: Literal["code", "prose"] | None = Field(None, alias="contentType")
    sort: Literal["relevance", "timeline"] = "relevance"
    project: str | None = Field(None, description="'global' or an absolute path")
    max_bytes: Budget = None


async def run(call: Call, params: SearchParams) -> Reply:
    workspace = call.workspace
    if params.project and not workspace.settings.project_dir:
        raise UserError(
            "project is not offered here: this server searches only its own project, unless"
            " CTXSIEVE_PROJECT_DIR is set. Leave it out."
        )
    scope = Scope(params.source, (), params.content_type, params.sort == "timeline")
    asked = [query for query in params.queries if query.strip()] or [""]
    total = params.max_bytes or workspace.settings.search_bytes * min(len(asked), _FULL_ANSWERS)
    queries = asked[: total // _LEAST_ANSWER]
    count = len(queries)
    rest = f"\n\n[No room for the last {len(asked) - count} queries]" * (count < len(asked))
    share = (total - len(rest)) // count - len("\n\n") * (count > 1)
    allowances = [call.throttle.admit(query, (scope, params.project)) for query in queries]
    if all(allowance is Allowance.REFUSED for allowance in allowances):
        raise UserError(_REFUSAL)
    caught_up = False

    def answer(query: str, allowance: Allowance) -> str:
        from ctxsieve.store import answers

        nonlocal caught_up
        lead = f"## {clip(' '.join(query.split()), 60)}\n" if len(asked) > 1 else ""
        budget, limit = share, int(params.limit) if params.limit else None
        if allowance is Allowance.REFUSED:
            return lead + _REFUSAL
        if allowance is Allowance.REDUCED:
            lead += "Asked before, so only the best passage:\n"
            budget, limit = min(budget, max(MIN_BUDGET, budget // 2)), 1
        budget -= len(lead.encode())
        if params.project:
            found = answers.across_projects(workspace, params.project, query, scope, budget, limit)
        else:
            found = answers.ask(
                workspace, query, scope, budget=budget, limit=limit, caught_up=caught_up
            ).text
            caught_up = True
        return lead + clip(found, budget)

    def answer_all() -> str:
        call.jobs.background.sync()
        return "\n\n".join(map(answer, queries, allowances)) + rest

    return Reply(await asyncio.to_thread(answer_all))


TOOL = Tool(
    "ctx_search",
    "Search stored output, indexed files and session memory, by words, fragments or meaning."
    " Favours the newest output. Returns verbatim passages as [label:lines].",
    SearchParams,
    run,
    read_only=True,
)
