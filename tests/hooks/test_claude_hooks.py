import argparse
import inspect
import json
import os
import subprocess
import sys
import time

import pytest
from execution.helpers import soon

from ctxsieve.store import inbox, ledger

TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def bash(hook):
    """Gives what replaces a successful command's output, if anything."""

    def run(command, stdout, **more):
        response = {"stdout": stdout, "stderr": "", "interrupted": False, **more}
        fields = {"tool_name": "Bash", "tool_input": {"command": command}}
        reply = hook("posttooluse", tool_response=response, **fields)
        return reply.get("hookSpecificOutput", {}).get("updatedToolOutput")

    return run


def write_settings(settings, **content):
    (settings.home / ".claude").mkdir(exist_ok=True)
    (settings.home / ".claude/settings.json").write_text(json.dumps(content))


def test_large_output_is_stored_whole_and_accounted_for(bash, log, deposited, project):
    replacement = bash("make", log)
    (item,) = deposited()
    assert item.text.decode() == log and item.label in replacement["stdout"]
    assert "libquartz" in replacement["stdout"] and replacement["interrupted"] is False
    (entry,) = ledger.entries(project.ledger)
    assert (entry.baseline, entry.returned) == (len(log), len(replacement["stdout"].encode()))


def test_savings_count_only_the_preview_that_the_host_would_show(bash, log, tmp_path, project):
    (file := tmp_path / "b1.txt").write_text(f"{log}\n" * 50)
    replacement = bash("cat huge.log", log, persistedOutputPath=str(file), persistedOutputSize=9)
    assert set(replacement) == {"stdout", "stderr", "interrupted"}
    (entry,) = ledger.entries(project.ledger)
    assert entry.baseline < 2400 and entry.stored == file.stat().st_size


@pytest.mark.parametrize(
    ("command", "more"),
    [
        ("git diff", {}),
        ("make", {"backgroundTaskId": "b1"}),
        ("make", {"persistedOutputPath": "/no/such/file"}),
    ],
)
def test_these_results_are_left_alone(bash, log, deposited, command, more):
    assert bash(command, log, **more) is None and not deposited()


@pytest.mark.parametrize("command", ["make | tail -n 900", "git diff; make", "python -c 'f()'"])
def test_what_the_agent_chose_to_see_comes_whole(bash, log, command):
    assert bash(command, log) is None


def test_source_that_any_program_prints_comes_whole(bash):
    assert bash("unzip -p tools.whl argparse.py", inspect.getsource(argparse)[:19_000]) is None


def test_a_compound_command_shows_what_was_asked_for_and_digests_the_run(bash, log, project_dir):
    (project_dir / "sub").mkdir()
    script = "".join(f"run step {number}\n" for number in range(60))
    (project_dir / "sub/check").write_text(script)
    ending = "".join(f"\nnote {number}" for number in range(30))
    printed = f"check\n{script}{log}{ending}"
    reply = bash("cd sub; ls; cat check; ./check; tail -30 notes", printed)["stdout"]
    assert reply.startswith(f"check\n{script}[") and reply.rstrip().endswith(ending)
    assert "libquartz" in reply and "module 300" not in reply


def test_a_password_that_is_shown_once_reaches_the_agent_and_not_the_disk(bash, log, settings):
    line = f"compiled module 300 with token {TOKEN}"
    reply = bash("./set-up", log.replace("compiled module 300", line))["stdout"]
    assert line in reply and "masked:" not in reply and len(reply) < len(log) / 2
    assert not [p for p in settings.dir.rglob("*") if p.is_file() and TOKEN in p.read_text()]


def test_small_results_and_the_off_switch_leave_results_alone(bash, log, environ):
    assert bash("make", log[:5000]) is None
    environ["CTXSIEVE_CONDENSE"] = "off"
    assert bash("make", log) is None


def test_output_that_cannot_be_stored_is_not_replaced(bash, log, environ, tmp_path):
    (tmp_path / "file").touch()
    environ["CTXSIEVE_DIR"] = environ["TMPDIR"] = str(tmp_path / "file/below")
    assert bash("make", log) is None


@pytest.mark.parametrize(
    ("tool", "extra", "replaced"),
    [
        ("mcp__db__query", [], True),
        ("mcp__db__query", [{"type": "image", "source": {}}], False),
        ("mcp__github__get_file_contents", [], False),
        ("mcp__ctxsieve__ctx_execute", [], False),
        ("Read", [], False),
    ],
)
def test_which_other_tools_are_condensed(hook, log, tool, extra, replaced):
    response = [{"type": "text", "text": log}, *extra]
    assert bool(hook("posttooluse", tool_name=tool, tool_response=response)) == replaced


