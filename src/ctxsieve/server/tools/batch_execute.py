"""ctx_batch_execute: runs several shell commands, and answers queries over their output."""

import asyncio
import time
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from ctxsieve.base.budgets import READ_BYTES, WHOLE_BYTES
from ctxsieve.base.errors import UserError
from ctxsieve.execution.languages import SHELL
from ctxsieve.execution.scripts import Script, run_script
from ctxsieve.server.tool import MAX_QUERIES, Budget, Call, Params, Reply, Strings, tool
from ctxsieve.server.tools import running
from ctxsieve.store.condense import try_search
from ctxsieve.store.workspace import Scope
from ctxsieve.text.budget import clip

MAX_COMMANDS = 100

_HEADING_BYTES = 100


class BatchCommand(Params):
    label: str = ""
    command: running.Code


class BatchExecute(Params):
    commands: Annotated[
        list[BatchCommand], running.records("command"), Field(min_length=1, max_length=MAX_COMMANDS)
    ]
    queries: Strings = Field([], max_length=MAX_QUERIES)
    timeout: running.Timeout = None
    cwd: str | None = None
    concurrency: int = Field(1, ge=1, le=8)
    query_scope: Literal["batch", "global"] = "batch"
    max_bytes: Budget = None


@tool(destructive=True, open_world=True)
async def ctx_batch_execute(call: Call, params: BatchExecute) -> Reply:
    """Run several shell commands as ctx_execute does. Returns each one's status and output or
    digest, then the passages that best match `queries`.
    """
    settings, project = call.workspace.settings, call.workspace.project
    commands = [each.command for each in params.commands]
    scripts = await running.checked_scripts(call, SHELL, commands, params.cwd)

    queries = [query for query in params.queries if query.strip()]
    parts = len(params.commands) + len(queries)
    share = running.share((params.max_bytes or READ_BYTES) - parts * _HEADING_BYTES, parts)
    budget = share if params.max_bytes or share < WHOLE_BYTES else None
    passage_bytes = min(share, settings.search_bytes)
    labels = [
        running.new_label(project, "batch", each.label or f"cmd_{number}")
        for number, each in enumerate(params.commands, 1)
    ]
    limit = running.time_limit(settings, params.timeout)
    # One after the other, the commands share the time; side by side, each has all of it.
    since = time.monotonic() if params.concurrency == 1 else None
    slots, condensing = (asyncio.Semaphore(params.concurrency) for _ in range(2))

    async def run_one(script: Script, label: str) -> Reply:
        async with slots:
            if limit and since and time.monotonic() - since >= limit:
                return Reply("skipped: the batch's time was up", failed=True)
            try:
                job = await run_script(call.jobs, call.workspace, script, limit, since=since)
            except UserError as error:
                return Reply(str(error), failed=True)
        await asyncio.sleep(0)  # The next command starts now, and runs while this one is condensed.
        async with condensing:
            return await running.report(call, job, label, None, budget, store=True)

    def search(query: str) -> str:
        scope = Scope() if params.query_scope == "global" else Scope(labels=tuple(labels))
        found = try_search(call.workspace, query, scope, passage_bytes)
        return _section(f"Query: {query}", found.text)

    replies = await asyncio.gather(*map(run_one, scripts, labels))
    # Passages would only repeat output that is so short.
    is_short = sum(max(each.stored, len(each.text)) for each in replies) <= passage_bytes
    if queries and is_short and params.query_scope == "batch":
        answers = [_section("Queries", "All of the output is above.")]
    else:
        answers = [await asyncio.to_thread(search, query) for query in queries]
    sections = [
        replace(reply, text=_section(label, reply.text))
        for label, reply in zip(labels, replies, strict=True)
    ]
    return running.combined(sections, *answers)


def _section(heading: str, body: str) -> str:
    return f"## {clip(heading, _HEADING_BYTES - 10)}\n{body}"
