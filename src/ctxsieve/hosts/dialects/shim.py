"""Our own JavaScript shims, which send a `ToolUse` and take a `HookReply`, field by field."""

from pathlib import Path

from ctxsieve.hosts.wire import Dialect, Json, ToolUse


def read_call(payload: Json) -> ToolUse:
    call = ToolUse(**payload["call"])
    return call._replace(saved=Path(call.saved) if call.saved else None)


DIALECT = Dialect(read_call, write=lambda event, payload, reply: reply._asdict())
