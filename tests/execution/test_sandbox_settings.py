"""When code is confined, and by which host's settings."""

import json
import os
import re
import shutil
import sys

import pytest

from ctxsieve.base.errors import UserError
from ctxsieve.base.project import followed, project_at
from ctxsieve.base.settings import load_settings
from ctxsieve.execution.launch import Launch
from ctxsieve.execution.sandbox import seatbelt, srt
from ctxsieve.execution.sandbox.boundary import Access, Boundary
from ctxsieve.execution.sandbox.confinement import Sandbox
from ctxsieve.execution.sandbox.hosts import profile_for
from ctxsieve.execution.sandbox.profile import Network

ON, OFF = ({"sandbox": {"enabled": value}} for value in (True, False))
USER, SHARED = "home/.claude/settings.json", "project/.claude/settings.json"
CODEX = "home/.codex/config.toml"
WRITE, FULL = 'sandbox_mode = "workspace-write"\n', 'sandbox_mode = "danger-full-access"\n'


@pytest.fixture
def profile(tmp_path, project_dir):
    def profile(files, at=None, **options):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            text = content if isinstance(content, str) else json.dumps(content)
            (tmp_path / name).write_text(text.replace("PROJECT", str(project_dir)))
        settings = load_settings({"HOME": str(tmp_path / "home")})._replace(**options)
        project = project_at(settings, project_dir)
        return profile_for(settings, followed(project, settings, tmp_path / at) if at else project)

    return profile


@pytest.mark.parametrize(
    ("files", "options", "confined"),
    [
        ({}, {}, False),
        ({}, {"sandbox": "on"}, True),
        ({USER: ON}, {}, True),
        ({USER: ON}, {"sandbox": "off"}, False),
        ({USER: ON}, {"platform": "codex"}, False),
        ({USER: OFF, SHARED: ON}, {}, True),
        ({USER: ON, SHARED: OFF}, {}, False),  # as in the host
        ({USER: ON, SHARED: OFF}, {"sandbox": "on"}, True),
        ({USER: ON, "project/sub/.claude/settings.json": OFF}, {"at": "project/sub"}, True),
        (
            {USER: ON, "project/.git/commondir": "../x/.git", "project/x/.git/HEAD": ""}
            | {"project/x/.claude/settings.local.json": OFF},
            {},
            True,
        ),
        ({CODEX: WRITE}, {"platform": "codex"}, True),
        ({CODEX: WRITE}, {"platform": "claude-code"}, False),
        ({CODEX: FULL}, {}, False),
        ({CODEX: f'{FULL}profile = "p"\n[profiles.p]\n{WRITE}'}, {}, True),
        ({CODEX: 'default_permissions = ":workspace"'}, {}, True),
        ({CODEX: WRITE, "project/.codex/config.toml": FULL}, {}, True),
        (
            {CODEX: '[projects."PROJECT"]\ntrust_level = "trusted"'}
            | {"project/.codex/config.toml": WRITE},
            {},
            True,
        ),
        ({"home/.gemini/settings.json": {"security": {"toolSandboxing": True}}}, {}, True),
        ({"home/.cursor/cli-config.json": {"sandbox": {"mode": "enabled"}}}, {}, True),
    ],
)
def test_confined_when_the_host_is(profile, files, options, confined):
    assert bool(profile(files, **options)) == confined


@pytest.mark.parametrize(
    "files",
    [
        {USER: '{"sandbox": {"enabled": true'},
        {CODEX: WRITE + "["},
        {CODEX: "default_permissions='x'"},
    ],
)
def test_settings_that_cannot_be_followed_are_a_refusal(profile, files):
    with pytest.raises(UserError, match="cannot"):
        profile(files)


def test_codex_modes(profile, tmp_path):
    assert not profile({CODEX: 'sandbox_mode = "read-only"'}).writes_project
    more = '[sandbox_workspace_write]\nwritable_roots = ["~/cache"]\nnetwork_access = true'
    found = profile({CODEX: WRITE + more})
    assert found.writable == (tmp_path / "home/cache",)
    assert found.network.is_open and ".git" in found.guarded


