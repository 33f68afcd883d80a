"""One record for each host.

A file's name is relative to the host's folder, unless it starts with `~` (the home folder), `./`
(the project), `{config}` or `{apps}` (where this system keeps the settings of programs).
"""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Host(NamedTuple):
    id: str
    name: str
    folder: str
    variable: str = ""
    """Names a folder that takes the place of `folder`."""
    program: str = ""

    server_file: str = "mcp.json"
    server_key: str = "mcpServers"
    server_fields: Mapping[str, Any] = {}
    """What the server's entry holds besides its command and environment."""
    workspace: str = ""
    """For an editor, which starts servers anywhere: the variable to name the project in."""
    can_cancel: bool = True
    """Whether its user can stop a call of ours. If not, every call needs a time limit."""

    hooks_file: str = ""
    layout: str = "nested"
    """The shape of `hooks_file`, or the name of the shim that it holds."""
    dialect: str = "standard"
    events: Mapping[str, str] = {}
    """The hooks to register, each with its matcher."""
    listens: tuple[str, ...] = ("start", "prompt", "tool")
    """The moments at which a hook can add to what the model reads."""
    condenses: tuple[str, ...] = ()
    instructions: str = ""
    """The file that carries the guidance where no hook can."""

    elsewhere: tuple[str, ...] = ()
    """Further files in which context-mode may be registered."""
    tested: bool = False
    """Whether the tests run the real client."""


def _any_of(tools: str) -> str:
    return f"^({'|'.join(tools.split())})$"


def _always(*events: str) -> dict[str, str]:
    return dict.fromkeys(events, "")


_BOTH = ("shell", "MCP")
_OTHER_MCP = "(?!.*ctx_(search|read)$).*"
_CLAUDE_TOOLS = _any_of(
    "Bash PowerShell Read Edit MultiEdit Write NotebookEdit TodoWrite TaskCreate TaskUpdate"
    " ExitPlanMode Skill Agent Task AskUserQuestion WebFetch WebSearch EnterWorktree"
    f" mcp__{_OTHER_MCP}"
)
_GEMINI_TOOLS = _any_of(
    "run_shell_command read_file write_file replace edit write_todos todo_write exit_plan_mode"
    f" activate_skill skill invoke_agent agent ask_user web_fetch mcp_{_OTHER_MCP}"
)
_SHIM_EVENTS = _always("SessionStart", "UserPromptSubmit", "PostToolUse")

_VSCODE = Host(
    "vscode-copilot",
    "Copilot in VS Code",
    "~/.vscode",
    server_file="{apps}/Code/User/mcp.json",
    server_key="servers",
    workspace="VSCODE_CWD",
    hooks_file="./.github/hooks/ctxsieve.json",
    layout="flat",
    events=_always("SessionStart", "UserPromptSubmit", "PostToolUse", "PreCompact"),
    listens=("start", "tool"),
    elsewhere=("./.vscode/mcp.json", "./.github/hooks/context-mode.json"),
)
_OPENCODE = Host(
    "opencode",
    "OpenCode",
    "{config}/opencode",
    program="opencode",
    server_file="opencode.json",
    server_key="mcp",
    server_fields={"type": "local"},
    hooks_file="plugins/ctxsieve.js",
    layout="opencode.js",
    dialect="shim",
    events=_SHIM_EVENTS,
    listens=("start",),
    condenses=_BOTH,
    elsewhere=("./opencode.json",),
    tested=True,
)
_PI = Host(
    "pi",
    "Pi",
    "~/.pi/agent",
    program="pi",
    server_fields={"exposure": "direct"},
    hooks_file="extensions/ctxsieve.js",
    layout="pi.js",
    dialect="shim",
    events=_SHIM_EVENTS,
    listens=("start",),
    condenses=_BOTH,
    elsewhere=("settings.json", "./.pi/mcp.json", "./.pi/settings.json"),
    tested=True,
)

