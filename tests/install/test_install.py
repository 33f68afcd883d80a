import json
import shlex
import tomllib
from itertools import permutations
from pathlib import Path

import pytest

from ctxsieve import __version__
from ctxsieve.base.project import project_at
from ctxsieve.base.settings import load_settings
from ctxsieve.hosts import jsonc
from ctxsieve.hosts.records import HOSTS
from ctxsieve.install import layouts
from ctxsieve.install.health import check_hosts
from ctxsieve.install.installation import Installation
from ctxsieve.install.launcher import Launcher
from ctxsieve.install.upgrade import refresh
from ctxsieve.memory.searchable import events

REPOSITORY = Path(__file__).parents[2]
CLAUDE = """{
    // mine
    "hooks": {
        "PostToolUse": [{"matcher": "Edit", "hooks": [{"command": "ctxsieve index ."}]}]
    },
    "model": "opus" /* the big one */
}
"""
CODEX = """# my models
model = "x"  # fast

[mcp_servers.db]
command = "db"

# careful here
[profiles.work]
model = "y"
"""


@pytest.fixture
def environ(environ):
    """No client on PATH counts as present."""
    return environ | {"PATH": "/nowhere"}


@pytest.fixture
def project(settings, project_dir):
    return project_at(settings, project_dir)


@pytest.fixture
def write(settings):
    def write(name, content):
        (path := settings.home / name).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content, indent=2)
        path.write_bytes(text.encode())
        return path

    return write


@pytest.fixture
def snapshot(tmp_path):
    return lambda: {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}


@pytest.mark.parametrize(
    ("host", "for_project"),
    [(id, False) for id in HOSTS] + [(id, True) for id in HOSTS if HOSTS[id].in_project],
)
def test_every_host_installs_once_answers_and_leaves_nothing(
    host, for_project, settings, project, snapshot
):
    def edit(change):
        target = Installation(host, settings, project, for_project)
        change(target)
        target.save()
        return target.changed

    before = snapshot()
    assert (written := edit(lambda target: target.install(in_project=True)))
    assert not for_project or all(file.path.is_relative_to(project.root) for file in written)
    assert not edit(lambda target: target.install(in_project=True))
    works = None if host == "codex" else True  # whose hooks wait to be trusted
    assert [check[:2] for check in check_hosts(settings, project)] == [(host, works)]
    assert edit(lambda target: target.uninstall())
    assert snapshot() == before and len(HOSTS) == 18


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_the_users_content_survives_byte_for_byte(cli, write, snapshot, saved):
    claude = write(".claude/settings.json", saved(CLAUDE))
    codex = write(".codex/config.toml", saved(CODEX))
    write(".kimi-code/config.toml", saved('[[hooks]]\nevent = "Stop"\ncommand = "beep"\n\n# end\n'))
    write(".config/zed/AGENTS.md", saved("# Mine\nBe brief."))
    write(".config/opencode/opencode.jsonc", saved('{\n  // hi\n  "theme": "x",\n}\n'))
    before = snapshot()

    dry = cli("install", "--dry-run")
    assert '+        "SessionStart": [' in dry.stdout and snapshot() == before
    found = [line for line in cli("install").stdout.splitlines() if not line.startswith(" ")]
    assert found == ["claude-code:", "codex:", "kimi:", "zed:", "opencode:"]
    assert len(jsonc.loads(claude.read_text("utf-8-sig"))["hooks"]["PostToolUse"]) == 2
    assert {*tomllib.loads(codex.read_text("utf-8-sig"))["mcp_servers"]} == {"db", "ctxsieve"}
    installed = snapshot()
    assert cli("install").stdout.count("nothing to change") == 5 and snapshot() == installed
    assert cli("uninstall").returncode == 0 and snapshot() == before


