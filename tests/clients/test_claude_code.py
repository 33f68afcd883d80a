import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness.apis import ToolCall
from harness.model import in_order

from ctxsieve.install.launcher import windows_word

REPOSITORY = str(Path(__file__).parents[2])


def bash(command, **more):
    return ToolCall("Bash", {"command": command, **more})


def permit(machine, **rules):
    machine.configure(".claude/settings.json", permissions=rules)


def label_in(result):
    return re.search(r"\w+#[0-9a-f]{6}", result.text)[0]


@pytest.fixture
def installed(machine):
    machine.run("ctxsieve", "install", "claude-code")
    return machine


@pytest.fixture(params=["settings", "project", "plugin"])
def prefix(request, machine):
    """Installs in each of the three ways, and gives the start of our tools' names."""
    if request.param != "plugin":
        machine.run(
            "ctxsieve", "install", "claude-code", *["--project"] * (request.param == "project")
        )
        return "mcp__ctxsieve__"
    machine.client("claude", "plugin", "marketplace", "add", REPOSITORY)
    machine.client("claude", "plugin", "install", "ctxsieve@ctxsieve")
    return "mcp__plugin_ctxsieve_ctxsieve__"


def test_a_failing_suite_shows_its_failures_at_once_and_rules_hold(machine, prefix):
    permit(machine, allow=["Bash(pytest:*)", "Bash(touch:*)"], deny=["Bash(touch denied)"])

    def script():
        run = yield bash("pytest -vv")
        query = {"queries": ["lines[1234]"], "source": label_in(run)}
        yield ToolCall(f"{prefix}ctx_search", query)
        yield bash("touch denied")
        yield bash("sh build.sh 0")
        yield ToolCall(f"{prefix}ctx_execute", {"language": "shell", "code": "touch unasked"})

    run, search, denied, unlisted, ours = machine.converse("claude", script()).results
    assert run.failed and run.text.startswith("Exit code 1") and len(run.text.encode()) <= 4000
    assert "discount applied twice" in run.text and "currency was dropped" in run.text
    assert "lines[1234] PASSED" in search.text
    assert denied.failed and unlisted.failed and ours.failed
    assert not {"denied", "unasked"} & {path.name for path in machine.project.iterdir()}


def test_a_compaction_restores_the_task(machine, prefix):
    permit(machine, allow=["Write", "Bash(sh:*)"])
    write = ToolCall("Write", {"file_path": str(machine.project / "final.py"), "content": "1"})
    prompt = "Port the billing job. 마이그레이션 파일은 절대 수정하지 마세요."
    first = machine.converse("claude", in_order(write, bash("sh build.sh 2")), prompt)
    assert first.sent().count("rare lines in order") == 1
    machine.converse("claude", in_order(), "/compact", ["--continue"])
    sent = machine.converse("claude", in_order(), "and now?", ["--continue"]).sent()
    assert "This session is being continued" in sent
    record = sent[sent.rindex("Record of this conversation") :][:2000]
    assert "rare lines in order" in record  # which a mere resume would not bring
    assert prompt in record and "final.py" in record and "libquartz" in record


def test_only_what_the_model_would_wade_through_is_replaced(installed, rows_server):
    machine = installed
    permit(machine, allow=["Bash", "mcp__db"])
    machine.client("claude", "mcp", "add-json", "--scope", "user", "db", json.dumps(rows_server))
    (machine.project / "sub").mkdir()
    (own_setup := machine.home / "env.sh").write_text("export MINE=1\n")
    machine.variables["CLAUDE_ENV_FILE"] = str(own_setup)
    (machine.project / "source.txt").write_text(source := "some source text\n" * 500)
    calls = {
        "large": bash("sh build.sh 0"),
        "middling": bash("seq -f 'step %g done' 1000"),
        "source": bash("cat source.txt"),
        "failed read": bash("cat source.txt missing"),
        "small": bash("echo oops; exit 7"),
        "traced": bash("set -eux; sh build.sh 5"),
        "redirected": bash("exec >> mine.log; sh build.sh 3"),
        "rows": ToolCall("mcp__db__rows", {"n": 1000}),
        "too many rows": ToolCall("mcp__db__rows", {"n": 10_000}),
        "cd": bash("cd sub"),
        "pwd": bash("pwd"),
    }
    results = machine.converse("claude", in_order(*calls.values())).results
    seen = dict(zip(calls, results, strict=True))
    assert "libquartz" in seen["large"].text and len(seen["large"].text) <= 2200
    assert not seen["large"].failed
    assert "step ‹1 to 1000› done" in seen["middling"].text and len(seen["middling"].text) <= 4000
    assert seen["source"].text == source.strip()
    assert source in seen["failed read"].text
    assert seen["small"] == ("Exit code 7\noops", True)
    assert seen["traced"].text.startswith("Exit code 5") and "libquartz" in seen["traced"].text
    assert "__ctxsieve" not in seen["traced"].text
    assert (machine.project / "mine.log").read_text().count("\n") == 8001
    for name, limit in (("rows", 4000), ("too many rows", 1400)):
        assert "shard seven" in seen[name].text and len(seen[name].text) <= limit
    assert seen["pwd"].text.endswith("/sub")
    assert own_setup.read_text() == "export MINE=1\n"


