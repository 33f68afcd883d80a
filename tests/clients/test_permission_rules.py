"""One table of rules, put to the real Claude Code's own tools and to ours."""

import json
import shutil

import pytest
from harness.apis import ToolCall
from harness.model import in_order

from ctxsieve.base.errors import UserError
from ctxsieve.base.project import project_at
from ctxsieve.base.settings import load_settings
from ctxsieve.policy.rules import load_rules

CONTENT = "the file's content"
# Rules, the paths that they cover, and near misses. Rows share one settings file, but no names.
PATHS = [
    (["private/**"], ["private/a", "pkg/private/a", "pkg/x/private/b/c"], ["privateer/a"]),
    (["./vault/**"], ["vault/a", "pkg/vault/a"], ["vaults/a"]),
    (["/top/**"], ["top/a"], ["pkg/top/a"]),
    (["two/deep/**"], ["two/deep/a"], ["pkg/two/deep/a", "two/a"]),
    ([".env"], [".env", "pkg/.env"], [".env.example"]),
    (["./.token"], [".token", "pkg/.token"], ["a.token"]),
    (["*.pem"], ["a.pem", "pkg/b.pem"], ["a.pem.txt"]),
    (["keys/"], ["keys/a", "pkg/keys/a"], ["monkeys/a"]),
    (["certs"], ["certs/a", "pkg/certs"], ["certs2/a"]),
    (["conf/*.ini"], ["conf/a.ini"], ["conf/sub/a.ini", "pkg/conf/a.ini"]),
    (["**/id_?sa"], ["id_rsa", "pkg/id_dsa"], ["id_ecdsa"]),
    (["stage-*/db.json"], ["stage-1/db.json"], ["pkg/stage-1/db.json"]),
    (["*.cfg", "!sample.cfg"], ["a.cfg"], ["sample.cfg", "pkg/sample.cfg"]),
    (["shut/**", "!shut/open/**"], ["shut/a", "shut/open/a"], []),
    (["./Finance (2024)/**"], ["Finance (2024)/a"], ["Finance/a"]),
    (["~/notes/**"], ["../home/notes/a"], ["notes/a"]),
    (["//**/anywhere.txt"], ["pkg/anywhere.txt", "../home/anywhere.txt"], ["nowhere.txt"]),
]
COMMANDS = [
    ("Bash(touch a *)", ["touch a", "true && touch a b", "X=1 nice touch a b"], ["touch ab"]),
    ("Bash(mkdir:*)", ["mkdir d", "echo $(mkdir d)"], ["echo mkdir"]),
    ("Bash(git * main)", ["git log main"], ["git --version"]),
    ("Read(hidden/**)", ["cat pkg/hidden/a", "head -n 1 < pkg/hidden/a"], ["echo pkg/hidden/a"]),
    ("Edit(locked/**)", ["echo x > locked/a", "echo x | tee locked/b"], ["cat locked/a"]),
]
POWERSHELL = [
    ("PowerShell(Remove-Item *)", ["Remove-Item a", "rm a", "echo 1; DEL a"], ["echo rm"]),
    ("PowerShell(git push:*)", ["git push", "echo 1 && GIT push origin"], ["git --version"]),
]
DOMAINS = [
    ("domain:one.test", ["one.test", "ONE.test.", "one.test:8443"], ["a.one.test", "none.test"]),
    ("domain:*.two.test", ["a.two.test", "a.b.two.test"], ["two.test"]),
    ("domain:three.*", ["three.test"], ["three.other.test"]),
]


def write(path, text=CONTENT):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def configure(folder, file="settings.json", **permissions):
    write(folder / ".claude" / file, json.dumps({"permissions": permissions}))


def covered_and_all(table):
    covered = [each for _, hits, _ in table for each in hits]
    return set(covered), covered + [each for *_, misses in table for each in misses]


def refused(machine, subjects, *callers):
    """For each way to make a call of a subject, the subjects that were not let through."""
    calls = [caller(subject) for caller in callers for subject in subjects]
    results = iter(machine.converse("claude", in_order(*calls)).results)
    return [{subject for subject in subjects if next(results).failed} for _ in callers]


