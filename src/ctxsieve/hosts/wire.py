"""What hooks hear and say, in no host's own words."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

Json = dict[str, Any]

MOMENTS = {
    **dict.fromkeys(("sessionstart", "agentspawn"), "start"),
    **dict.fromkeys(("userpromptsubmit", "userpromptsubmitted"), "prompt"),
    **dict.fromkeys(("beforeagent", "beforesubmitprompt"), "prompt"),
    **dict.fromkeys(("posttooluse", "posttoolusefailure", "aftertool"), "tool"),
    **dict.fromkeys(("precompact", "postcompact"), "compaction"),
    **dict.fromkeys(("stop", "subagentstop", "afteragent", "afteragentresponse"), "answer"),
    "pretooluse": "permission",
}
"""What each host's event, in lower case, means to us."""


class ToolUse(NamedTuple):
    """A tool call that has ended."""

    tool: str
    arguments: Json
    output: str = ""
    failed: bool | None = None
    status: str = ""
    """What the output's frame says of the end, such as "exit 1"."""
    exit_code: int | None = None
    is_mcp: bool = False
    saved: Path | None = None
    """Where the host has put the whole of an `output` that it cut."""
    shown: int = 0
    """The bytes that the model sees if we do nothing. Zero if they cannot be replaced."""
    room: int = 10_000
    """The size of a replacement that the host surely shows whole."""
    folder: str = ""
    """A shell command started here. The host may only tell the folder that it ended in."""


class HookReply(NamedTuple):
    context: str = ""
    replacement: str = ""
    permission: str = ""
    warning: str = ""
    """For the user. The model does not see it."""


class Dialect(NamedTuple):
    read_call: Callable[[Json], ToolUse]
    write: Callable[[str, Json, HookReply], Json | str]
    """Takes the event's name, its payload and our reply."""
    is_foreign: Callable[[Json, Mapping[str, str]], bool] = lambda payload, environ: False
    """Whether the call is not for us, as when another host runs this host's hooks."""
    replacing: str = ""
    """A pattern that any hook which replaces results has somewhere in its source."""
    is_summary: Callable[[bytes], bool] | None = None
    """For a host that announces no compaction: whether a line of its transcript shows one."""


def first(fields: Mapping[str, Any], *names: str) -> Any:
    """The first of the `names` that has a value, or an empty string."""
    return next(filter(None, map(fields.get, names)), "")


def session_of(payload: Json) -> str:
    named = first(payload, "conversation_id", "conversationId", "session_id", "sessionId")
    return str(named or Path(payload.get("transcript_path") or "unnamed").stem)


def folder_of(payload: Json) -> str:
    roots = first(payload, "workspace_roots", "workspacePaths")
    folder = str(roots[0] if roots else first(payload, "cwd"))
    return folder[1:] if folder[:1] + folder[2:4] == "/:/" else folder  # Cursor's /c:/Users


def parsed(value: Any) -> Any:
    """Some hosts send an object as JSON text."""
    try:
        return json.loads(value) if isinstance(value, str) and value[:1] in "{[" else value
    except ValueError:
        return value


def arguments_of(value: Any) -> Json:
    value = parsed(value)
    return value if isinstance(value, dict) else {"input": value or ""}


def text_of(result: Any) -> str:
    """The text in a result, which may be a list of blocks or an object around either."""
    if isinstance(result, list):
        return "\n".join(map(text_of, result))
    if isinstance(result, dict):
        names = ("text", "content", "llmContent", "stdout", "output", "result", "message")
        return text_of(first(result, *names))
    return str(result or "")


def is_all_text(content: Any) -> bool:
    """A digest cannot stand in for an image."""
    return isinstance(content, str) or (
        isinstance(content, list) and all("text" in block for block in content)
    )
