"""One record for each host. A host that derives from another states only how it differs."""

from ctxsieve.hosts import dialects
from ctxsieve.hosts.host import Host

_LONGEST_CALL_SECONDS = 24 * 60 * 60  # Unless told, hosts end a call after 30 s to 10 min.
_LONGEST_CALL_MS = 1000 * _LONGEST_CALL_SECONDS


def _any_of(tools: str) -> str:
    return f"^({'|'.join(tools.split())})$"


def _events(unmatched: str, **matchers: str) -> dict[str, str]:
    return dict.fromkeys(unmatched.split(), "") | matchers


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
_ANTIGRAVITY_TOOLS = (
    "run_command|view_file|write_to_file|(multi_)?replace_file_content|read_url_content"
)

_CLAUDE = Host(
    "claude-code",
    "Claude Code",
    "~/.claude",
    variable="CLAUDE_CONFIG_DIR",
    executable="claude",
    syntax="JSON",
    in_project={
        "folder": "./.claude",
        "server_file": "./.mcp.json",
        "hooks_file": "settings.local.json",
    },
    server_file="~/.claude.json",
    hooks_file="settings.json",
    dialect=dialects.Claude(),
    events=_events(
        "SessionStart UserPromptSubmit SubagentStop Stop",
        PreToolUse="^(Bash|mcp__(plugin_ctxsieve_)?ctxsieve__ctx_.*)$",
        PostToolUse=_CLAUDE_TOOLS,
        PostToolUseFailure=_CLAUDE_TOOLS,
    ),
    condenses=_BOTH,
    names_readers=True,
    elsewhere=("./.mcp.json", "./.claude/settings.local.json", "./.claude/settings.json"),
)
_QWEN = Host(
    "qwen-code",
    "Qwen Code",
    "~/.qwen",
    executable="qwen",
    syntax="JSON with comments",
    in_project={"folder": "./.qwen"},
    server_file="settings.json",
    server_fields={"timeout": _LONGEST_CALL_MS},
    hooks_file="settings.json",
    events=_events(
        "SessionStart UserPromptSubmit Stop",
        PostToolUse=_GEMINI_TOOLS,
        PostToolUseFailure=_GEMINI_TOOLS,
    ),
    listens=("start", "prompt", "tool"),
    shell_tool="run_shell_command",
    elsewhere=("./.qwen/settings.json",),
)
_GEMINI = _QWEN._replace(
    id="gemini-cli",
    name="Gemini CLI",
    folder="~/.gemini",
    variable="GEMINI_CLI_HOME/.gemini",
    executable="gemini",
    in_project={"folder": "./.gemini"},
    dialect=dialects.Gemini(),
    events=_events("SessionStart BeforeAgent AfterAgent", AfterTool=_GEMINI_TOOLS),
    condenses=_BOTH,
    elsewhere=("./.gemini/settings.json",),
    hook_patterns=("extensions/*/hooks/hooks.json",),
)
_CODEX = Host(
    "codex",
    "Codex",
    "~/.codex",
    variable="CODEX_HOME",
    syntax="JSON",
    in_project={"folder": "./.codex"},
    server_file="config.toml",
    server_key="mcp_servers",
    server_fields={
        "tool_timeout_sec": _LONGEST_CALL_SECONDS,
        # Hooks get all of Codex's variables, but a server gets only those that are named.
        "env_vars": [
            *("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"),
            *("CTXSIEVE_DIR", "CTXSIEVE_CACHE_DIR", "CTXSIEVE_PROJECT_DIR"),
            *("CONTEXT_MODE_DIR", "CONTEXT_MODE_DATA_DIR", "CONTEXT_MODE_PROJECT_DIR"),
        ],
    },
    hooks_file="hooks.json",
    needs_trust=True,
    dialect=dialects.Codex(),
    events=_events("SessionStart UserPromptSubmit PostToolUse Stop"),
    listens=("start", "prompt", "tool"),
    condenses=("MCP",),
    elsewhere=("./.codex/config.toml", "./.codex/hooks.json"),
    hook_patterns=("config.toml",),
)
_KIMI = Host(
    "kimi",
    "Kimi Code",
    "~/.kimi-code",
    variable="KIMI_CODE_HOME",
    syntax="JSON",
    server_fields={"toolTimeoutMs": _LONGEST_CALL_MS},
    hooks_file="config.toml",
    layout="kimi",
    dialect=dialects.PlainText(),
    events=_events("SessionStart UserPromptSubmit PostToolUse PostToolUseFailure PostCompact"),
    listens=("prompt",),
)
_COPILOT = Host(
    "copilot-cli",
    "Copilot CLI",
    "~/.copilot",
    variable="COPILOT_HOME",
    executable="copilot",
    # No editor reads this file of hooks, so the editors do not run them a second time.
    in_project={
        "folder": "./.github",
        "server_file": "mcp.json",
        "hooks_file": "copilot/settings.local.json",
    },
    server_file="mcp-config.json",
    server_fields={"tools": ["*"]},
    hooks_file="hooks/ctxsieve.json",
    layout="flat",
    dialect=dialects.Copilot(),
    events=_events("sessionStart userPromptSubmitted postToolUse postToolUseFailure preCompact"),
    condenses=_BOTH,
    shell_tool="bash",
    elsewhere=(
        *("./.github/copilot/settings.local.json", "./.github/copilot/settings.json"),
        *("settings.json", "config.json", "hooks/context-mode.json"),
    ),
    hook_patterns=("hooks/*.json", "./.github/hooks/*.json"),
)