@pytest.mark.parametrize("content", ['{"hooks": ', "[]", '{"hooks": "none"}'])
def test_a_broken_file_is_named_and_stops_only_its_own_host(cli, write, settings, content):
    broken = write(".claude/settings.json", content)
    write(".cursor/mcp.json", "")
    done = cli("install")
    assert done.returncode == 1 and str(broken) in done.stderr and "Traceback" not in done.stderr
    assert broken.read_text() == content and not (settings.home / ".claude.json").exists()
    assert "ctxsieve" in (settings.home / ".cursor/mcp.json").read_text()


def test_what_the_user_adds_later_is_kept(cli, write):
    codex = write(".codex/config.toml", "")
    cli("install", "codex")
    mine = '\n# about work\n[profiles.work]\nmodel = "y"\n'
    codex.write_text(codex.read_text().replace("args = []", 'args = ["--no-rescore"]') + mine)
    assert "nothing to change" in cli("install", "codex").stdout
    cli("uninstall", "codex")
    assert codex.read_text().strip() == mine.strip()


def test_servers_in_an_inline_table(cli, write):
    codex = write(".codex/config.toml", original := 'mcp_servers = {db = {command = "db"}}\n')
    assert cli("install", "codex").returncode == 0
    assert {*tomllib.loads(codex.read_text())["mcp_servers"]} == {"db", "ctxsieve"}
    cli("uninstall", "codex")
    assert tomllib.loads(codex.read_text()) == tomllib.loads(original)


def test_a_link_and_its_mode_stay(cli, write, settings):
    (real := write("dotfiles/claude.json", "{}\n")).chmod(0o644)
    (settings.home / ".claude").mkdir()
    (link := settings.home / ".claude/settings.json").symlink_to(real)
    cli("install", "claude-code")
    assert "ctxsieve" in real.read_text() and real.stat().st_mode & 0o777 == 0o644
    cli("uninstall")
    assert link.is_symlink() and real.read_text() == "{}\n"


def test_context_mode_is_replaced_only_on_request(cli, write, settings, project):
    mine = {"type": "command", "command": "echo context-mode"}
    theirs = {"type": "command", "command": "context-mode hook claude-code posttooluse"}
    claude = write(
        ".claude/settings.json",
        {
            "hooks": {"Notification": [{"matcher": "", "hooks": [theirs, mine]}]},
            "enabledPlugins": {"context-mode@context-mode": True},
            "statusLine": {"type": "command", "command": "context-mode statusline"},
        },
    )
    servers = write(".claude.json", {"mcpServers": {"context-mode": {"command": "context-mode"}}})
    codex = write(".codex/config.toml", '[mcp_servers.context-mode]\ncommand = "context-mode"\n')
    opencode = write(".config/opencode/opencode.json", {"plugin": ["context-mode@1.0", "other"]})
    assert cli("install").stdout.count("--replace removes it") == 3
    assert "context-mode" in servers.read_text()
    assert not any(ok for _, ok, _ in check_hosts(settings, project))

    assert cli("install", "--replace").returncode == 0
    after = json.loads(claude.read_text())
    assert after["hooks"]["Notification"] == [{"matcher": "", "hooks": [mine]}]
    assert after["enabledPlugins"] == {"context-mode@context-mode": False}
    assert after["statusLine"]["command"].endswith("ctxsieve statusline")
    assert "context-mode" not in servers.read_text() + codex.read_text()
    assert json.loads(opencode.read_text())["plugin"] == ["other"]
    assert False not in [ok for _, ok, _ in check_hosts(settings, project)]


def test_a_moved_store_is_pinned_for_the_server_and_the_hooks(cli, environ, tmp_path, project_dir):
    environ |= {
        "CTXSIEVE_DIR": str(tmp_path / "my store"),
        "CLAUDE_CONFIG_DIR": str(tmp_path / "c"),
    }
    moved = project_at(load_settings(environ), project_dir)
    cli("install", "claude-code")
    del environ["CTXSIEVE_DIR"]
    assert "nothing to change" in cli("install", "claude-code").stdout
    server = json.loads((tmp_path / "c/.claude.json").read_text())["mcpServers"]["ctxsieve"]
    assert server["env"]["CTXSIEVE_DIR"] == str(tmp_path / "my store")
    (group,) = json.loads((tmp_path / "c/settings.json").read_text())["hooks"]["UserPromptSubmit"]
    cli(*shlex.split(group["hooks"][0]["command"])[1:], input='{"prompt": "hello"}')
    assert [event.text for event in events(moved)] == ["hello"]


