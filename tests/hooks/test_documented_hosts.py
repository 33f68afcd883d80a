"""Hosts that cannot run here, given the payloads that their documentation shows."""

import json

import pytest

from ctxsieve.hosts.wire import folder_of
from ctxsieve.memory.searchable import events

PROMPT = "Nie die Migrationen ändern."


def remembered(project):
    return [(event.category, event.text) for event in events(project)]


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


def test_copilot_in_vs_code(hook):
    host = "vscode-copilot"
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
    hook("SessionStart", "kimi", source="resume")
    restored = hook("UserPromptSubmit", "kimi", prompt="weiter")
    assert "ctx_execute" in restored and PROMPT in restored and "no rule" in restored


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


def test_cursor_on_windows_names_its_folder_like_a_url():
    assert folder_of({"workspace_roots": ["/c:/Users/me/app"]}) == "c:/Users/me/app"


def test_an_inherited_project_is_not_another_hosts(hook, project, environ, tmp_path):
    environ["CLAUDE_PROJECT_DIR"] = environ["VSCODE_CWD"] = str(tmp_path)
    hook("UserPromptSubmit", "vscode-copilot", prompt=PROMPT)
    assert remembered(project) == [("user-prompt", PROMPT)]


@pytest.mark.parametrize("host", ["claude-code", "copilot-cli", "jetbrains-copilot"])
def test_vs_code_runs_the_hooks_of_others_to_no_effect(hook, host, log, settings):
    stamp = {"timestamp": "2026-02-09T10:30:00.000Z"}
    assert hook("SessionStart", host, source="new", **stamp) == ""
    assert hook("PostToolUse", host, tool_name="mcp_db_rows", tool_response=log, **stamp) == ""
    assert not settings.dir.exists()


def test_jetbrains_records(cli, project):
    def send(event, **fields):
        payload = {"sessionId": "j1", "timestamp": 1, **fields}
        assert cli("hook", "jetbrains-copilot", event, input=json.dumps(payload)).stdout == "{}"

    send("userPromptSubmitted", prompt=PROMPT)
    call = {"toolName": "run_in_terminal", "toolArgs": '{"command": "make"}'}
    send("postToolUse", toolResult={"resultType": "success", "textResultForLlm": "ok"}, **call)
    assert remembered(project) == [("user-prompt", PROMPT), ("command", "make")]
