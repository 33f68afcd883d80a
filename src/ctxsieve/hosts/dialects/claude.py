"""Claude Code."""

import re
from collections.abc import Mapping
from pathlib import Path

from ctxsieve.hosts.baseline import CLAUDE_MCP_WHOLE_CHARS, CLAUDE_SUCCESS, claude_preview
from ctxsieve.hosts.dialects import standard
from ctxsieve.hosts.wire import Dialect, HookReply, Json, ToolUse, is_all_text
from ctxsieve.text.budget import size


def read_call(payload: Json) -> ToolUse:
    call = standard.read_call(payload)
    response = payload.get("tool_response")
    if call.failed:  # no hook can replace a failure: that is the exit trap's job
        return call
    if call.tool in ("Bash", "PowerShell") and isinstance(response, dict):
        return _read_bash(call, response)
    if call.is_mcp and is_all_text(response):
        return _read_mcp(call, payload)
    if call.tool == "TaskCreate" and isinstance(response, dict):
        return call._replace(arguments=call.arguments | {"taskId": response["task"]["id"]})
    if call.tool == "AskUserQuestion" and isinstance(response, dict):
        answers = (f"{question} {answer}" for question, answer in response["answers"].items())
        return call._replace(output="; ".join(answers))
    return call


def write(event: str, payload: Json, reply: HookReply) -> Json:
    response = payload.get("tool_response")
    replacement: Json | str = reply.replacement
    if replacement and isinstance(response, dict):
        # The host ignores any other shape, and cuts to a preview while the file is still named.
        kept = {key: value for key, value in response.items() if "persistedOutput" not in key}
        replacement = kept | {"stdout": reply.replacement}
    more = {"updatedToolOutput": replacement, "permissionDecision": reply.permission}
    return standard.write(event, payload, reply, **more)


def is_foreign(payload: Json, environ: Mapping[str, str]) -> bool:
    """Cursor, VS Code and Copilot CLI run the hooks in Claude Code's settings too."""
    # The Copilots add a timestamp. Should Claude Code ever do so, it still names its own session.
    is_copilot = "timestamp" in payload and "CLAUDE_CODE_SESSION_ID" not in environ
    return is_copilot or "cursor_version" in payload


def _read_bash(call: ToolUse, response: Json) -> ToolUse:
    if response.get("backgroundTaskId") or response.get("interrupted"):
        return call._replace(status="unfinished")
    if response.get("isImage"):
        return call
    call = call._replace(room=CLAUDE_SUCCESS.whole)
    if path := response.get("persistedOutputPath"):
        return call._replace(saved=Path(path), shown=claude_preview(call.output, path))
    return call._replace(shown=size(call.output))


def _read_mcp(call: ToolUse, payload: Json) -> ToolUse:
    results = Path(payload.get("transcript_path") or "none").with_suffix("") / "tool-results"
    if len(call.output) > CLAUDE_MCP_WHOLE_CHARS:
        return call._replace(shown=claude_preview(call.output, str(results)))
    saved = None
    if call.output.startswith("Error: result ("):
        # Any server could imitate this notice, so it may only name a file of this session's.
        named = re.search(rf"saved to {re.escape(str(results))}.([\w-]+\.\w+)", call.output)
        saved = results / named[1] if named else None
    return call._replace(saved=saved, shown=size(call.output))


DIALECT = Dialect(read_call, write, is_foreign, replacing="(?i)updated_?(MCP_?)?Tool_?Output")
