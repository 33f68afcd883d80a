"""A finished call of a host's tool, and what that tool does, whatever the host calls it."""

from pathlib import Path
from typing import NamedTuple

from ctxsieve.hosts.wire import Json, first

_NAMES = {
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
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}
SHELL_LANGUAGES = {
    **dict.fromkeys(("shell", "bash", "sh", "zsh"), "shell"),
    **dict.fromkeys(("powershell", "pwsh", "ps1"), "powershell"),
}
"""Our tools take these names for a shell. Each is given with its syntax."""
_OUR_TOOLS = (
    *("ctx_execute", "ctx_execute_file", "ctx_batch_execute", "ctx_index", "ctx_fetch_and_index"),
    *("ctx_search", "ctx_read", "ctx_stats", "ctx_doctor", "ctx_purge", "ctx_upgrade"),
    "ctx_insight",
)


class ToolUse(NamedTuple):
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
        return "mcp" if self.is_mcp else _KINDS.get(self.tool.lower(), "")

    @property
    def is_ours(self) -> bool:
        return self.tool.endswith(_OUR_TOOLS)

    @property
    def command(self) -> str:
        """This is empty unless the call ran a shell command."""
        given = self.arguments
        if self.tool.endswith("ctx_execute") and str(given.get("language")) in SHELL_LANGUAGES:
            return str(given.get("code", ""))
        command = first(given, "command", "cmd", "CommandLine") if self.kind == "shell" else ""
        return " ".join(command) if isinstance(command, list) else str(command)
