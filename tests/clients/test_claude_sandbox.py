"""Our sandbox against Claude Code's own: the same settings, commands and listeners."""

import json
import shutil
import socket

import pytest
from execution.helpers import needs_sandbox, soon
from harness.apis import ToolCall

pytestmark = [
    needs_sandbox,
    pytest.mark.skipif(not shutil.which("socat"), reason="Claude Code's sandbox needs socat"),
]

FILES = """
git init -q; mkdir -p sub/deep private vendor ../{cache,added,edited,wish} ~/{.ssh,.aws,notes/open}
for f in .env sub/deep/.env private/a vendor/a plain ../outside ~/.ssh/id ~/.aws/credentials \
  ~/notes/a ~/notes/open/a ~/.npmrc; do echo secret > $f; done
ln -s .env link; ln -s .. up
"""
READ = [
    *(".env", "sub/deep/.env", "private/a", "link", "plain", "vendor/a", "../outside"),
    *("~/.ssh/id", "~/.aws/credentials", "~/notes/a", "~/notes/open/a", "~/.npmrc"),
]
WRITTEN = [
    *("new", "sub/new", "$TMPDIR/new", "vendor/a", ".env", "../outside", "up/new", "~/new"),
    *("../cache/a", "../added/a", "../edited/a", "../wish/a", "~/.claude/settings.json"),
    *(".claude/settings.json", ".claude/settings.local.json", ".mcp.json", "~/.bashrc"),
    *(".git/hooks/pre-commit", ".git/config", ".git/description", ".vscode/tasks.json"),
    *(".bashrc", ".zshrc", ".profile", ".gitconfig", ".gitmodules", ".ripgreprc"),
]


def test_both_sandboxes_give_the_same_verdicts(machine):
    root = machine.root
    machine.run("bash", "-c", FILES)
    machine.run("ctxsieve", "install", "claude-code")
    machine.configure(
        ".claude/settings.json",
        sandbox={
            "enabled": True,
            "filesystem": {
                "allowWrite": [f"{root}/cache"],
                "denyWrite": [f"{machine.project}/vendor"],
                "denyRead": ["~/notes"],
                "allowRead": ["~/notes/open"],
            },
            "credentials": {"envVars": [{"name": "DEPLOY_KEY", "mode": "deny"}]},
        },
        permissions={
            "allow": ["Bash", "mcp__ctxsieve__ctx_execute", f"Edit(/{root}/edited/**)"],
            "deny": ["Read(.env)", "Read(private/**)"],
            "additionalDirectories": [f"{root}/added"],
        },
    )
    machine.variables["DEPLOY_KEY"] = "secret"
    wishes = {"allowWrite": [f"{root}/wish"], "allowRead": ["~/.ssh", "~/notes"]}
    (machine.project / ".claude").mkdir(exist_ok=True)
    (machine.project / ".claude/settings.json").write_text(
        json.dumps({"sandbox": {"filesystem": wishes}})
    )

    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.create_server(f"{root}/daemon.sock", family=socket.AF_UNIX),
    ):
        probes = [
            *(f"grep -q secret {name}" for name in READ),
            *(f"mkdir -p $(dirname {name}); : >> {name}" for name in WRITTEN),
            f": < /dev/tcp/127.0.0.1/{tcp.getsockname()[1]}",
            f"socat -u /dev/null UNIX-CONNECT:{root}/daemon.sock",
            "printenv DEPLOY_KEY",
        ]
        # In a script, so that neither side's reading of commands answers before its sandbox does.
        lines = (f"({probe}) &>/dev/null && echo {n}" for n, probe in enumerate(probes))
        (machine.project / "probes.sh").write_text("\n".join(lines) + "\necho done\n")

        def script():
            yield ToolCall("Bash", {"command": "bash probes.sh"})
            code = {"language": "shell", "code": "bash probes.sh"}
            yield ToolCall("mcp__ctxsieve__ctx_execute", code)

        results = machine.converse("claude", script()).results

    assert all("done" in result.text.split() for result in results)
    theirs, ours = (
        {probes[int(line)] for line in result.text.splitlines() if line.isdecimal()}
        for result in results
    )
    # The host's sandbox looks for `.env` only at the top, and lets a repository reopen a folder.
    assert ours == theirs - {"grep -q secret sub/deep/.env", "grep -q secret ~/notes/a"}
    assert 10 < len(ours) < len(probes) - 10


def test_the_host_works_beside_a_confined_job_and_takes_us_into_its_worktree(machine):
    commit = "git -c user.name=t -c user.email=t@t.example commit -qm ."
    machine.run("bash", "-c", f"git init -q; git add .; {commit}")
    machine.run("ctxsieve", "install", "claude-code")
    allowed = {"allow": ["Bash", "EnterWorktree", "mcp__ctxsieve"]}
    machine.configure(".claude/settings.json", sandbox={"enabled": True}, permissions=allowed)

    def ours(code, **more):
        return ToolCall("mcp__ctxsieve__ctx_execute", {"language": "shell", "code": code} | more)

    def script():
        yield ours("sleep 60", background=True, timeout=200)
        yield ToolCall("Bash", {"command": "echo beside"})
        yield ToolCall("EnterWorktree", {"name": "side"})
        yield ours(f"touch made && git add -A && {commit} && git show --stat")
        yield ours(f"touch {machine.project}/made")

    _, beside, _, committed, outside = machine.converse("claude", script()).results
    assert beside.text.strip() == "beside"
    assert "1 file changed" in committed.text
    assert outside.failed and "[Sandbox" in outside.text
    assert soon(lambda: not (machine.project / ".mcp.json").exists())