# Editors start a server anywhere, and our tests cannot drive them.
_EDITOR = Host("", "", "", tested=False, starts_in_project=False, listens=())
_VSCODE = _EDITOR._replace(
    id="vscode-copilot",
    name="Copilot in VS Code",
    folder="~/.vscode",
    in_project={"server_file": "./.vscode/mcp.json"},
    # Passing ${workspaceFolder} would keep the server from starting in some kinds of window.
    server_file="{apps}/Code/User/mcp.json",
    server_key="servers",
    hooks_file="./.github/hooks/ctxsieve.json",
    layout="flat",
    dialect=dialects.VSCode(),
    events=_events("SessionStart UserPromptSubmit PostToolUse PreCompact"),
    listens=("start", "tool"),
    elsewhere=("./.vscode/mcp.json", "./.github/hooks/context-mode.json"),
)
_JETBRAINS = _EDITOR._replace(
    id="jetbrains-copilot",
    name="Copilot in JetBrains IDEs",
    folder="{config}/github-copilot/intellij",
    server_key="servers",
    hooks_file="./.github/hooks/ctxsieve-jetbrains.json",
    layout="by-shell",
    dialect=dialects.JetBrains(),
    events=_events("userPromptSubmitted postToolUse"),
    instructions="global-copilot-instructions.md",
    elsewhere=("./.github/hooks/context-mode.json",),
)
_CURSOR = _EDITOR._replace(
    id="cursor",
    name="Cursor",
    folder="~/.cursor",
    in_project={"folder": "./.cursor"},
    server_variables={"CURSOR_CWD": "${workspaceFolder}"},
    hooks_file="hooks.json",
    layout="flat",
    dialect=dialects.Cursor(),
    events=_events(
        "sessionStart beforeSubmitPrompt postToolUse postToolUseFailure preCompact"
        " afterAgentResponse"
    ),
    listens=("start", "tool"),
    condenses=("MCP",),
    shell_tool="Shell",
    instructions="./.cursor/rules/ctxsieve.mdc",
    elsewhere=("./.cursor/mcp.json", "./.cursor/hooks.json"),
)
_KIRO = _EDITOR._replace(
    id="kiro",
    name="Kiro",
    folder="~/.kiro",
    executable="kiro-cli",
    in_project={"folder": "./.kiro"},
    server_file="settings/mcp.json",
    hooks_file="./.kiro/hooks/ctxsieve.json",
    layout="kiro",
    dialect=dialects.PlainText(),
    events=_events("UserPromptSubmit PostToolUse"),
    instructions="steering/ctxsieve.md",
    elsewhere=("./.kiro/settings/mcp.json", "./.kiro/hooks/context-mode.json"),
)
_ANTIGRAVITY = _EDITOR._replace(
    id="antigravity",
    name="Antigravity",
    folder="~/.gemini/antigravity",
    in_project={
        "folder": "./.agents",
        "server_file": "mcp_config.json",
        "instructions": "rules/ctxsieve.md",
    },
    server_file="~/.gemini/config/mcp_config.json",
    former_server_file="mcp_config.json",
    twin="antigravity-cli",
    instructions="~/.gemini/GEMINI.md",
)
_ANTIGRAVITY_CLI = _ANTIGRAVITY._replace(
    id="antigravity-cli",
    name="Antigravity CLI",
    folder="~/.gemini/antigravity-cli",
    executable="agy",
    in_project={**_ANTIGRAVITY.in_project, "hooks_file": "hooks.json"},
    former_server_file="",
    twin="antigravity",
    can_cancel=False,
    hooks_file="~/.gemini/config/hooks.json",
    layout="named",
    dialect=dialects.Antigravity(),
    events={"PostToolUse": _ANTIGRAVITY_TOOLS},
)
_ZED = Host(
    "zed",
    "Zed",
    "{config}/zed",
    tested=False,
    # Zed reads one file of rules in a project, so ours would hide the user's.
    in_project={"folder": "./.zed", "instructions": ""},
    server_file="settings.json",
    server_key="context_servers",
    instructions="AGENTS.md",
)

