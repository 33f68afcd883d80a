"""ctx_read: stored text by line range."""

import asyncio

from pydantic import AliasChoices, Field

from ctxsieve.server.tool import Budget, Call, Params, Reply, Tool

DEFAULT_BYTES = 40_000  # hosts cut a larger result


class ReadParams(Params):
    source: str = Field("", validation_alias=AliasChoices("source", "label"))
    start: int = Field(1, ge=1)
    end: int | None = Field(None, ge=1)
    offset: int = Field(0, ge=0, description="Bytes to skip, within a long line")
    max_bytes: Budget = None


async def run(call: Call, params: ReadParams) -> Reply:
    def read() -> str:
        from ctxsieve.store import answers

        call.jobs.background.sync()
        budget = params.max_bytes or DEFAULT_BYTES
        if not params.source:
            return answers.listing(call.workspace, budget)
        return answers.read(
            call.workspace, params.source, params.start, params.end, params.offset, budget
        )

    return Reply(await asyncio.to_thread(read))


TOOL = Tool(
    "ctx_read",
    "Return lines start to end of a stored source, verbatim. Without source, list the sources.",
    ReadParams,
    run,
    read_only=True,
)
