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


def write(event: str, payload: Json, reply: HookReply, **more: object) -> Json:
    """`more` are a host's own fields. Empty ones are left out."""
    fields = _given(additionalContext=reply.context, **more)
    specific = fields and {"hookEventName": event, **fields}
    return _given(hookSpecificOutput=specific, systemMessage=reply.warning)


def _given(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value}


DIALECT = Dialect(read_call, write)
