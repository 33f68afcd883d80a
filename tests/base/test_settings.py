import subprocess

import pytest

from ctxsieve.base.errors import UserError
from ctxsieve.base.project import current_project, project_at
from ctxsieve.base.settings import in_project, load_settings


def configure(home, text):
    (home / ".config/ctxsieve").mkdir(parents=True)
    (home / ".config/ctxsieve/config.toml").write_text(text, "utf-8-sig")


def test_our_variables_win_over_the_incumbents_and_both_over_the_file(tmp_path):
    configure(tmp_path, 'retrieval = "bm25"\r\nrescore = false\r\ndigest_bytes = 900\r\n')
    variables = {"CONTEXT_MODE_DIGEST_BYTES": "800", "CONTEXT_MODE_DIR": "/a", "CTXSIEVE_DIR": "/b"}
    settings = load_settings({"HOME": str(tmp_path), "XDG_CACHE_HOME": "/c", **variables})
    assert (settings.retrieval, settings.rescore, settings.digest_bytes) == ("bm25", False, 800)
    assert (str(settings.dir), str(settings.cache_dir)) == ("/b", "/c/ctxsieve")


def test_a_list_keeps_its_commas_and_a_path_may_start_at_home(tmp_path):
    configure(tmp_path, 'leave_alone = ["cut -f1,2", "make"]\ndir = "~/store"')
    settings = load_settings({"HOME": str(tmp_path)})
    assert (settings.leave_alone, settings.dir) == (("cut -f1,2", "make"), tmp_path / "store")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("retrival = 1", "unknown option retrival"),
        ('retrieval = "magic"', "hybrid or bm25"),
        ("digest_bytes = 3", "at least 500"),
        ('dir = "relative"', "absolute"),
        ("= =", "not valid TOML"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, cause):
    configure(tmp_path, text)
    with pytest.raises(UserError, match=cause):
        load_settings({"HOME": str(tmp_path)})


def test_a_subfolder_shares_its_checkouts_store_but_a_home_folder_is_no_checkout(settings):
    for folder in (settings.home, settings.home / "repo"):
        subprocess.run(["git", "init", "-q", folder], check=True)
    repo, inner, loose = (
        project_at(settings, settings.home / p) for p in ("repo", "repo/src", "x")
    )
    assert repo.folder == inner.folder != loose.folder
    assert loose.root == loose.workdir


def test_the_hosts_workspace_variable_names_the_project(environ, tmp_path):
    settings = load_settings(environ | {"CLAUDE_PROJECT_DIR": str(tmp_path / "named")})
    assert current_project(settings, str(tmp_path)).root == tmp_path / "named"


def test_a_projects_file_can_tune_and_tighten_but_not_loosen(tmp_path):
    (tmp_path / ".ctxsieve.toml").write_text(
        'digest_bytes = 6000\nsearch_bytes = 900\nleave_alone = ["terraform plan", "mcp__db__*"]\n'
        'dir = "/elsewhere"\nsandbox = "off"\nfetch_strict = false\nmemory = true\nmodel = "a/b"\n'
    )
    users = {"SANDBOX": "on", "FETCH_STRICT": "1", "MEMORY": "off"}
    config = tmp_path / ".config/ctxsieve/config.toml"
    config.parent.mkdir(parents=True)
    config.write_text("".join(f'{key.lower()} = "{value}"\n' for key, value in users.items()))
    before = load_settings({"HOME": str(tmp_path), "CTXSIEVE_SEARCH_BYTES": "700"})
    assert in_project(before, tmp_path) == before._replace(
        digest_bytes=6000, leave_alone=("terraform plan", "mcp__db__*")
    )

    (tmp_path / ".ctxsieve.toml").write_text('sandbox = "on"\nmemory = false')
    after = in_project(load_settings({"HOME": str(tmp_path / "other")}), tmp_path)
    assert (after.sandbox, after.memory) == ("on", False)
