"""Our tools work where Claude Code's agent is."""

import pytest
from harness.apis import ToolCall

TOUCH = ToolCall("mcp__ctxsieve__ctx_execute", {"language": "shell", "code": "touch made; pwd"})


@pytest.fixture
def checkout(machine):
    machine.run("ctxsieve", "install", "claude-code")
    machine.configure(
        ".claude/settings.json",
        permissions={"allow": ["mcp__ctxsieve", "EnterWorktree", "Agent", "Bash"]},
    )
    identity = ("-c", "user.name=t", "-c", "user.email=t@t.example")
    for words in (["init"], ["add", "."], [*identity, "commit", "-m."]):
        machine.run("git", *words)
    return machine


def made(machine):
    return [
        path.parent.relative_to(machine.project).parts[:2] for path in machine.project.rglob("made")
    ]


def test_after_entering_a_worktree_code_runs_there(checkout):
    def script():
        yield ToolCall("EnterWorktree", {"name": "side"})
        yield TOUCH
        run = yield ToolCall("Bash", {"command": "sh build.sh 1"})
        yield ToolCall("Bash", {"command": run.text.split("`")[1] + " | head -3"})
        yield ToolCall("mcp__ctxsieve__ctx_search", {"queries": ["libquartz"]})

    *_, read, search = checkout.converse("claude", script()).results
    assert made(checkout) == [(".claude", "worktrees")]
    assert "compiled module 1\n" in read.text and "cannot find libquartz" in search.text


def test_an_isolated_subagent_runs_code_in_its_own_worktree(checkout):
    def script():
        task = {"description": "Touch", "prompt": "Touch it.", "isolation": "worktree"}
        yield ToolCall("Agent", task | {"subagent_type": "general-purpose"})
        yield TOUCH

    checkout.converse("claude", script())
    assert made(checkout) == [(".claude", "worktrees")]


def test_a_folder_added_to_the_host_counts_as_the_project(checkout):
    (other := checkout.root / "other").mkdir()
    (other / "notes.txt").write_text("a tapir")

    def script():
        arguments = {"path": str(other / "notes.txt"), "language": "python"}
        yield ToolCall(
            "mcp__ctxsieve__ctx_execute_file", arguments | {"code": "print(FILE_CONTENT)"}
        )

    [result] = checkout.converse("claude", script(), options=["--add-dir", str(other)]).results
    assert "a tapir" in result.text