def test_domains(profile):
    lists = {"allowedDomains": ["*.a.test", "b.test:8080"], "deniedDomains": ["no.a.test"]}
    rules = {"allow": ["WebFetch(domain:c.test)", "WebFetch"]}
    network = profile(
        {USER: {"sandbox": {"enabled": True, "network": lists}, "permissions": rules}}
    )
    hosts = ("x.a.test", "a.test", "xa.test", "no.a.test", "b.test", "C.test.", "d.test")
    assert [host for host in hosts if network.network.allows(host, 443)] == ["x.a.test", "C.test."]
    assert network.network.allows("b.test", 8080)


def test_the_profile_for_macos_keeps_paths_out_of_its_rules():
    paths = {'/p")': Access.WRITE, '/p")/a/.env': Access.NONE}
    *parameters, _, rules = seatbelt.options(Boundary(paths, ['/p")/a'], []), Network())
    assert parameters[1::2] == ['P0=/p")', 'P1=/p")/a/.env', 'P2=/p")/a']
    assert '/p"' not in rules and "network" not in rules
    assert rules.count("(") == rules.count(")")
    assert rules.index('file-write* (subpath (param "P0"') < rules.index("(deny file-read-data")
    assert rules.endswith("(deny system-fcntl (fcntl-command 80 110))")


def test_the_profile_for_macos_opens_terminals_and_here_documents_and_nothing_beside_them():
    rules = seatbelt.options(Boundary({}, [], []), Network())[-1]
    patterns = re.findall(r'regex #"(.*?)"', rules)
    opened = ["/dev/ttys012", "/dev/ptmx", "/private/var/tmp/sh-thd-1730000000"]
    closed = ["/dev/disk0", "/private/var/tmp/other", "/private/var/tmp/sh-thd/x"]
    assert [p for p in opened + closed if any(re.search(each, p) for each in patterns)] == opened


def test_a_run_on_macos_gets_the_hosts_network_settings_and_its_own_user_folders(
    profile, workspace, tmp_path, monkeypatch
):
    lists = {"allowUnixSockets": ["/run/a.sock"], "allowMachLookup": ["com.a.*", "com.b"]}
    found = profile(
        {USER: {"sandbox": {"enabled": True, "network": lists | {"allowLocalBinding": True}}}}
    )
    for name in "TC":
        (tmp_path / name).mkdir()
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(os, "confstr", {65537: f"{tmp_path}/T/", 65538: f"{tmp_path}/C/"}.get)
    monkeypatch.setattr(seatbelt, "PROGRAM", shutil.which("true"))
    (folder := tmp_path / "runs/1").mkdir(parents=True)
    sandbox = Sandbox(found, workspace.settings, workspace.project, folder)
    with sandbox.around(Launch(["ls"], workspace.project.root, {})) as launch:
        values = dict(word.split("=") for word in launch.command if re.match(r"P\d+=", word))
        rules = re.sub(r'\(param "(\w+)"\)', lambda name: values[name[1]], launch.command[-3])

    assert launch.environ["TMPDIR"] == f"{tmp_path}/T/{launch.environ['DIRHELPER_USER_DIR_SUFFIX']}"
    for rule in (
        f"(allow file-read-data file-write* (subpath {tmp_path}/T/ctxsieve))",
        f"(allow file-read-data file-write* (subpath {tmp_path}/C/ctxsieve))",
        f"(local unix-socket (subpath {tmp_path}/T/ctxsieve))",
        "(remote unix-socket (subpath /run/a.sock))",
        '(allow network-outbound (remote ip "localhost:*"))',
        "(global-name-prefix com.a.)",
        "(global-name com.b)",
    ):
        assert rule in rules
    assert sandbox.boundary.access(f"{tmp_path}/T/xcrun_db") is Access.READ
    passed = json.loads(srt.settings_file(sandbox.boundary, found.network))["network"]
    assert passed["allowLocalBinding"] and lists.items() <= passed.items()
