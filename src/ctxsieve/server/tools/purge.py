"""ctx_purge: erase what a project, a session or one source stored."""

import asyncio
from typing import Literal

from pydantic import Field

from ctxsieve.base.errors import UserError
from ctxsieve.server.tool import Call, Params, Reply, Tool


class PurgeParams(Params):
    confirm: bool
    scope: Literal["session", "project"] | None = None
    session_id: str | None = Field(None, alias="sessionId")
    source: str = Field("", description="Label, or indexed path")


async def run(call: Call, params: PurgeParams) -> Reply:
    from ctxsieve.store.purge import forget, purge

    if params.source and (params.scope or params.session_id):
        raise UserError("source goes without scope and sessionId")
    if params.scope == "project" and params.session_id:
        raise UserError("sessionId goes with scope 'session', not 'project'")
    if params.scope == "session" and not params.session_id:
        raise UserError(f"scope 'session' needs a sessionId; this one is {call.workspace.session}")
    if not params.confirm:
        return Reply("Nothing was erased: confirm is false.")

    def erase() -> str:
        session, jobs = params.session_id or None, call.jobs.background
        jobs.sync()
        jobs.forget(session, params.source or None)  # or they would store it all again
        if params.source:
            return forget(call.workspace, params.source)
        return purge(call.workspace, session)

    return Reply(await asyncio.to_thread(erase))


TOOL = Tool(
    "ctx_purge",
    "Erase for good what this project or a session stored, or one source or indexed folder.",
    PurgeParams,
    run,
    destructive=True,
)