def test_doctor_sees_a_stale_hook_and_refresh_mends_it(cli, settings, project):
    cli("install", "cursor")
    hooks = settings.home / ".cursor/hooks.json"
    hooks.write_text((good := hooks.read_text()).replace('"command": "/', '"command": "/gone/'))
    ((_, ok, fix),) = check_hosts(settings, project)
    assert not ok and "ctxsieve install cursor" in fix
    assert refresh(settings, project) == ["cursor: refreshed"]
    assert json.loads(hooks.read_text()) == json.loads(good)


def test_finding_hosts_writes_nothing_into_the_project(cli, settings, project_dir):
    assert "found no host" in cli("install").stderr
    assert "unknown host" in cli("install", "emacs").stderr
    (settings.home / ".vscode").mkdir()
    assert "ctxsieve install vscode-copilot" in cli("install").stdout
    assert not [*project_dir.iterdir()]


def test_an_enabled_plugin_is_not_doubled(cli, write):
    write(".claude/settings.json", {"enabledPlugins": {"ctxsieve@ctxsieve": True}})
    assert "nothing to change" in cli("install", "claude-code").stdout


def test_the_plugin_follows_the_record():
    plugin = REPOSITORY / "plugin"
    entries = layouts.hook_entries(HOSTS["claude-code"], Launcher(["ctxsieve"], {}))
    hooks = {keys[-1]: [entry] for keys, entry in entries}
    assert json.loads((plugin / "hooks/hooks.json").read_text()) == {"hooks": hooks}
    assert json.loads((plugin / ".claude-plugin/plugin.json").read_text())["version"] == __version__
    assert len([*plugin.glob("skills/ctx-*/SKILL.md")]) == 7


@pytest.mark.parametrize(
    "command",
    [
        'echo "ctxsieve hook ran" >> ~/log',
        "audit.sh && ctxsieve hook claude-code stop",
        "ctxsieve hook claude-code stop | tee -a log",
        "/opt/not-ctxsieve hook claude-code stop",
        "timeout 5 ctxsieve hook claude-code stop",
    ],
)
def test_a_users_hook_that_mentions_us_is_theirs(cli, write, snapshot, command):
    write(".claude/settings.json", {"hooks": {"Stop": [{"hooks": [{"command": command}]}]}})
    before = snapshot()
    cli("install", "claude-code")
    assert cli("uninstall").returncode == 0 and snapshot() == before


@pytest.mark.parametrize(
    "entry",
    [
        {"command": "ctxsieve hook claude-code stop"},
        {"command": '"C:/Program Files/x/ctxsieve.EXE" hook claude-code stop'},
        {"command": r"& 'C:\Users\me\ctxsieve.exe' hook claude-code stop"},
        {"command": "/usr/bin/python3.12 -P -m ctxsieve hook claude-code stop 'CTXSIEVE_DIR=/a b'"},
        {"command": "ctxsieve", "args": ["hook", "claude-code", "stop"]},
    ],
)
def test_our_hook_is_known_in_any_spelling(cli, write, entry):
    file = write(".claude/settings.json", {"hooks": {"Stop": [{"hooks": [entry]}]}})
    cli("install", "claude-code")
    assert len(json.loads(file.read_text())["hooks"]["Stop"]) == 1


def test_a_project_is_never_given_our_hooks_twice(cli, settings, project, project_dir):
    assert "--project needs" in cli("install", "openclaw", "--project").stderr
    cli("install", "claude-code", "--project")
    assert "uninstall claude-code --project" in cli("install", "claude-code").stdout
    assert "installed twice" in check_hosts(settings, project)[-1].detail
    cli("uninstall", "--project")
    assert "for all your projects" in cli("install", "claude-code", "--project").stdout
    assert not [*project_dir.iterdir()]
    assert [check.works for check in check_hosts(settings, project)] == [True]


