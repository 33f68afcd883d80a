"""The product as users install it, outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from ctxsieve_eval.servers import EXECUTABLE, McpServer

ROOT = Path(__file__).parents[1]
LOG = "served the page\n" * 100 + "no space left on device\n" + "served the page\n" * 100


def run(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def assert_answers_a_paraphrase(executable, project_dir, environ):
    with McpServer([str(executable)], project_dir, environ) as server:
        server.call("ctx_index", content=LOG)
        assert "no space left" in server.call("ctx_search", queries=["the disk is full"])
        assert not server.result("ctx_insight").failed  # needs files that are not Python


def test_a_wheel_with_only_its_declared_dependencies_does_the_main_job(
    tmp_path, project_dir, environ
):
    uv, venv = find_uv_bin(), tmp_path / "venv"
    run(uv, "build", "--wheel", "--out-dir", tmp_path, ROOT)
    run(uv, "venv", "--python", sys.executable, venv)
    run(uv, "pip", "install", "--python", venv, *tmp_path.glob("*.whl"))
    assert "torch" not in run(uv, "pip", "list", "--python", venv)
    assert_answers_a_paraphrase(venv / "bin/ctxsieve", project_dir, environ)
    run(venv / "bin/ctxsieve", "install", "opencode", cwd=project_dir, env=environ)
    assert "[OK] Hooks: opencode" in run(
        venv / "bin/ctxsieve", "doctor", cwd=project_dir, env=environ
    )


def test_a_copy_from_a_git_url_works_and_upgrades_from_there(tmp_path, project_dir, environ):
    origin, uv = tmp_path / "origin", Path(find_uv_bin())
    for part in ("src", "retrieval", "eval"):
        shutil.copytree(ROOT / part, origin / part, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, origin)

    def commit():
        run("git", "init", origin)
        run("git", "-C", origin, "add", ".")
        run(
            "git",
            "-C",
            origin,
            "-c",
            "user.name=t",
            "-c",
            "user.email=t@t.example",
            "commit",
            "-m.",
        )

    # The installer needs the machine's way to its packages; everything else is scratch.
    passed = {
        k: v for k, v in os.environ.items() if k.startswith(("UV_", "SSL_")) or "proxy" in k.lower()
    }
    installer = environ | passed | {"UV_CACHE_DIR": run(uv, "cache", "dir").strip()}
    installer["PATH"] += f"{os.pathsep}{uv.parent}"
    commit()
    run(uv, "tool", "install", "--python", sys.executable, f"git+{origin.as_uri()}", env=installer)
    executable = Path(environ["HOME"], ".local/bin/ctxsieve")
    assert_answers_a_paraphrase(executable, project_dir, environ)

    (origin / "src/ctxsieve/__init__.py").write_text('__version__ = "99.0"\n')
    commit()
    run(executable, "upgrade", cwd=project_dir, env=installer)
    assert run(executable, "--version", env=environ) == "ctxsieve 99.0\n"


def test_the_mcp_inspector_does_the_main_job(project_dir, environ):
    if not (clients := os.environ.get("CTXSIEVE_TEST_CLIENTS")):
        pytest.skip("CTXSIEVE_TEST_CLIENTS does not name a folder of clients")
    environ["PATH"] = f"{clients}/bin{os.pathsep}{environ['PATH']}"

    def call(tool, argument):
        command = [f"{clients}/bin/mcp-inspector", "--cli", EXECUTABLE]
        command += ["-e", f"CTXSIEVE_CACHE_DIR={environ['CTXSIEVE_CACHE_DIR']}"]
        command += ["--method", "tools/call", "--tool-name", tool, "--tool-arg", argument]
        return json.loads(run(*command, cwd=project_dir, env=environ))["content"][0]["text"]

    call("ctx_index", f"content={LOG}")
    assert "no space left" in call("ctx_search", 'queries=["the disk is full"]')
