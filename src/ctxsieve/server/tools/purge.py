"""ctx_purge: erase what a project, a session or one source stored."""

from typing import Literal

from pydantic import Field, model_validator

from ctxsieve.base.errors import UserError
from ctxsieve.server.tool import Call, Params, Reply, tool


class PurgeParams(Params):
    confirm: bool
    scope: Literal["session", "project"] | None = None
    session_id: str | None = Field(None, alias="sessionId")
    source: str = Field("", description="Label, or indexed path")

    @model_validator(mode="before")
    @classmethod
    def _is_deliberate(cls, given: dict[str, object]) -> dict[str, object]:
        """A misnamed or empty choice must not be taken to mean everything."""
        is_narrowed = any(given.get(name) for name in ("source", "sessionId", "session_id"))
        doubtful = given.keys() - {"confirm", "scope"}
        if doubtful and not is_narrowed and given.get("scope") != "project":
            raise UserError(
                f"nothing was erased, as {min(doubtful)} is empty or unknown;"
                " give source, sessionId, or scope 'project'"
            )
        return given


@tool(destructive=True)
def ctx_purge(call: Call, params: PurgeParams) -> Reply:
    """Erase for good what this project or a session stored, or one source or indexed folder."""
    from ctxsieve.store.purge import forget, purge

    if params.source and (params.scope or params.session_id):
        raise UserError("source goes without scope and sessionId")
    if params.scope == "project" and params.session_id:
        raise UserError("sessionId goes with scope 'session', not 'project'")
    if params.scope == "session" and not params.session_id:
        raise UserError(f"scope 'session' needs a sessionId; this one is {call.workspace.session}")
    if not params.confirm:
        return Reply("Nothing was erased: confirm is false.")
    session, jobs = params.session_id or None, call.jobs.background
    jobs.sync()
    jobs.forget(session, params.source or None)  # Running jobs would store it again.
    if params.source:
        return Reply(forget(call.workspace, params.source))
    return Reply(purge(call.workspace, session))