@pytest.mark.parametrize("first, second", [*permutations(["antigravity", "antigravity-cli"])])
def test_the_two_antigravities_share_one_entry(cli, write, settings, project, first, second):
    former = write(".gemini/antigravity/mcp_config.json", {"mcpServers": {"db": {}}})
    shared = settings.home / ".gemini/config/mcp_config.json"
    cli("install", first), cli("install", second)
    assert "ctxsieve" in former.read_text() and '"antigravity-cli"' in shared.read_text()
    assert [check.works for check in check_hosts(settings, project)] == [True, True]
    cli("uninstall", first)
    assert [check[:2] for check in check_hosts(settings, project)] == [(second, True)]
    cli("uninstall", second)
    assert not shared.exists() and "ctxsieve" not in former.read_text()


def test_vs_code_keeps_the_users_variables_and_gets_none_that_stops_the_server(cli, write):
    entry = {"command": "ctxsieve", "env": {"MINE": "1"}}
    file = write(".config/Code/User/mcp.json", {"servers": {"ctxsieve": entry}})
    cli("install", "vscode-copilot")
    assert "workspaceFolder" not in file.read_text() and "MINE" in file.read_text()


def test_cursor_gets_a_rule_that_always_applies(cli, project_dir):
    cli("install", "cursor")
    rule = (project_dir / ".cursor/rules/ctxsieve.mdc").read_text()
    assert rule.startswith("---\nalwaysApply: true\n---\n") and "ctx_execute" in rule


@pytest.mark.parametrize(
    ("host", "name", "key", "value"),
    [
        ("claude-code", "./.claude/settings.local.json", "disableAllHooks", True),
        ("codex", "config.toml", "features.hooks", False),
        ("codex", "config.toml", "mcp_servers.ctxsieve.enabled", False),
        ("gemini-cli", "settings.json", "hooksConfig.enabled", False),
        ("gemini-cli", "settings.json", "mcp.allowed", ["db"]),
        ("copilot-cli", "settings.json", "disableAllHooks", True),
        ("kiro", "settings/mcp.json", "mcpServers.ctxsieve.disabled", True),
        ("openclaw", "openclaw.json", "plugins.allow", ["other"]),
    ],
)
def test_doctor_names_a_setting_that_turns_us_off(cli, settings, project, host, name, key, value):
    cli("install", host)
    target = Installation(host, settings, project)
    target.file(name).put(key.split("."), value)
    target.save()
    (health,) = check_hosts(settings, project)
    assert health.works is False and key in health.detail and key in cli("install", host).stdout


def test_doctor_warns_of_what_works_only_in_part(cli, write, settings, project, environ):
    environ["CTXSIEVE_MEMORY"] = "off"  # which is no fault
    mine = {"matcher": "Bash", "hooks": [{"command": "npx some-redactor"}]}
    write(".claude/settings.json", {"hooks": {"PostToolUse": [mine]}})
    write(".vscode/argv.json", "{}"), write(".codex/config.toml", "")
    said = cli("install").stdout
    for health, fix in zip(
        check_hosts(settings, project),
        ("npx some-redactor", "/hooks", "ctxsieve install vscode-copilot"),
        strict=True,
    ):
        assert health.works is None and fix in health.detail and fix in said


@pytest.mark.parametrize("host", ["vscode-copilot", "cursor", "kiro"])
def test_a_users_uninstall_spares_a_projects_install(cli, snapshot, host):
    cli("install", host, "--project")
    before = snapshot()
    assert "stays until" in cli("uninstall").stdout and snapshot() == before


def test_doctor_sees_a_server_that_claude_code_has_off_in_this_project(
    cli, write, settings, project
):
    write(".claude.json", {"projects": {str(project.root): {"disabledMcpServers": ["ctxsieve"]}}})
    cli("install", "claude-code")
    assert "disabledMcpServers" in check_hosts(settings, project)[0].detail


