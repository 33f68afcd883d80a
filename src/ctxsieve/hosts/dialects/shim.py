"""Our own JavaScript shims, which send a `ToolUse` and take a `HookReply`, field by field."""

from pathlib import Path

from ctxsieve.hosts.tools import command_of
from ctxsieve.hosts.wire import Dialect, Json, ToolUse
from ctxsieve.shell.purpose import asks_to_read


def read_call(payload: Json) -> ToolUse:
    call = ToolUse(**payload["call"])
    if payload.get("only_wide_lines_cut") and asks_to_read(command_of(call)):
        return call._replace(shown=0)  # the agent has nearly all that it asked to read
    return call._replace(saved=Path(call.saved) if call.saved else None)


DIALECT = Dialect(read_call, write=lambda event, payload, reply: reply._asdict())