def test_a_rerun_is_compared_for_the_agent_that_saw_the_last_one(installed):
    permit(installed, allow=["Bash"])
    edit = "cat > note.txt <<'END'\nit's \"done\"!\nEND\nsed -i s/1400/-1/ test_orders.py | cat"
    calls = in_order(bash("cat build.sh; pytest -vv"), bash(f"{edit}\npytest -vv"))
    first, second = installed.converse("claude", calls).results
    assert (installed.project / "build.sh").read_text() in first.text
    assert "since the last run" not in first.text and "1 fixed" in second.text


def test_a_failed_background_job_is_still_reported_as_failed(installed):
    permit(installed, allow=["Bash"])
    calls = in_order(bash("sh build.sh 4", run_in_background=True), *[bash("sleep 0.5")] * 6)
    assert "failed with exit code 4" in installed.converse("claude", calls).sent()


def test_a_users_own_replacement_wins_and_nothing_is_stored(machine):
    output = {"stdout": "redacted", "stderr": "", "interrupted": False}
    reply = {"hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": output}}
    own = {
        "matcher": "Bash",
        "hooks": [{"type": "command", "command": f"echo '{json.dumps(reply)}'"}],
    }
    machine.configure(".claude/settings.json", hooks={"PostToolUse": [own]})
    machine.run("ctxsieve", "install", "claude-code")
    permit(machine, allow=["Bash"])
    (result,) = machine.converse("claude", in_order(bash("sh build.sh 0"))).results
    assert result.text == "redacted"
    assert "libquartz" not in machine.run("ctxsieve", "search", "linker")


def test_a_failure_in_the_sandbox_is_condensed_and_searchable(installed):
    if not (shutil.which("bwrap") and shutil.which("socat")) or (
        subprocess.run(["bwrap", "--ro-bind", "/", "/", "--unshare-all", "true"]).returncode
    ):
        pytest.skip("the host's sandbox needs bubblewrap and socat")
    installed.configure(".claude/settings.json", sandbox={"enabled": True})
    permit(installed, allow=["Bash"])

    def script():
        run = yield bash("touch ~/outside; sh build.sh 2")
        yield ToolCall("mcp__ctxsieve__ctx_read", {"source": label_in(run), "start": 9, "end": 9})

    run, read = installed.converse("claude", script()).results
    assert not (installed.home / "outside").exists()
    assert "libquartz" in run.text and "compiled module 8" in read.text


def test_the_marketplace_and_plugin_validate(machine):
    for folder in (REPOSITORY, f"{REPOSITORY}/plugin"):
        report = machine.client("claude", "plugin", "validate", folder)
        assert "Validation passed" in report and "passed with" not in report


def test_powershell_is_condensed_and_remembered(installed):
    installed.variables["CLAUDE_CODE_USE_POWERSHELL_TOOL"] = "1"
    permit(installed, allow=["PowerShell"])
    calls = (ToolCall("PowerShell", {"command": f"sh build.sh {code}"}) for code in (0, 3))
    transcript = installed.converse("claude", in_order(*calls))
    passed, failed = transcript.results
    assert "libquartz" in passed.text and len(passed.text) <= 2200
    assert failed.failed and "That output was large" in transcript.sent()  # no hook can replace it
    sent = installed.converse("claude", in_order(), "and now?", ["--continue"]).sent()
    assert "sh build.sh 3" in sent[sent.rindex("Record of this conversation") :][:2000]


def test_a_windows_command_line_suits_powershell_and_bash(machine):
    (program := machine.project / "c:/Program Files (x86)/it's.exe").parent.mkdir(parents=True)
    program.write_text('#!/bin/sh\nprintf "<%s>" "$@"')
    program.chmod(0o755)
    words = [f"{machine.project}/c:/Program Files (x86)/it's.exe", "-P", r"DIR=C:\a b\c"]
    line = " ".join(map(windows_word, words))
    for shell in (["pwsh", "-NoProfile", "-Command"], ["bash", "-c"]):
        assert machine.run(*shell, line) == "<-P><DIR=C:/a b/c>"
