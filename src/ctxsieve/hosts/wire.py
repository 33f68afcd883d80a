"""The events, payloads and replies of hooks, in a form that is the same for every host."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

Json = dict[str, Any]

EVENT_KINDS = {
    **dict.fromkeys(("sessionstart", "agentspawn"), "start"),
    **dict.fromkeys(("userpromptsubmit", "userpromptsubmitted"), "prompt"),
    **dict.fromkeys(("beforeagent", "beforesubmitprompt"), "prompt"),
    **dict.fromkeys(("posttooluse", "posttoolusefailure", "aftertool"), "tool"),
    **dict.fromkeys(("precompact", "postcompact"), "compaction"),
    **dict.fromkeys(("stop", "subagentstop", "afteragent", "afteragentresponse"), "answer"),
    "pretooluse": "permission",
}
"""Hosts have many names for an event. They are in lower case here."""


class HookReply(NamedTuple):
    context: str = ""
    replacement: str = ""
    permission: str = ""
    warning: str = ""
    """The user sees this, and the model does not."""


def first(fields: Mapping[str, Any], *names: str) -> Any:
    """Return the value of the first of `names` that has one, or else an empty string."""
    return next(filter(None, map(fields.get, names)), "")


def session_of(payload: Json) -> str:
    named = first(payload, "conversation_id", "conversationId", "session_id", "sessionId")
    return str(named or Path(payload.get("transcript_path") or "unnamed").stem)


def folder_of(payload: Json) -> str:
    roots = first(payload, "workspace_roots", "workspacePaths")
    folder = str(roots[0] if roots else first(payload, "cwd"))
    return folder[1:] if folder[:1] + folder[2:4] == "/:/" else folder  # Cursor writes /c:/Users.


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
    """Find the text in a result, which may be a list of blocks or an object around either."""
    if isinstance(result, list):
        return "\n".join(map(text_of, result))
    if isinstance(result, dict):
        names = ("text", "content", "llmContent", "stdout", "output", "result", "message")
        return text_of(first(result, *names))
    return str(result or "")
