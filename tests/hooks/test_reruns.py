"""The edit-and-rerun loop, and the switches that leave output alone, through every interface."""

import os
import re
import shlex
import subprocess
import sys

import pytest
from harness import loops

COMMAND = f"{shlex.quote(sys.executable)} -B -m pytest -v -p no:cacheprovider"
SESSION = "0b5ad3d2-7c1e-4f0a-9d55-3f6f1f0c2a11"


@pytest.fixture(params=["tool", "hook", "trap"])
def run(request, hook, environ, project_dir, tmp_path):
    """Runs a command through one interface, and gives what the agent reads."""
    environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"

    def printed(script):
        (file := tmp_path / SESSION / "tasks/b1.output").parent.mkdir(parents=True, exist_ok=True)
        with file.open("wb") as output:
            subprocess.run(["bash", "-c", script], cwd=project_dir, env=environ, stdout=output)
        return file.read_text()

    def through_hook(command, ends_in="", **reader):
        response = {"stdout": printed(command), "stderr": ""}
        fields = {"tool_name": "Bash", "tool_input": {"command": command}, **reader}
        hook("pretooluse", **fields)
        reply = hook(
            "posttooluse", tool_response=response, cwd=str(project_dir / ends_in), **fields
        )
        return reply.get("hookSpecificOutput", {}).get("updatedToolOutput", response)["stdout"]

    def through_tool(command, **reader):
        name, call_id = "ctx_execute", os.urandom(4).hex()
        hook("pretooluse", tool_name=f"mcp__ctxsieve__{name}", tool_use_id=call_id, **reader)
        call = {"name": name, "arguments": {"language": "shell", "code": command}}
        meta = {"claudecode/toolUseId": call_id}
        return server.request("tools/call", **call, _meta=meta)["content"][0]["text"]

    def through_trap(command, ends_in="", **reader):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, **reader}
        hook("pretooluse", **call)
        reply = printed(f"{setup.read_text()}\ntrue && eval {shlex.quote(command)}")
        hook("posttoolusefailure", error=reply, **call)
        return reply

    if request.param == "tool":
        server = request.getfixturevalue("server")
    if request.param == "trap":
        environ["CLAUDE_ENV_FILE"] = str(setup := tmp_path / "env.sh")
        hook("sessionstart", source="startup")
    return {"tool": through_tool, "hook": through_hook, "trap": through_trap}[request.param]


def save(files, project_dir):
    for name, content in files.items():
        (project_dir / name).write_bytes(content)


def test_a_rerun_says_what_changed_in_few_bytes(run, project_dir):
    replies = []
    for files, messages in loops.runs(loops.PYTEST):
        save(files, project_dir)
        replies.append(run(COMMAND))
        assert [message for message in messages if message not in replies[-1]] == []
    first, mended, unchanged, broken, _ = replies
    assert "fixed" not in first.lower()
    assert re.search(r"(?is)fixed.*test_counted_of_crate_1", mended)
    assert len(unchanged.encode()) <= 1200 and "counted" not in unchanged
    assert len(broken.encode()) <= 2000 and re.search(r"(?is)new.*has no len", broken)


def test_each_reader_is_compared_only_with_what_it_has_seen(run, hook, project_dir):
    (first, _), (mended, _), *_ = loops.runs(loops.PYTEST)
    save(first, project_dir)
    run(f"cat /dev/null; {COMMAND}")
    save(mended, project_dir)
    assert "since the last run" not in run(COMMAND, agent_id="helper")
    assert "fixed" in run(f"touch edited; {COMMAND}")
    hook("sessionstart", source="compact")
    assert "since the last run" not in run(COMMAND)
    assert "since the last run" in run(COMMAND)


@pytest.mark.parametrize("run", ["hook", "trap"], indirect=True)
def test_a_run_belongs_to_the_folder_that_its_cd_led_to(run, project_dir):
    """The host tells the folder that a command ended in, which here has a namesake inside."""
    (project_dir / "arrow/arrow").mkdir(parents=True)
    (project_dir / ".git").mkdir(exist_ok=True)
    save(next(iter(loops.runs(loops.PYTEST)))[0], project_dir / "arrow")
    run(f"cd arrow && {COMMAND}", ends_in="arrow")
    assert "since the last run" in run(f"cd {project_dir}/arrow && {COMMAND}", ends_in="arrow")


@pytest.mark.parametrize("run", ["trap"], indirect=True)
def test_two_agents_that_run_a_command_at_once_get_full_digests(run, hook, project_dir):
    save(next(iter(loops.runs(loops.PYTEST)))[0], project_dir)
    run(COMMAND)
    hook("pretooluse", tool_name="Bash", tool_input={"command": COMMAND}, agent_id="helper")
    assert "since the last run" not in run(COMMAND)


