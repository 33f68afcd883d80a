"""One record for each host."""

from ctxsieve.hosts.host import Host, Switch

_LONGEST_CALL_SECONDS = 24 * 60 * 60  # hosts end a call after 30 s to 10 min unless told
_LONGEST_CALL_MS = 1000 * _LONGEST_CALL_SECONDS


def _any_of(tools: str) -> str:
    return f"^({'|'.join(tools.split())})$"


def _always(*events: str) -> dict[str, str]:
    return dict.fromkeys(events, "")


def _is_on(value: object) -> bool:
    return value is True


def _is_off(value: object) -> bool:
    return value is False


def _lists_us(names: object) -> bool:
    return isinstance(names, list) and "ctxsieve" in names


def _denies_us(rules: object) -> bool:
    needed = ("", "__*", "__ctx_read")  # a digest is no use without the last
    return isinstance(rules, list) and any(f"mcp__ctxsieve{tool}" in rules for tool in needed)


def _omits_us(names: object) -> bool:
    return bool(names) and not _lists_us(names)


def _gemini_switches(project_folder: str) -> tuple[Switch, ...]:
    files = (f"{project_folder}/settings.json", "settings.json")
    return (
        Switch(files, "hooksConfig.enabled", _is_off),
        Switch(files, "disableAllHooks", _is_on),
        Switch(files, "mcp.excluded", _lists_us),
        Switch(files, "mcp.allowed", _omits_us),
    )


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

_CODEX_SETTINGS = ("./.codex/config.toml", "config.toml")
_COPILOT_SETTINGS = (
    *("./.github/copilot/settings.local.json", "./.github/copilot/settings.json"),
    *("settings.json", "config.json"),
)
_OPENCLAW_SETTINGS = ("openclaw.json",)

_OPENCODE = Host(
    "opencode",
    "OpenCode",
    "{config}/opencode",
    program="opencode",
    tested=True,
    in_project={"folder": "./.opencode"},
    server_file="opencode.json",
    server_key="mcp",
    server_fields={"type": "local"},
    variables_key="environment",
    joins_arguments=True,
    hooks_file="plugins/ctxsieve.js",
    layout="opencode.js",
    dialect="shim",
    events=_SHIM_EVENTS,
    listens=("start",),
    condenses=_BOTH,
    names_readers=True,
    elsewhere=("./opencode.json",),
)
_PI = Host(
    "pi",
    "Pi",
    "~/.pi/agent",
    program="pi",
    tested=True,
    syntax="JSON",
    in_project={"folder": "./.pi"},
    server_fields={"exposure": "direct"},
    hooks_file="extensions/ctxsieve.js",
    layout="pi.js",
    dialect="shim",
    events=_SHIM_EVENTS,
    listens=("start",),
    condenses=_BOTH,
    names_readers=True,
    elsewhere=("settings.json", "./.pi/mcp.json", "./.pi/settings.json"),
)
_ANTIGRAVITY = Host(
    "antigravity",
    "Antigravity",
    "~/.gemini/antigravity",
    in_project={
        "folder": "./.agents",
        "server_file": "mcp_config.json",
        "instructions": "rules/ctxsieve.md",
    },
    server_file="~/.gemini/config/mcp_config.json",
    former_server_file="mcp_config.json",
    twin="antigravity-cli",
    starts_in_project=False,
    instructions="~/.gemini/GEMINI.md",
)

