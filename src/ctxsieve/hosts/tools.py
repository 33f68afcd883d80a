"""What a host's tool does, whatever the host calls it."""

from ctxsieve.hosts.wire import ToolUse, first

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


def kind_of(call: ToolUse) -> str:
    return "mcp" if call.is_mcp else _KINDS.get(call.tool.lower(), "")


def is_ours(call: ToolUse) -> bool:
    return call.tool.endswith(_OUR_TOOLS)


def command_of(call: ToolUse) -> str:
    """Return the shell command that the call ran, if it ran one."""
    if call.tool.endswith("ctx_execute") and str(call.arguments.get("language")) in SHELL_LANGUAGES:
        return str(call.arguments.get("code", ""))
    if kind_of(call) != "shell":
        return ""
    command = first(call.arguments, "command", "cmd", "CommandLine")
    return " ".join(command) if isinstance(command, list) else str(command)
