"""ctx_purge: erase what a project or a session stored."""

import asyncio
from typing import Literal

from pydantic import Field

from ctxsieve.base.errors import UserError
from ctxsieve.server.tool import Call, Params, Reply, Tool


class PurgeParams(Params):
    confirm: bool
    scope: Literal["session", "project"] | None = None
    session_id: str | None = Field(None, alias="sessionId")


async def run(call: Call, params: PurgeParams) -> Reply:
    from ctxsieve.store.purge import purge

    if params.scope == "project" and params.session_id:
        raise UserError("sessionId goes with scope 'session', not 'project'")
    if params.scope == "session" and not params.session_id:
        raise UserError(f"scope 'session' needs a sessionId; this one is {call.workspace.session}")
    if not params.confirm:
        return Reply("Nothing was erased: confirm is false.")
    return Reply(await asyncio.to_thread(purge, call.workspace, params.session_id or None))


TOOL = Tool(
    "ctx_purge",
    "Erase for good what this project, or one session, has stored.",
    PurgeParams,
    run,
    destructive=True,
)