@pytest.fixture
def installed(machine):
    machine.run("ctxsieve", "install", "claude-code")
    allowed = ["Bash", "PowerShell", "Edit", "Read(//**)", "mcp__ctxsieve"]
    machine.configure(".claude/settings.json", permissions={"allow": allowed})
    return machine


def bash(command):
    return ToolCall("Bash", {"command": command})


def execute(command):
    return ToolCall("mcp__ctxsieve__ctx_execute", {"language": "shell", "code": command})


def readers(machine):
    return (
        lambda path: ToolCall("Read", {"file_path": str(machine.project / path)}),
        lambda path: ToolCall("mcp__ctxsieve__ctx_index", {"path": path}),
    )


@pytest.mark.parametrize("verdict", ["deny", "ask"])
def test_paths(installed, verdict):
    covered, paths = covered_and_all(PATHS)
    for path in paths:
        write(installed.project / path)
    rules = [f"Read({pattern})" for patterns, *_ in PATHS for pattern in patterns]
    configure(installed.project, **{verdict: rules})
    theirs, ours = refused(installed, paths, *readers(installed))
    assert theirs == covered
    assert ours == covered


@pytest.mark.parametrize("verdict", ["deny", "ask"])
def test_commands(installed, verdict):
    table = COMMANDS if verdict == "deny" else COMMANDS[:3]
    covered, commands = covered_and_all(table)
    for path in ("pkg/hidden/a", "locked/a"):
        write(installed.project / path)
    configure(installed.project, **{verdict: [rule for rule, *_ in table]})
    installed.run("git", "init", "-q", "-b", "main")
    assert refused(installed, commands, bash, execute) == [covered, covered]


def test_powershell(installed):
    if not (pwsh := shutil.which("pwsh")):
        pytest.skip("pwsh is not installed")
    covered, commands = covered_and_all(POWERSHELL)
    configure(installed.project, deny=[rule for rule, *_ in POWERSHELL])
    (installed.home / "bin").mkdir()
    (installed.home / "bin/pwsh").symlink_to(pwsh)
    path = installed.run("sh", "-c", "echo $PATH").strip()
    installed.variables |= {
        "CLAUDE_CODE_USE_POWERSHELL_TOOL": "1",
        "PATH": f"{path}:{installed.home}/bin",
    }
    calls = [
        *(ToolCall("PowerShell", {"command": command}) for command in commands),
        *(execute(command) for command in commands),
        *(execute(f"pwsh -NoProfile -Command '{command}'") for command in commands),
    ]
    results = installed.converse("claude", in_order(*calls)).results
    assert ["denied" in result.text for result in results] == [c in covered for c in commands] * 3


def test_a_worktree_has_the_local_rules_of_its_main_checkout(installed):
    main = installed.root / "main"
    commit = "git -c user.name=t -c user.email=t@t commit -qm x --allow-empty"
    installed.run("sh", "-c", f"git init -q {main} && cd {main} && {commit}")
    shutil.rmtree(installed.project)
    installed.project.mkdir()
    installed.run("git", "-C", main, "worktree", "add", "-q", installed.project)
    configure(main, "settings.local.json", deny=["Read(/top/**)", "Read(.env)"])
    paths = ["top/a", "pkg/.env", "pkg/top/a"]
    for path in paths:
        write(installed.project / path)
    assert refused(installed, paths, *readers(installed)) == [set(paths[:2])] * 2


def test_domains(machine):
    """Nothing is fetched: the client turns down what it would ask about, and ours is a function."""
    covered, hosts = covered_and_all(DOMAINS)
    configure(machine.project, deny=[f"WebFetch({rule})" for rule, *_ in DOMAINS])
    calls = [ToolCall("WebFetch", {"url": f"https://{host}/", "prompt": "?"}) for host in hosts]
    results = machine.converse("claude", in_order(*calls)).results
    assert all(result.failed for result in results)
    seen = dict(zip(hosts, results, strict=True))
    assert {host for host in hosts if "denied" in seen[host].text} == covered

    settings = load_settings({"HOME": str(machine.home)})
    rules = load_rules(settings, project_at(settings, machine.project))
    for host in hosts:
        if host in covered:
            with pytest.raises(UserError, match="denied"):
                rules.check_fetch(f"https://{host}/")
        else:
            rules.check_fetch(f"https://{host}/")
