"""Cursor, which lets a hook replace the results of MCP tools alone."""

from ctxsieve.hosts.wire import (
    Dialect,
    HookReply,
    Json,
    ToolUse,
    arguments_of,
    is_all_text,
    parsed,
    text_of,
)
from ctxsieve.text.budget import size


def read_call(payload: Json) -> ToolUse:
    tool = payload["tool_name"]
    call = ToolUse(tool, arguments_of(payload.get("tool_input")), is_mcp=tool.startswith("MCP:"))
    if payload.get("error_message"):
        return call._replace(output=payload["error_message"], failed=True)
    result = parsed(payload.get("tool_output"))
    call = call._replace(output=text_of(result))
    if not isinstance(result, dict):
        return call
    code = result.get("exitCode")
    call = call._replace(failed=bool(code or result.get("isError")), exit_code=code)
    if call.is_mcp and not call.failed and is_all_text(result.get("content")):
        return call._replace(shown=size(call.output))
    return call


def write(event: str, payload: Json, reply: HookReply) -> Json:
    fields: Json = {"continue": True} if event == "beforeSubmitPrompt" else {}
    if reply.context:
        fields["additional_context"] = reply.context
    if reply.replacement:
        content = [{"type": "text", "text": reply.replacement}]
        fields["updated_mcp_tool_output"] = {"content": content}
    return fields


DIALECT = Dialect(read_call, write, replacing="updated_mcp_tool_output")