_RECORDS = (
    Host(
        "claude-code",
        "Claude Code",
        "~/.claude",
        variable="CLAUDE_CONFIG_DIR",
        program="claude",
        server_file="~/.claude.json",
        hooks_file="settings.json",
        dialect="claude",
        events={
            **_always("SessionStart", "UserPromptSubmit", "SubagentStop", "Stop"),
            "PreToolUse": "^mcp__(plugin_ctxsieve_)?ctxsieve__ctx_.*$",
            "PostToolUse": _CLAUDE_TOOLS,
            "PostToolUseFailure": _CLAUDE_TOOLS,
        },
        listens=("start",),
        condenses=_BOTH,
        elsewhere=("./.mcp.json", "./.claude/settings.json", "./.claude/settings.local.json"),
        tested=True,
    ),
    Host(
        "gemini-cli",
        "Gemini CLI",
        "~/.gemini",
        variable="GEMINI_CLI_HOME/.gemini",
        program="gemini",
        server_file="settings.json",
        hooks_file="settings.json",
        dialect="gemini",
        events={
            **_always("SessionStart", "BeforeAgent", "AfterAgent"),
            "AfterTool": _GEMINI_TOOLS,
        },
        condenses=_BOTH,
        elsewhere=("./.gemini/settings.json",),
        tested=True,
    ),
    Host(
        "qwen-code",
        "Qwen Code",
        "~/.qwen",
        program="qwen",
        server_file="settings.json",
        hooks_file="settings.json",
        events={
            **_always("SessionStart", "UserPromptSubmit", "Stop"),
            "PostToolUse": _GEMINI_TOOLS,
            "PostToolUseFailure": _GEMINI_TOOLS,
        },
        elsewhere=("./.qwen/settings.json",),
        tested=True,
    ),
    Host(
        "codex",
        "Codex",
        "~/.codex",
        variable="CODEX_HOME",
        program="codex",
        server_file="config.toml",
        server_key="mcp_servers",
        # Hooks get all of Codex's variables, and a server only those that are named.
        server_fields={
            "env_vars": [
                *("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"),
                *("CTXSIEVE_DIR", "CTXSIEVE_CACHE_DIR", "CTXSIEVE_PROJECT_DIR"),
                *("CONTEXT_MODE_DIR", "CONTEXT_MODE_DATA_DIR", "CONTEXT_MODE_PROJECT_DIR"),
                *("CLAUDE_PROJECT_DIR", "VSCODE_CWD", "CURSOR_CWD", "IDEA_INITIAL_DIRECTORY"),
            ]
        },
        hooks_file="hooks.json",
        dialect="codex",
        events=_always("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop"),
        condenses=("MCP",),
        tested=True,
    ),
    Host(
        "kimi",
        "Kimi Code",
        "~/.kimi-code",
        variable="KIMI_CODE_HOME",
        program="kimi",
        hooks_file="config.toml",
        layout="kimi",
        dialect="plain",
        events=_SHIM_EVENTS | _always("PostToolUseFailure", "PostCompact"),
        listens=("prompt",),
    ),
    _VSCODE,
    _VSCODE._replace(
        id="jetbrains-copilot",
        name="Copilot in JetBrains IDEs",
        folder="{config}/github-copilot/intellij",
        server_file="mcp.json",
        workspace="",
        hooks_file="./.github/hooks/ctxsieve-jetbrains.json",
        elsewhere=("./.github/hooks/context-mode.json",),
    ),
    Host(
        "copilot-cli",
        "Copilot CLI",
        "~/.copilot",
        variable="COPILOT_HOME",
        program="copilot",
        server_file="mcp-config.json",
        server_fields={"tools": ["*"]},
        hooks_file="hooks/ctxsieve.json",
        layout="flat",
        dialect="copilot",
        events=_always(
            "sessionStart", "userPromptSubmitted", "postToolUse", "postToolUseFailure", "preCompact"
        ),
        listens=("start", "tool"),
        condenses=_BOTH,
        elsewhere=("hooks/context-mode.json",),
        tested=True,
    ),
    Host(
        "cursor",
        "Cursor",
        "~/.cursor",
        program="cursor",
        workspace="CURSOR_CWD",
        hooks_file="hooks.json",
        layout="flat",
        dialect="cursor",
        events=_always("sessionStart", "beforeSubmitPrompt", "postToolUse", "postToolUseFailure")
        | _always("preCompact", "afterAgentResponse"),
        listens=("start", "tool"),
        condenses=("MCP",),
        elsewhere=("./.cursor/mcp.json", "./.cursor/hooks.json"),
    ),
    Host(
        "kiro",
        "Kiro",
        "~/.kiro",
        program="kiro-cli",
        server_file="settings/mcp.json",
        hooks_file="./.kiro/hooks/ctxsieve.json",
        layout="kiro",
        dialect="plain",
        events=_always("UserPromptSubmit", "PostToolUse"),
        listens=(),
        instructions="steering/ctxsieve.md",
        elsewhere=("./.kiro/settings/mcp.json", "./.kiro/hooks/context-mode.json"),
    ),
    Host(
        "antigravity",
        "Antigravity",
        "~/.gemini/antigravity",
        server_file="mcp_config.json",
        instructions="~/.gemini/GEMINI.md",
    ),
    Host(
        "antigravity-cli",
        "Antigravity CLI",
        "~/.gemini/antigravity-cli",
        program="agy",
        server_file="~/.gemini/config/mcp_config.json",
        can_cancel=False,
        hooks_file="~/.gemini/config/hooks.json",
        layout="named",
        dialect="antigravity",
        events={
            "PostToolUse": "run_command|view_file|write_to_file|(multi_)?replace_file_content"
            "|read_url_content"
        },
        listens=(),
        instructions="~/.gemini/GEMINI.md",
    ),
    Host(
        "zed",
        "Zed",
        "{config}/zed",
        program="zed",
        server_file="settings.json",
        server_key="context_servers",
        instructions="AGENTS.md",
    ),
    _OPENCODE,
    _OPENCODE._replace(
        id="kilo",
        name="Kilo",
        folder="{config}/kilo",
        program="kilo",
        server_file="kilo.json",
        hooks_file="plugin/ctxsieve.js",
        elsewhere=("./kilo.json",),
        tested=False,
    ),
    Host(
        "openclaw",
        "OpenClaw",
        "~/.openclaw",
        program="openclaw",
        server_file="openclaw.json",
        server_key="mcp.servers",
        hooks_file="extensions/ctxsieve/index.mjs",
        layout="openclaw.js",
        dialect="shim",
        events=_SHIM_EVENTS | _always("PostCompact"),
        listens=("prompt",),
    ),
    _PI,
    _PI._replace(
        id="omp",
        name="Oh My Pi",
        folder="~/.omp/agent",
        program="omp",
        server_fields={},
        elsewhere=("./.omp/mcp.json",),
        tested=False,
    ),
)
HOSTS = {host.id: host for host in _RECORDS}


def host_named(platform: str) -> Host:
    """The host that started a server. One that `install` has not set up gets the defaults."""
    return HOSTS.get(platform) or Host(platform, "the host", folder="")