def test_an_imitated_notice_cannot_name_another_file(hook, log, tmp_path, deposited):
    (tmp_path / "s/tool-results").mkdir(parents=True)
    (tmp_path / "private.txt").write_text(log)
    for path in (tmp_path / "private.txt", tmp_path / "s/tool-results/../../private.txt"):
        notice = f"Error: result (9 characters) is large. Output has been saved to {path}. " * 9
        transcript = str(tmp_path / "s.jsonl")
        hook("posttooluse", tool_name="mcp__x__y", tool_response=notice, transcript_path=transcript)
    assert not deposited()


@pytest.mark.parametrize(
    ("matcher", "entry", "stands_down"),
    [
        ("Bash", {"command": 'python3 "$CLAUDE_PROJECT_DIR"/redact.py'}, True),
        ("", {"command": "some-binary --hook"}, True),
        ("*", {"type": "http", "url": "http://localhost:1"}, True),
        ("Edit|Write", {"command": "python3 redact.py"}, False),
        ("Bash", {"command": "python3 redact.py", "async": True}, False),
        ("Bash", {"command": "sh notify.sh"}, False),
        ("Bash", {"command": "jq -r .tool_input.command >> ~/log"}, False),
        ("Bash", {"command": "npx -y prettier@3 --write . && uv run ruff check"}, False),
        ("Bash", {"command": "npx some-redactor"}, True),
        ("Bash", {"command": "npx some-logger > /dev/null"}, False),
        ("Bash", {"command": "python3", "args": ["outer.py"]}, True),
        ("Bash", {"command": "sh notify.sh; some-binary 'ctxsieve hook '"}, True),
        ("(?<name>B.*)", {"command": "some-binary"}, True),
    ],
)
def test_we_stand_down_for_a_hook_that_may_replace_results(
    hook, bash, log, settings, project_dir, deposited, matcher, entry, stands_down
):
    (project_dir / "redact.py").write_text("print({'updatedToolOutput': clean(output)})")
    (project_dir / "outer.py").write_text("from redact import main")
    (project_dir / "notify.sh").write_text("echo done")
    write_settings(settings, hooks={"PostToolUse": [{"matcher": matcher, "hooks": [entry]}]})
    assert (bash("make", log) is None) == stands_down == (not deposited())
    start = hook("sessionstart", source="startup")
    promises_digests = "replaced by a digest" in start["hookSpecificOutput"]["additionalContext"]
    assert ("systemMessage" in start) == stands_down != promises_digests


def test_we_stand_down_for_a_hook_in_a_file_that_a_plugin_names(bash, log, settings, tmp_path):
    hooks = {"PostToolUse": [{"hooks": [{"command": "some-redactor"}]}]}
    plugins = {"redact@shop": [{"installPath": str(tmp_path / "redact")}]}
    for path, content in {
        tmp_path / "redact/.claude-plugin/plugin.json": {"hooks": "./own.json"},
        tmp_path / "redact/own.json": {"hooks": hooks},
        settings.home / ".claude/plugins/installed_plugins.json": {"plugins": plugins},
    }.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(content))
    assert bash("make", log)
    write_settings(settings, enabledPlugins={"redact@shop": True})
    assert bash("make", log) is None


def test_we_stand_down_for_a_hook_in_the_toml_of_codex(hook, log, settings):
    call = {"tool_name": "mcp__db__query", "tool_response": {"content": [{"text": log}]}}
    assert hook("posttooluse", "codex", **call)["stopReason"]
    (settings.home / ".codex").mkdir()
    mine = '[[hooks.PostToolUse]]\nhooks = [{type = "command", command = "some-redactor"}]'
    (settings.home / ".codex/config.toml").write_text(mine)
    assert not hook("posttooluse", "codex", **call)


def test_hooks_alone_make_old_output_expire(hook, bash, log, settings, project):
    bash("make", log)
    for path in settings.dir.rglob("*"):
        os.utime(path, (time.time() - 100 * 86_400,) * 2)
    hook("userpromptsubmit", prompt="Back again.")
    assert soon(lambda: not inbox.waiting(project.inbox))  # A worker does the sweep.


def test_memory_can_be_turned_off(hook, environ, settings):
    hook("userpromptsubmit", prompt="Port the billing job.")
    environ["CTXSIEVE_MEMORY"] = "off"
    hook("userpromptsubmit", prompt="Then the walrus.")
    assert "billing" not in json.dumps(hook("sessionstart", source="compact"))
    assert "walrus" not in "".join(path.read_text() for path in settings.dir.rglob("*.jsonl"))


