import json
import shlex
import tomllib
from pathlib import Path

import pytest

from ctxsieve import __version__, memory
from ctxsieve.base.project import project_at
from ctxsieve.base.settings import load_settings
from ctxsieve.hosts import jsonc
from ctxsieve.hosts.records import HOSTS
from ctxsieve.install import check_hosts, layouts, refresh, sites
from ctxsieve.install.launcher import Launcher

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


@pytest.mark.parametrize("host", HOSTS)
def test_every_host_installs_once_answers_and_leaves_nothing(host, settings, project, snapshot):
    def edit(change):
        (site,) = sites(settings, project, host)
        change(site)
        site.draft.save()
        return site.draft.changed

    before = snapshot()
    assert edit(lambda site: site.install(in_project=True))
    assert not edit(lambda site: site.install(in_project=True))
    assert [check[:2] for check in check_hosts(settings, project)] == [(host, True)]
    assert edit(lambda site: site.uninstall())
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
    (target := write("dotfiles/claude.json", "{}\n")).chmod(0o644)
    (settings.home / ".claude").mkdir()
    (link := settings.home / ".claude/settings.json").symlink_to(target)
    cli("install", "claude-code")
    assert "ctxsieve" in target.read_text() and target.stat().st_mode & 0o777 == 0o644
    cli("uninstall")
    assert link.is_symlink() and target.read_text() == "{}\n"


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
    assert all(ok for _, ok, _ in check_hosts(settings, project))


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
    assert [event.text for event in memory.events(moved)] == ["hello"]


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
