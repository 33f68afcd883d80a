"""Codex. A shell result comes already cut and without its exit code, so it is left as it is."""

from ctxsieve.hosts.baseline import CODEX_MCP
from ctxsieve.hosts.dialects import standard
from ctxsieve.hosts.wire import Dialect, HookReply, Json, ToolUse, is_all_text
from ctxsieve.text.budget import size


def read_call(payload: Json) -> ToolUse:
    call = standard.read_call(payload)
    response = payload.get("tool_response")
    if not (call.is_mcp and isinstance(response, dict)):
        return call
    call = call._replace(failed=bool(response.get("isError")))
    # In code mode a script makes the call, and gets the result whatever a hook says.
    from_script = payload.get("tool_use_id", "").startswith("exec-")
    if call.failed or from_script or not is_all_text(response["content"]):
        return call
    return call._replace(shown=CODEX_MCP.shows(size(call.output)))


def write(event: str, payload: Json, reply: HookReply) -> Json:
    stop = {"continue": False, "stopReason": reply.replacement} if reply.replacement else {}
    return stop | standard.write(event, payload, reply)


DIALECT = Dialect(read_call, write, replacing=r"stopReason|\bblock\b")
