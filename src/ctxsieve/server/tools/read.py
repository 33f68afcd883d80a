"""ctx_read: stored text by line range or pattern, and the list of sources."""

import asyncio
import time

from pydantic import AliasChoices, Field

from ctxsieve.server.tool import Budget, Call, Params, Reply, tool
from ctxsieve.store.wording import as_parameters
from ctxsieve.text.budget import clip
from ctxsieve.text.secrets import revealed

_NAMES_BYTES = 60


class ReadParams(Params, extra="allow"):
    """All are optional, so a misnamed one would change the answer unnoticed. The reply names it."""

    source: str = Field("", validation_alias=AliasChoices("source", "label"))
    start: int | None = Field(None, description="Negative: from the end")
    end: int | None = None
    offset: int = Field(0, ge=0, description="Bytes, within a long line")
    grep: str = Field(
        "",
        validation_alias=AliasChoices("grep", "pattern"),
        description="Regex; without source, in all",
    )
    context: int = Field(0, ge=0)
    wait_for: str = Field("", alias="waitFor", description="Regex to await from a job")
    timeout: int | None = Field(None, ge=0, description="ms to await that, or the job's end")
    reveal: bool = False
    max_bytes: Budget = None


@tool(read_only=True)
async def ctx_read(call: Call, params: ReadParams) -> Reply:
    """Read stored output verbatim, by lines or grep. Without source or grep, list the sources."""
    from ctxsieve.store.reading import lookup

    workspace, jobs = call.workspace, call.jobs.background
    question = lookup.Question._make(getattr(params, name) for name in lookup.Question._fields)
    asker = lookup.Asker(as_parameters, jobs.next_line)
    deadline = time.monotonic() + question.seconds_to_wait

    def answer_or_job() -> lookup.Answer | str:
        jobs.sync()
        if time.monotonic() < deadline:
            label = lookup.still_awaited(workspace, question, asker)
            if label and jobs.next_line(label):
                return label
        return lookup.answer(workspace, question, asker)

    while isinstance(outcome := await asyncio.to_thread(answer_or_job), str):
        await jobs.wait(outcome, deadline - time.monotonic())
    if unknown := clip(", ".join(params.model_extra or ()), _NAMES_BYTES):
        outcome.notes.append(f"Ignored, as there is no such parameter: {unknown}")
    return Reply(revealed(str(outcome)) if params.reveal else str(outcome), source=outcome.label)
