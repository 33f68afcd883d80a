"""Codex. A shell result comes already cut and without its exit code, so it is left as it is."""

from ctxsieve.hosts.dialects import standard
from ctxsieve.hosts.wire import Call, Dialect, Json, Reply, is_all_text
from ctxsieve.text.budget import size

_SHOWN_BYTES = 48_000


def read_call(payload: Json) -> Call:
    call = standard.read_call(payload)
    response = payload.get("tool_response")
    if not (call.is_mcp and isinstance(response, dict)):
        return call
    call = call._replace(failed=bool(response.get("isError")))
    # In code mode a script makes the call, and gets the result whatever a hook says.
    from_script = payload.get("tool_use_id", "").startswith("exec-")
    if call.failed or from_script or not is_all_text(response["content"]):
        return call
    return call._replace(shown=min(size(call.output), _SHOWN_BYTES))


def write(event: str, payload: Json, reply: Reply) -> Json:
    stop = {"continue": False, "stopReason": reply.replacement} if reply.replacement else {}
    return stop | standard.write(event, payload, reply)


DIALECT = Dialect(read_call, write, replacing=r"stopReason|\bblock\b")
