"""The envelope that Claude Code began and others took up, without a way to replace a result."""

from ctxsieve.hosts.wire import Dialect, HookReply, Json, ToolUse, arguments_of, first, text_of


def read_call(payload: Json) -> ToolUse:
    tool = payload["tool_name"]
    error = text_of(payload.get("error"))
    return ToolUse(
        tool,
        arguments_of(payload.get("tool_input")),
        error or text_of(first(payload, "tool_response", "tool_output")),
        failed=bool(error) or None,
        is_mcp=tool.startswith(("mcp_", "@")),
    )


def envelope(event: str, **fields: object) -> Json:
    given = {name: value for name, value in fields.items() if value}
    return {"hookSpecificOutput": {"hookEventName": event, **given}} if given else {}


def write(event: str, payload: Json, reply: HookReply) -> Json:
    return envelope(event, additionalContext=reply.context)


DIALECT = Dialect(read_call, write)
