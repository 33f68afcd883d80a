"""GitHub Copilot. Its CLI, VS Code and JetBrains IDEs all run the same files of hooks."""

import re
from collections.abc import Mapping
from pathlib import Path

from ctxsieve.hosts.dialects import standard
from ctxsieve.hosts.wire import Dialect, HookReply, Json, ToolUse, arguments_of
from ctxsieve.text.budget import size

_SAVED = (
    r"Output too large to read at once \(.*?\)\. Saved to: (.*\d-copilot-tool-output-[\w-]+\.txt)"
)
_EXIT = r"\n+<(?:shellId: \S+ completed|exited) with exit code (-?\d+)>\Z"


def read_call(payload: Json) -> ToolUse:
    tool = payload["toolName"]
    # Built-in tools have underscores in their names, and a server's are named server-tool.
    call = ToolUse(tool, arguments_of(payload.get("toolArgs")), is_mcp="-" in tool)
    if payload.get("error"):
        return call._replace(output=payload["error"], failed=True)
    output = payload["toolResult"]["textResultForLlm"]
    saved = re.match(_SAVED, output)
    call = call._replace(output=output, saved=Path(saved[1]) if saved else None)
    if ended := re.search(_EXIT, output[-100:]):
        return call._replace(
            output=output.removesuffix(ended[0]),
            failed=ended[1] != "0",
            status=f"exit {ended[1]}",
            exit_code=int(ended[1]),
            shown=size(output) - len(ended[0]),
        )
    if call.is_mcp and not payload["toolResult"].get("binaryResultsForLlm"):
        return call._replace(shown=size(output))
    return call._replace(status="unfinished" if tool in ("bash", "powershell") else "")


def write(event: str, payload: Json, reply: HookReply) -> Json:
    fields: Json = {"additionalContext": reply.context} if reply.context else {}
    if reply.replacement:
        fields["modifiedResult"] = {"resultType": "success", "textResultForLlm": reply.replacement}
    return fields


def is_foreign(payload: Json, environ: Mapping[str, str]) -> bool:
    """VS Code runs the same files of hooks, with its own payload."""
    return "hookEventName" in payload or ("session_id" in payload and "sessionId" not in payload)


DIALECT = Dialect(read_call, write, is_foreign, replacing="modifiedResult")
# An editor that was opened from the CLI inherits its variable, but names a transcript.
VSCODE = standard.DIALECT._replace(
    is_foreign=lambda payload, environ: (
        "COPILOT_CLI" in environ and "transcript_path" not in payload
    )
)
JETBRAINS = Dialect(
    lambda payload: read_call(payload)._replace(shown=0),
    write=lambda event, payload, reply: {},
    is_foreign=lambda payload, environ: "COPILOT_CLI" in environ or is_foreign(payload, environ),
)
"""It has the CLI's payloads, and no reply reaches the model."""