_RECORDS = (
    Host(
        "claude-code",
        "Claude Code",
        "~/.claude",
        variable="CLAUDE_CONFIG_DIR",
        program="claude",
        tested=True,
        syntax="JSON",
        in_project={
            "folder": "./.claude",
            "server_file": "./.mcp.json",
            "hooks_file": "settings.local.json",
        },
        server_file="~/.claude.json",
        hooks_file="settings.json",
        dialect="claude",
        project_variable="CLAUDE_PROJECT_DIR",
        events={
            **_always("SessionStart", "UserPromptSubmit", "SubagentStop", "Stop"),
            "PreToolUse": "^(Bash|mcp__(plugin_ctxsieve_)?ctxsieve__ctx_.*)$",
            "PostToolUse": _CLAUDE_TOOLS,
            "PostToolUseFailure": _CLAUDE_TOOLS,
        },
        listens=("start", "tool"),
        condenses=_BOTH,
        names_readers=True,
        trap_variable="CLAUDE_ENV_FILE",
        has_plugins=True,
        switches=(
            Switch(None, "disableAllHooks", _is_on),
            Switch(None, "allowManagedHooksOnly", _is_on),
            Switch(None, "disabledMcpjsonServers", _lists_us),
            Switch(None, "permissions.deny", _denies_us),
            Switch(("~/.claude.json",), "projects.{project}.disabledMcpServers", _lists_us),
        ),
        elsewhere=("./.mcp.json", "./.claude/settings.json", "./.claude/settings.local.json"),
    ),
    Host(
        "gemini-cli",
        "Gemini CLI",
        "~/.gemini",
        variable="GEMINI_CLI_HOME/.gemini",
        program="gemini",
        tested=True,
        syntax="JSON with comments",
        in_project={"folder": "./.gemini"},
        server_file="settings.json",
        server_fields={"timeout": _LONGEST_CALL_MS},
        hooks_file="settings.json",
        dialect="gemini",
        events={
            **_always("SessionStart", "BeforeAgent", "AfterAgent"),
            "AfterTool": _GEMINI_TOOLS,
        },
        condenses=_BOTH,
        shell_tool="run_shell_command",
        other_hooks=("settings.json", "./.gemini/settings.json", "extensions/*/hooks/hooks.json"),
        switches=_gemini_switches("./.gemini"),
        elsewhere=("./.gemini/settings.json",),
    ),
    Host(
        "qwen-code",
        "Qwen Code",
        "~/.qwen",
        program="qwen",
        tested=True,
        syntax="JSON with comments",
        in_project={"folder": "./.qwen"},
        server_file="settings.json",
        server_fields={"timeout": _LONGEST_CALL_MS},
        hooks_file="settings.json",
        events={
            **_always("SessionStart", "UserPromptSubmit", "Stop"),
            "PostToolUse": _GEMINI_TOOLS,
            "PostToolUseFailure": _GEMINI_TOOLS,
        },
        switches=_gemini_switches("./.qwen"),
        elsewhere=("./.qwen/settings.json",),
    ),
    Host(
        "codex",
        "Codex",
        "~/.codex",
        variable="CODEX_HOME",
        program="codex",
        tested=True,
        syntax="JSON",
        in_project={"folder": "./.codex"},
        server_file="config.toml",
        server_key="mcp_servers",
        server_fields={
            "tool_timeout_sec": _LONGEST_CALL_SECONDS,
            # Hooks get all of Codex's variables, and a server only those that are named.
            "env_vars": [
                *("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"),
                *("CTXSIEVE_DIR", "CTXSIEVE_CACHE_DIR", "CTXSIEVE_PROJECT_DIR"),
                *("CONTEXT_MODE_DIR", "CONTEXT_MODE_DATA_DIR", "CONTEXT_MODE_PROJECT_DIR"),
            ],
        },
        hooks_file="hooks.json",
        dialect="codex",
        events=_always("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop"),
        condenses=("MCP",),
        other_hooks=("hooks.json", "./.codex/hooks.json"),
        switches=(
            Switch(_CODEX_SETTINGS, "features.hooks", _is_off),
            Switch(_CODEX_SETTINGS, "features.codex_hooks", _is_off),
        ),
        trust_file="config.toml",
    ),
    Host(
        "kimi",
        "Kimi Code",
        "~/.kimi-code",
        variable="KIMI_CODE_HOME",
        program="kimi",
        tested=True,
        syntax="JSON",
        server_fields={"toolTimeoutMs": _LONGEST_CALL_MS},
        hooks_file="config.toml",
        layout="kimi",
        dialect="standard.PLAIN",
        events=_SHIM_EVENTS | _always("PostToolUseFailure", "PostCompact"),
        listens=("prompt",),
    ),
    Host(
        "vscode-copilot",
        "Copilot in VS Code",
        "~/.vscode",
        in_project={"server_file": "./.vscode/mcp.json"},
        server_file="{apps}/Code/User/mcp.json",
        server_key="servers",
        # Its ${workspaceFolder} would keep the server from starting in some kinds of window.
        starts_in_project=False,
        hooks_file="./.github/hooks/ctxsieve.json",
        layout="flat",
        dialect="copilot.VSCODE",
        events=_always("SessionStart", "UserPromptSubmit", "PostToolUse", "PreCompact"),
        listens=("start", "tool"),
        elsewhere=("./.vscode/mcp.json", "./.github/hooks/context-mode.json"),
    ),
    Host(
        "jetbrains-copilot",
        "Copilot in JetBrains IDEs",
        "{config}/github-copilot/intellij",
        server_key="servers",
        starts_in_project=False,
        hooks_file="./.github/hooks/ctxsieve-jetbrains.json",
        layout="by-shell",
        dialect="copilot.JETBRAINS",
        events=_always("userPromptSubmitted", "postToolUse"),
        listens=(),
        instructions="global-copilot-instructions.md",
        elsewhere=("./.github/hooks/context-mode.json",),
    ),
    Host(
        "copilot-cli",
        "Copilot CLI",
        "~/.copilot",
        variable="COPILOT_HOME",
        program="copilot",
        tested=True,
        in_project={
            "folder": "./.github",
            "server_file": "mcp.json",
            "hooks_file": "copilot/settings.local.json",  # which no editor reads
        },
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
        shell_tool="bash",
        other_hooks=("hooks/*.json", "./.github/hooks/*.json", *_COPILOT_SETTINGS),
        switches=(Switch(_COPILOT_SETTINGS, "disableAllHooks", _is_on),),
        elsewhere=("hooks/context-mode.json",),
    ),
    Host(
        "cursor",
        "Cursor",
        "~/.cursor",
        program="cursor",
        in_project={"folder": "./.cursor"},
        starts_in_project=False,
        workspace="CURSOR_CWD",
        hooks_file="hooks.json",
        layout="flat",
        dialect="cursor",
        events=_always("sessionStart", "beforeSubmitPrompt", "postToolUse", "postToolUseFailure")
        | _always("preCompact", "afterAgentResponse"),
        listens=("start", "tool"),
        condenses=("MCP",),
        shell_tool="Shell",
        instructions="./.cursor/rules/ctxsieve.mdc",
        other_hooks=("hooks.json", "./.cursor/hooks.json"),
        elsewhere=("./.cursor/mcp.json", "./.cursor/hooks.json"),
    ),
    Host(
        "kiro",
        "Kiro",
        "~/.kiro",
        program="kiro-cli",
        in_project={"folder": "./.kiro"},
        server_file="settings/mcp.json",
        starts_in_project=False,
        hooks_file="./.kiro/hooks/ctxsieve.json",
        layout="kiro",
        dialect="standard.PLAIN",
        events=_always("UserPromptSubmit", "PostToolUse"),
        listens=(),
        instructions="steering/ctxsieve.md",
        elsewhere=("./.kiro/settings/mcp.json", "./.kiro/hooks/context-mode.json"),
    ),
    _ANTIGRAVITY,
    _ANTIGRAVITY._replace(
        id="antigravity-cli",
        name="Antigravity CLI",
        folder="~/.gemini/antigravity-cli",
        program="agy",
        in_project={**_ANTIGRAVITY.in_project, "hooks_file": "hooks.json"},
        former_server_file="",
        twin="antigravity",
        can_cancel=False,
        hooks_file="~/.gemini/config/hooks.json",
        layout="named",
        dialect="standard.ANTIGRAVITY",
        events={
            "PostToolUse": "run_command|view_file|write_to_file|(multi_)?replace_file_content"
            "|read_url_content"
        },
        listens=(),
    ),
    Host(
        "zed",
        "Zed",
        "{config}/zed",
        program="zed",
        # Zed reads one file of rules in a project, so ours would hide the user's.
        in_project={"folder": "./.zed", "instructions": ""},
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
        in_project={"folder": "./.kilo"},
        server_file="kilo.json",
        hooks_file="plugin/ctxsieve.js",
        elsewhere=("./kilo.json",),
    ),
    Host(
        "openclaw",
        "OpenClaw",
        "~/.openclaw",
        variable="OPENCLAW_STATE_DIR",
        program="openclaw",
        tested=True,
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
        dialect="shim",
        events=_SHIM_EVENTS | _always("PreToolUse"),
        listens=("start",),
        condenses=("shell",),
        switches=(
            Switch(_OPENCLAW_SETTINGS, "plugins.enabled", _is_off),
            Switch(_OPENCLAW_SETTINGS, "plugins.allow", _omits_us),
            Switch(_OPENCLAW_SETTINGS, "plugins.deny", _lists_us),
            Switch(
                _OPENCLAW_SETTINGS, "plugins.entries.ctxsieve.hooks.allowPromptInjection", _is_off
            ),
        ),
    ),
    _PI,
    _PI._replace(
        id="omp",
        name="Oh My Pi",
        folder="~/.omp/agent",
        program="omp",
        in_project={"folder": "./.omp"},
        server_fields={"timeout": _LONGEST_CALL_MS},
        switches=(Switch(("mcp.json",), "disabledServers", _lists_us),),
        elsewhere=("./.omp/mcp.json",),
    ),
)
HOSTS = {host.id: host for host in _RECORDS}


def host_named(platform: str) -> Host:
    """The host that started a server. One that `install` has not set up gets the defaults."""
    return HOSTS.get(platform) or Host(platform, "the host", folder="")
