"""Hosts that cannot run here, given the payloads that their documentation shows."""

import json
import shutil
import subprocess

import pytest

from ctxsieve import memory

PROMPT = "Nie die Migrationen ändern."


def remembered(project):
    return [(event.category, event.text) for event in memory.events(project)]


def test_cursor(hook, project, project_dir, log, environ):
    environ["CURSOR_CWD"] = "/"

    def send(event, **fields):
        common = {"conversation_id": "c1", "workspace_roots": [str(project_dir)], "cwd": ""}
        return hook(event, "cursor", **common, **fields)

    assert "ctx_execute" in send("sessionStart")["additional_context"]
    assert send("beforeSubmitPrompt", prompt=PROMPT) == {"continue": True}
    result = json.dumps({"content": [{"type": "text", "text": log}]})
    reply = send("postToolUse", tool_name="MCP:rows", tool_input="{}", tool_output=result)
    assert "libquartz" in reply["updated_mcp_tool_output"]["content"][0]["text"]
    shell = {"tool_name": "Shell", "tool_input": {"command": "npm test"}}
    flood = json.dumps({"exitCode": 0, "stdout": log})
    assert set(send("postToolUse", tool_output=flood, **shell)) == {"additional_context"}
    assert send("postToolUse", tool_output=flood, **shell) == {}
    send("preCompact", trigger="auto")
    restored = send("postToolUseFailure", error_message="timed out", **shell)["additional_context"]
    assert PROMPT in restored and "timed out" in restored
    assert ("user-prompt", PROMPT) in remembered(project)


@pytest.mark.parametrize("host", ["vscode-copilot", "jetbrains-copilot"])
def test_copilot_in_editors(hook, host):
    assert hook("SessionStart", host, source="new")["hookSpecificOutput"]["additionalContext"]
    hook("UserPromptSubmit", host, prompt=PROMPT)
    hook("PreCompact", host, trigger="auto")
    edit = {"tool_name": "editFiles", "tool_input": {"files": ["src/main.ts"]}}
    reply = hook("PostToolUse", host, tool_response="File edited", **edit)["hookSpecificOutput"]
    assert reply["hookEventName"] == "PostToolUse"
    assert PROMPT in reply["additionalContext"] and "src/main.ts" in reply["additionalContext"]
    assert hook("PostToolUse", host, tool_response="File edited", **edit) == {}


def test_kimi_hears_from_us_only_with_a_prompt(hook):
    assert hook("SessionStart", "kimi", source="startup") == ""
    assert "ctx_execute" in hook("UserPromptSubmit", "kimi", prompt=[{"text": PROMPT}])
    shell = {"tool_name": "Bash", "tool_input": {"command": "make"}}
    assert hook("PostToolUseFailure", "kimi", error="no rule", **shell) == ""
    hook("PostCompact", "kimi", trigger="auto")
    restored = hook("UserPromptSubmit", "kimi", prompt="weiter")
    assert PROMPT in restored and "no rule" in restored


def test_kiro_and_antigravity_record(hook, project, project_dir):
    write = {"tool_name": "fs_write", "tool_input": {"command": "create", "path": "a.py"}}
    assert hook("postToolUse", "kiro", tool_response={"success": True}, **write) == ""
    call = {"name": "run_command", "args": {"CommandLine": "npm test"}}
    fields = {"conversationId": "c2", "workspacePaths": [str(project_dir)], "cwd": None}
    assert hook("PostToolUse", "antigravity-cli", toolCall=call, error="status 1", **fields) == {}
    assert remembered(project) == [
        ("file", "changed a.py"),
        ("error", "`npm test` failed: status 1"),
    ]


@pytest.mark.skipif(not shutil.which("node"), reason="the shim is JavaScript")
def test_openclaw_shim(cli, settings, environ, project_dir):
    assert cli("install", "openclaw").returncode == 0
    script = f"""
        import plugin from "{settings.home}/.openclaw/extensions/ctxsieve/index.mjs";
        const on = {{}}, session = {{ sessionId: "s1" }};
        plugin.register({{ on: (name, handler) => (on[name] = handler) }});
        const ask = (prompt) => on.before_prompt_build({{ prompt }}, session);
        await on.session_start({{}}, session);
        console.log((await ask("{PROMPT}")).prependContext);
        await on.after_tool_call({{ toolName: "write", params: {{ path: "a.py" }} }}, session);
        await on.after_compaction({{}}, session);
        console.log((await ask("go")).prependContext);
    """
    command = ["node", "--input-type=module", "--eval", script]
    printed = subprocess.check_output(command, cwd=project_dir, env=environ, text=True)
    guidance, restored = printed.split("\n", 1)
    assert "ctx_execute" in guidance and PROMPT in restored and "a.py" in restored
