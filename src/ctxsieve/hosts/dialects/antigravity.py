"""Antigravity CLI, whose hooks see a call but not its output."""

from ctxsieve.hosts.wire import Call, Dialect, Json, arguments_of


def read_call(payload: Json) -> Call:
    call, error = payload["toolCall"], payload.get("error") or ""
    return Call(call["name"], arguments_of(call.get("args")), error, failed=bool(error))


DIALECT = Dialect(read_call, write=lambda event, payload, reply: {})