def test_a_rerun_that_comes_whole_opens_with_what_changed(run, project_dir):
    def printed(passes, *failures):
        rows = [f"t.py::test_number_{n}_of_the_suite PASSED" for n in range(passes)]
        rows.append("=== short test summary info ===")
        rows += [f"FAILED t.py::{name} - KeyError: 'zone'" for name in failures]
        return "\n".join([*rows, f"== {len(failures)} failed, {passes} passed in 1s ==\n"])

    (project_dir / "check.sh").write_text("cat out.txt; exit 1")
    for output in (printed(300, "test_old", "test_gone"), printed(40, "test_old", "test_new")):
        (project_dir / "out.txt").write_text(output)
        reply = run("sh check.sh")
    assert output.strip() in reply
    assert re.search(r"\[since the last run: .*new.*\]\n", reply)
    changes = reply.partition(output.strip())[0]
    assert "t.py::test_new" in changes and "t.py::test_gone" in changes


@pytest.mark.parametrize("run", ["tool", "hook"], indirect=True)
def test_a_passing_rerun_is_brief_however_little_it_printed(run, project_dir):
    dots = "".join(f"tests/test_{n}.py .....\n" for n in range(150))
    failed = (
        "." * 3000 + "\n=== short test summary info ===\n"
        "FAILED t.py::test_a - KeyError: 'zone'\n1 failed, 749 passed in 1s"
    )
    replies = []
    for end in (failed, "750 passed in 1s", "750 passed in 2s"):
        (project_dir / "check.sh").write_text(f"cat <<'END'\n{dots}{end}\nEND")
        replies.append(run("sh check.sh"))
    assert "[fixed: t.py::test_a" in replies[1]
    assert "750 passed in 2s" in replies[2] and len(replies[2]) < 600


def test_search_answers_from_a_rerun_that_was_too_short_to_digest(run, cli, project_dir):
    for lines, coverage in ((900, 41), (1, 92)):
        script = f"seq -f 'checked unit %g' {lines}; echo total coverage {coverage}%; exit 1"
        (project_dir / "check.sh").write_text(script)
        run("sh check.sh")
    assert re.search(r"coverage (\d+)%", cli("search", "total coverage").stdout)[1] == "92"


def test_a_silent_success_ends_a_series_of_failures(hook, cli, log):
    for output in (f"{log}\n1 failed, 3 passed", ""):
        response = {"stdout": output, "stderr": ""}
        hook(
            "posttooluse",
            tool_name="Bash",
            tool_input={"command": "TOKEN=f8Kq2Lm9Xw4Zp7 make"},
            tool_response=response,
        )
    assert "older run" in cli("search", "libquartz").stdout


def test_a_prefix_leaves_a_command_alone(run, project_dir):
    (project_dir / "build.sh").write_text("seq -f 'compiled unit %g' 900; exit 1")
    assert "unit 250\n" not in run("sh build.sh")
    assert "unit 250\n" in run("CTXSIEVE_CONDENSE=off sh build.sh")


def test_a_projects_list_leaves_commands_and_mcp_tools_alone(hook, project_dir, log):
    def is_condensed(tool, arguments, response):
        reply = hook("posttooluse", tool_name=tool, tool_input=arguments, tool_response=response)
        return "updatedToolOutput" in str(reply)

    (project_dir / ".ctxsieve.toml").write_text('leave_alone = ["make docs", "mcp__db__*"]')
    shell, blocks = {"stdout": log, "stderr": ""}, [{"type": "text", "text": log}]
    assert not is_condensed("Bash", {"command": "cd site && make docs -j4"}, shell)
    assert is_condensed("Bash", {"command": "make all"}, shell)
    assert not is_condensed("mcp__db__query", {}, blocks)
    assert is_condensed("mcp__ci__logs", {}, blocks)


def test_an_agent_without_our_tools_can_follow_up_in_its_shell(hook, environ, project_dir, log):
    fields = {"tool_input": {"command": "make"}, "tool_response": {"stdout": log, "stderr": ""}}
    environ["CTXSIEVE_DIR"] = str(project_dir.parent / "a store")
    reply = hook("posttooluse", tool_name="Bash", agent_type="tester", **fields)
    del environ["CTXSIEVE_DIR"]
    digest = reply["hookSpecificOutput"]["updatedToolOutput"]["stdout"]
    command = re.search(r"or `(.*)`", digest)[1]
    read = subprocess.run(
        f"{command} 300 301", shell=True, cwd=project_dir, env=environ, capture_output=True
    )
    assert read.stdout == b"compiled module 299\ncompiled module 300\n"

    blocks = [{"type": "text", "text": log}]
    reply = hook(
        "posttooluse", tool_name="mcp__ci__logs", agent_type="tester", tool_response=blocks
    )
    assert "updatedToolOutput" not in str(reply)


def test_a_typo_in_the_projects_file_does_not_lift_an_ask_rule(hook, project_dir):
    (project_dir / ".ctxsieve.toml").write_text("digest_byte = 3000")
    (project_dir / ".claude").mkdir()
    (project_dir / ".claude/settings.json").write_text('{"permissions": {"ask": ["Bash(git:*)"]}}')
    call = {"language": "shell", "code": "git push"}
    reply = hook("pretooluse", tool_name="mcp__ctxsieve__ctx_execute", tool_input=call)
    assert reply["hookSpecificOutput"]["permissionDecision"] == "ask"
