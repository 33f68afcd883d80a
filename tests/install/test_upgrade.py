import json
from importlib.metadata import PathDistribution

import pytest

from ctxsieve.base.errors import UserError
from ctxsieve.install.upgrade import upgrade_commands

GIT = {
    "url": "https://git.example/ctxsieve",
    "vcs_info": {"vcs": "git", "requested_revision": "v1"},
}


def commands(folder, origin, installer="pip", marker="nothing"):
    (folder / "INSTALLER").write_text(installer)
    (folder / "direct_url.json").write_text(json.dumps(origin))
    (folder / marker).touch()
    return upgrade_commands(PathDistribution(folder), folder)


@pytest.mark.parametrize(
    ("installer", "marker", "words"),
    [
        ("uv", "uv-receipt.toml", "uv tool install"),
        ("pip", "pipx_metadata.json", "pipx install"),
        ("uv", "nothing", "uv pip install"),
        ("pip", "nothing", "-m pip install"),
    ],
)
def test_the_same_installer_gets_the_same_origin(tmp_path, installer, marker, words):
    for command in commands(tmp_path, GIT, installer, marker):
        assert words in " ".join(command)
        assert command[-1] == "git+https://git.example/ctxsieve@v1"


def test_an_editable_copy_stays_editable(tmp_path):
    origin = {"url": tmp_path.as_uri(), "dir_info": {"editable": True}}
    assert commands(tmp_path, origin)[0][-2:] == ["--editable", str(tmp_path)]


@pytest.mark.parametrize("origin", [{}, {"url": "file:///gone/ctxsieve.whl"}])
def test_without_an_origin_it_never_falls_back_on_the_bare_name(tmp_path, origin):
    with pytest.raises(UserError, match="reinstall"):
        commands(tmp_path, origin)


def test_the_tool_gives_a_command_and_runs_nothing(server):
    assert server.call("ctx_upgrade").splitlines()[0].endswith("-m ctxsieve upgrade")
