"""The events, tool calls and replies of hooks, in a form that is the same for every host."""

import json
import re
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
_TOOL_NAMES = {
    "shell": "bash powershell shell shell_command exec exec_command local_shell container.exec"
    " run_shell_command run_command run_in_terminal execute_bash execute_pwsh",
    "read": "read view read_file readfile view_file fs_read",
    "edit": "edit multiedit write create delete replace apply_patch notebookedit notebook_edit"
    " write_file writefile strreplace strreplacefile str_replace str_replace_editor editfiles"
    " create_file replace_string_in_file insert_edit_into_file fs_write fs_append write_to_file"
    " replace_file_content multi_replace_file_content",
    "todos": "todo todowrite todo_write write_todos update_plan settodolist todolist"
    " manage_todo_list",
    "task": "taskcreate taskupdate",
    "plan": "exitplanmode exit_plan_mode",
    "skill": "skill activate_skill",
    "agent": "agent task invoke_agent spawn_agent",
    "question": "askuserquestion ask_user question",
    "web": "webfetch web_fetch fetch fetchurl read_url_content websearch web_search",
    "worktree": "enterworktree",
}
_TOOL_KINDS = {name: kind for kind, names in _TOOL_NAMES.items() for name in names.split()}
SHELL_LANGUAGES = {
    **dict.fromkeys(("shell", "bash", "sh", "zsh"), "shell"),
    **dict.fromkeys(("powershell", "pwsh", "ps1"), "powershell"),
}
"""Our tools take these names for a shell. Each is given with its syntax."""


class ToolUse(NamedTuple):
    """A finished call of a host's tool."""

    tool: str
    arguments: Json
    output: str = ""
    failed: bool | None = None
    status: str = ""
    """The host has said this about how the call ended, for example "exit 1"."""
    exit_code: int | None = None
    is_mcp: bool = False
    saved: Path | None = None
    """If the host has cut `output`, it has saved the whole of it here."""
    shown: int = 0
    """The model sees so many bytes if we do nothing. It is zero if they cannot be replaced."""
    only_wide_lines_cut: bool = False
    room: int = 10_000
    """The host surely shows a replacement of this size whole."""
    folder: str = ""
    """A shell command started here. The host may only tell the folder that it ended in."""

    @property
    def kind(self) -> str:
        return "mcp" if self.is_mcp else _TOOL_KINDS.get(self.tool.lower(), "")

    @property
    def is_ours(self) -> bool:
        """Hosts put the server's name before a tool's in many ways, or not at all."""
        return "ctx_" in self.tool and bool(re.search(r"(?<![a-z])ctx_[a-z]\w*$", self.tool))

    @property
    def command(self) -> str:
        """This is empty unless the call ran a shell command."""
        given = self.arguments
        if self.tool.endswith("ctx_execute") and str(given.get("language")) in SHELL_LANGUAGES:
            return str(given.get("code", ""))
        command = first(given, "command", "cmd", "CommandLine") if self.kind == "shell" else ""
        return " ".join(command) if isinstance(command, list) else str(command)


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
    has_drive = folder.startswith(":/", 2)  # On Windows, Cursor writes /c:/Users.
    return folder.removeprefix("/") if has_drive else folder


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