def test_a_projects_broken_file_does_not_stop_a_users_install(cli, project_dir):
    (project_dir / ".mcp.json").write_text('{"mcpServers": {"ctxsieve": ')
    assert cli("install", "claude-code").returncode == cli("uninstall").returncode == 0


@pytest.mark.parametrize(
    ("host", "name", "text", "works"),
    [
        ("claude-code", ".claude/settings.json", '{\n// mine\n"model": "a//b"}', False),
        ("gemini-cli", ".gemini/settings.json", '{\n// mine\n"theme": "a//b"}', True),
        ("gemini-cli", ".gemini/settings.json", '{"ui": {\n"theme": "a",}}', False),
        ("opencode", ".config/opencode/opencode.json", '{"ui": {\n"theme": "a",}}', True),
    ],
)
def test_a_file_is_judged_as_its_host_reads_it(
    cli, write, settings, project, host, name, text, works
):
    write(name, text)
    assert ("reads only" in cli("install", host).stdout) != works
    [health] = check_hosts(settings, project)
    assert health.works == works and ("correct line 2 of" in health.detail) != works


def test_doctor_sees_denied_tools_and_a_hosts_own_variables(cli, write, settings, project):
    write(".claude/settings.json", json.dumps({"env": {"CTXSIEVE_CONDENSE": "off"}}))
    cli("install", "claude-code")
    [health] = check_hosts(settings, project)
    assert health.works is None and "digest nothing" in health.detail
    (project.root / ".claude").mkdir()
    for name, rule in (("settings.local.json", "WebFetch"), ("settings.json", "mcp__ctxsieve")):
        (project.root / ".claude" / name).write_text(json.dumps({"permissions": {"deny": [rule]}}))
    [health] = check_hosts(settings, project)
    assert health.works is False and "permissions.deny" in health.detail


@pytest.mark.parametrize("start", [["/old/ctxsieve"], ["/old/python3", "-P", "-m", "ctxsieve"]])
def test_the_users_arguments_outlast_a_move(cli, write, start):
    words = [*start, "--retrieval", "bm25"]
    apart = {"mcpServers": {"ctxsieve": {"command": words[0], "args": words[1:]}}}
    claude = write(".claude.json", json.dumps(apart))
    joined = write(".config/kilo/kilo.json", json.dumps({"mcp": {"ctxsieve": {"command": words}}}))
    cli("install")
    assert "/old" not in claude.read_text() + joined.read_text()
    assert json.loads(claude.read_text())["mcpServers"]["ctxsieve"]["args"] == words[-2:]
    assert json.loads(joined.read_text())["mcp"]["ctxsieve"]["command"][1:] == words[-2:]


def test_a_host_that_has_us_is_found_and_its_neighbour_is_not(cli):
    cli("install", "antigravity-cli")
    found = cli("install").stdout
    assert "antigravity-cli:" in found and "gemini-cli:" not in found


@pytest.mark.parametrize("host", ["gemini-cli", "antigravity"])
def test_a_host_is_found_by_its_empty_folder(cli, settings, host):
    (settings.home / HOSTS[host].folder.removeprefix("~/")).mkdir(parents=True)
    found = [line for line in cli("install").stdout.splitlines() if not line.startswith(" ")]
    assert found == [f"{host}:"]


def test_a_faulty_project_file_is_reported_and_blocks_no_way_out(cli, start_server, project_dir):
    cli("install", "claude-code")
    (file := project_dir / ".ctxsieve.toml").write_text("digest_bytes = 1")
    report = cli("doctor", "--retrieval", "bm25").stdout
    assert "[FAIL] Settings: digest_bytes" in report and "Hooks: claude-code" in report
    started = cli("hook", "claude-code", "sessionstart", input="{}").stdout
    assert "ctxsieve is off: digest_bytes" in json.loads(started)["systemMessage"]
    assert cli("uninstall").returncode == 0
    server = start_server("--retrieval", "bm25")
    reply = server.result("ctx_read")
    assert reply.failed and "digest_bytes" in reply.text
    file.write_text("digest_bytes = 3000")
    assert not server.result("ctx_read").failed