# The other hosts have no command hooks, so a JavaScript shim of ours runs them.
_PI = Host(
    "pi",
    "Pi",
    "~/.pi/agent",
    syntax="JSON",
    in_project={"folder": "./.pi"},
    server_fields={"exposure": "direct"},
    hooks_file="extensions/ctxsieve.js",
    layout="pi.js",
    dialect=dialects.Shim(),
    events=_events("SessionStart UserPromptSubmit PostToolUse"),
    listens=("start",),
    condenses=_BOTH,
    names_readers=True,
    elsewhere=("settings.json", "./.pi/mcp.json", "./.pi/settings.json"),
)
_OMP = _PI._replace(
    id="omp",
    name="Oh My Pi",
    folder="~/.omp/agent",
    in_project={"folder": "./.omp"},
    server_fields={"timeout": _LONGEST_CALL_MS},
    elsewhere=("./.omp/mcp.json",),
)
_OPENCODE = _PI._replace(
    id="opencode",
    name="OpenCode",
    folder="{config}/opencode",
    syntax="JSON5",
    in_project={"folder": "./.opencode"},
    server_file="opencode.json",
    server_key="mcp",
    server_fields={"type": "local"},
    variables_key="environment",
    joins_arguments=True,
    hooks_file="plugins/ctxsieve.js",
    layout="opencode.js",
    elsewhere=("./opencode.json",),
)
_KILO = _OPENCODE._replace(
    id="kilo",
    name="Kilo",
    folder="{config}/kilo",
    in_project={"folder": "./.kilo"},
    server_file="kilo.json",
    hooks_file="plugin/ctxsieve.js",
    elsewhere=("./kilo.json",),
)
_OPENCLAW = Host(
    "openclaw",
    "OpenClaw",
    "~/.openclaw",
    variable="OPENCLAW_STATE_DIR",
    server_file="openclaw.json",
    server_key="mcp.servers",
    server_fields={"requestTimeoutMs": _LONGEST_CALL_MS},
    starts_in_project=False,
    hooks_file="extensions/ctxsieve/index.mjs",
    layout="openclaw.js",
    manifest="extensions/ctxsieve/openclaw.plugin.json",
    grants=(
        "plugins.entries.ctxsieve.enabled",
        "plugins.entries.ctxsieve.hooks.allowConversationAccess",
    ),
    dialect=dialects.Shim(),
    events=_events("SessionStart UserPromptSubmit PostToolUse PreToolUse"),
    listens=("start",),
    condenses=("shell",),
)

_ALL = (
    *(_CLAUDE, _GEMINI, _QWEN, _CODEX, _KIMI, _VSCODE, _JETBRAINS, _COPILOT, _CURSOR, _KIRO),
    *(_ANTIGRAVITY, _ANTIGRAVITY_CLI, _ZED, _OPENCODE, _KILO, _OPENCLAW, _PI, _OMP),
)
HOSTS = {host.id: host for host in _ALL}


def host_named(platform: str) -> Host:
    """Find the host that started a server. One that `install` has not set up gets the defaults."""
    return HOSTS.get(platform) or Host(platform, "the host", folder="")