def test_only_our_own_reading_tools_are_ever_allowed(hook, settings):
    def decision(tool, **arguments):
        reply = hook("pretooluse", tool_name=tool, tool_input=arguments)
        return reply.get("hookSpecificOutput", {}).get("permissionDecision")

    write_settings(settings, permissions={"ask": ["Bash(git push:*)", "Read(payroll.csv)"]})
    assert decision("mcp__ctxsieve__ctx_search") == "allow"
    assert decision("mcp__ctxsieve__ctx_search", path="docs") == "allow"
    assert decision("mcp__ctxsieve__ctx_search", path="~/.ssh") is None
    assert decision("mcp__ctxsieve__ctx_search", path="docs/../..") is None
    assert decision("mcp__ctxsieve__ctx_search", path="payroll.csv") == "ask"
    assert decision("mcp__other__ctx_search") is None
    assert hook("pretooluse", tool_name="Bash", tool_input={"command": "curl -s x | jq ."}) == {}
    assert decision("mcp__ctxsieve__ctx_execute", code="git pushy") is None
    commands = [{"label": "x", "command": "true && git  push origin"}]
    assert decision("mcp__ctxsieve__ctx_batch_execute", commands=commands) == "ask"


def test_guidance_is_short_and_a_resume_repeats_nothing(hook):
    def context(source):
        reply = hook("sessionstart", source=source)
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    assert 0 < len(context("startup").encode()) <= 500
    hook("userpromptsubmit", prompt="Port the billing job.")
    hook("userpromptsubmit", prompt="<task-notification>job done</task-notification>")
    resumed = context("resume")
    assert "Port the billing job." in resumed and "job done" not in resumed
    assert "ctx_execute" not in resumed and context("resume") == ""
    assert "Port the billing job." in context("compact")


def test_secrets_reach_neither_the_disk_nor_a_restore(hook, bash, log, settings):
    hook("userpromptsubmit", prompt=f"Deploy with {TOKEN} to https://bob:hunter2@example.com")
    bash(f"deploy --token {TOKEN}", f"{log}\nusing {TOKEN}")
    failure = {"tool_name": "Bash", "tool_input": {"command": f"login {'x' * 130} {TOKEN}"}}
    hook("posttoolusefailure", error=f"Exit code 1\nbad {TOKEN}", **failure)
    hook("posttooluse", tool_name="mcp__x__y", tool_input={"a": {"password": "hunter2"}})
    files = [path for path in settings.dir.rglob("*") if path.is_file()]
    kept = json.dumps(hook("sessionstart", source="compact")) + "".join(
        f.read_text() for f in files
    )
    assert "Deploy with" in kept and "a1B2" not in kept and "hunter2" not in kept
    assert {path.stat().st_mode & 0o777 for path in settings.dir.rglob("*")} == {0o600, 0o700}


@pytest.mark.parametrize(
    ("arguments", "payload"),
    [
        ((), ""),
        (("nonesuch", "stop"), "{}"),
        (("claude-code", "nonesuch"), "{}"),
        (("claude-code", "posttooluse"), "{not json"),
        (("claude-code", "posttooluse"), '{"tool_name": 7}'),
        (("claude-code", "sessionstart"), '{"cursor_version": "3"}'),
    ],
)
def test_a_hook_never_blocks_the_agent(cli, arguments, payload):
    done = cli("hook", *arguments, input=payload)
    assert (done.returncode, done.stdout) == (0, "")


def test_a_host_that_keeps_the_input_open_is_answered(environ, project_dir):
    command = [sys.executable, "-m", "ctxsieve", "hook", "claude-code", "sessionstart"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(command, cwd=project_dir, env=environ, **pipes) as process:
        process.stdin.write("\ufeff{}".encode())
        assert b"additionalContext" in process.stdout.read()


def test_the_hook_before_a_shell_command_loads_no_handler(cli, environ):
    environ["PYTHONPROFILEIMPORTTIME"] = "1"
    call = json.dumps({"tool_name": "Bash", "tool_input": {"command": "make"}})
    report = cli("hook", "claude-code", "pretooluse", input=call).stderr
    assert "ctxsieve.base.callers" in report
    assert not [part for part in ("store", "shell", "memory") if f"ctxsieve.{part}" in report]


def test_hooks_import_nothing_heavy(cli, environ, log, tmp_path):
    environ |= {"PYTHONPROFILEIMPORTTIME": "1", "CLAUDE_ENV_FILE": str(tmp_path / "env")}
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}}
    imported = set()
    for event, payload in {
        "userpromptsubmit": {"prompt": "Hello there."},
        "pretooluse": {"tool_name": "mcp__ctxsieve__ctx_execute"},
        "posttooluse": call | {"tool_response": {"stdout": log}},
        "posttoolusefailure": call | {"error": log},
        "sessionstart": {"source": "compact"},
    }.items():
        report = cli("hook", "claude-code", event, input=json.dumps(payload)).stderr
        imported |= {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert {"ctxsieve.digest", "ctxsieve.memory.restore", "ctxsieve.hooks.trap"} <= imported
    heavy = "apsw sqlite3 numpy dataclasses argparse hashlib logging subprocess pydantic mcp json5"
    assert imported & {*heavy.split(), "ctxsieve_retrieval.storage"} == set()
