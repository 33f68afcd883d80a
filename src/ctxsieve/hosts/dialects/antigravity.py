"""Antigravity CLI, whose hooks see a call but not its output."""

from ctxsieve.hosts.wire import Dialect, Json, ToolUse, arguments_of


def read_call(payload: Json) -> ToolUse:
    call, error = payload["toolCall"], payload.get("error") or ""
    return ToolUse(call["name"], arguments_of(call.get("args")), error, failed=bool(error))


DIALECT = Dialect(read_call, write=lambda event, payload, reply: {})
