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


def _read_antigravity_call(payload: Json) -> ToolUse:
    call, error = payload["toolCall"], payload.get("error") or ""
    return ToolUse(call["name"], arguments_of(call.get("args")), error, failed=bool(error))


DIALECT = Dialect(read_call, write)
PLAIN = Dialect(read_call, write=lambda event, payload, reply: reply.context)
"""Kimi and Kiro give the model whatever the hook prints."""
ANTIGRAVITY = Dialect(_read_antigravity_call, write=lambda event, payload, reply: {})
"""Its hooks see a call but not its output."""
