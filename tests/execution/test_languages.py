"""Each language against its real runtime. `.ci/runtimes` installs them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from execution.helpers import needs_sandbox

from ctxsieve.execution.languages import LANGUAGES, runtimes

# For each language: code that prints 42, and code that prints a file's path and text.
SAMPLES = {
    "javascript": ("console.log(await 6 * 7)", "console.log(file_path, FILE_CONTENT)"),
    "typescript": (
        "const n: number = await 42; console.log(n)",
        "const s: string = FILE_CONTENT; console.log(FILE_CONTENT_PATH, s)",
    ),
    "python": (
        "print(6 * 7)",
        "from __future__ import annotations\nif file_path: print(FILE_CONTENT_PATH, FILE_CONTENT)",
    ),
    "shell": ("echo $((6 * 7))", 'echo "$FILE_CONTENT_PATH $FILE_CONTENT"'),
    "ruby": ("puts 6 * 7", 'puts "#{file_path} #{FILE_CONTENT}"'),
    "go": (
        "fmt.Println(6 * 7)",
        'import "strings"\nfmt.Println(FILE_CONTENT_PATH, strings.TrimSpace(FILE_CONTENT))',
    ),
    "rust": (
        'fn main() { println!("{}", 6 * 7); }',
        'fs::metadata(file_path).unwrap(); println!("{file_content_path} {file_content}");',
    ),
    "php": ("echo 6 * 7;", '<?php declare(strict_types=1); echo "$file_path $FILE_CONTENT";'),
    "perl": ("print 6 * 7;", 'use strict; print "$FILE_CONTENT_PATH $FILE_CONTENT";'),
    "r": ("cat(6 * 7)", "cat(FILE_CONTENT_PATH, FILE_CONTENT)"),
    "elixir": ("IO.puts(6 * 7)", 'IO.puts("#{file_content_path} #{file_content}")'),
    "csharp": (
        "Console.WriteLine(6 * 7);",
        'using System.Text;\nConsole.WriteLine(FILE_CONTENT_PATH + " " + FILE_CONTENT);',
    ),
    "powershell": ("6 * 7", 'param($unused)\n"$FILE_CONTENT_PATH $FILE_CONTENT"'),
}


@pytest.fixture
def environ(environ, tmp_path_factory):
    """Toolchains that the scratch home would hide, or would make rebuild their caches."""
    rustup = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
    go_cache = str(tmp_path_factory.getbasetemp() / "go-cache")
    return environ | {
        "RUSTUP_HOME": rustup,
        "GOCACHE": go_cache,
        "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
        "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "true",
        "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false",
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
        "NuGetAudit": "false",
    }


def path_with(folder, *programs):
    folder.mkdir()
    for program in programs:
        (folder / program).symlink_to(shutil.which(program) or pytest.skip(f"no {program}"))
    return str(folder)


def test_there_are_samples_for_all():
    assert SAMPLES.keys() == LANGUAGES.keys()


@pytest.mark.parametrize("sandbox", ["off", pytest.param("on", marks=needs_sandbox)])
@pytest.mark.parametrize("language", SAMPLES)
def test_runs_code_and_reads_a_file(language, sandbox, environ, start_server, project_dir):
    if not runtimes(environ)[language]:
        pytest.skip(f"no runtime for {language}")
    server = start_server("--retrieval", "bm25", CTXSIEVE_SANDBOX=sandbox)
    plain, over_file = SAMPLES[language]
    assert server.call("ctx_execute", language=language, code=plain).split() == ["exit", "0", "42"]

    file = project_dir / 'it\'s "a" $file #{x} \\n.txt'
    file.write_bytes("인증이 실패했습니다\r\n다시 시도하세요\r\n".encode("cp949"))
    reply = server.call("ctx_execute_file", language=language, code=over_file, path=file.name)
    assert (
        reply.strip() == f"exit 0; file read as cp949\n{file} 인증이 실패했습니다\n다시 시도하세요"
    )


@pytest.mark.parametrize(
    ("language", "code", "expected"),
    [
        ("go", '// hi\npackage main\nimport "os"\nfunc main() { os.Exit(3) }', "exit 3"),
        ("go", "fmt.Println(1)\nnope()", "main.go:2"),
        ("rust", 'println!("{}", std::env::current_dir().unwrap().display());', "/project\n"),
        ("rust", "fn main() {\n nope(); }", "main.rs:2"),
        ("powershell", "sh -c 'exit 3'", "exit 3"),
        ("powershell", "sh -c 'exit 3'; 'went on' # and ended", "exit 0\nwent on"),
        ("powershell", "1\nGet-Item nowhere", "exit 1"),
    ],
)
def test_exit_codes_and_line_numbers(language, code, expected, environ, server):
    if not runtimes(environ)[language]:
        pytest.skip(f"no runtime for {language}")
    assert expected in server.call("ctx_execute", language=language, code=code)


@pytest.mark.parametrize(
    ("language", "programs"),
    [
        ("javascript", ["node"]),
        ("javascript", ["bun"]),
        ("typescript", ["bun"]),
        ("typescript", ["tsx", "node"]),
        pytest.param("typescript", ["tsx", "node", "bwrap"], marks=needs_sandbox),
    ],
)
def test_javascript_uses_the_projects_modules(
    language, programs, start_server, project_dir, tmp_path
):
    (project_dir / "node_modules/dep").mkdir(parents=True)
    (project_dir / "node_modules/dep/index.js").write_text("exports.v = 7")
    (project_dir / "own.mjs").write_text("export const w = 2")
    (project_dir / ".env").write_text("LEAK=yes")
    path, sandbox = path_with(tmp_path / "bin", *programs), "on" if "bwrap" in programs else "off"
    server = start_server("--retrieval", "bm25", PATH=path, CTXSIEVE_SANDBOX=sandbox)
    typed = ": number" if language == "typescript" else ""
    for code in (
        f"import dep from 'dep'\nimport {{w}} from './own.mjs'\nconst n{typed} = await dep.v * w\n"
        "console.log(n * require('dep').v / 7, process.env.LEAK)",
        f"const n{typed} = await require('dep').v * 2; console.log(n, process.env.LEAK); return",
    ):
        assert server.call("ctx_execute", language=language, code=code) == "exit 0\n14 undefined\n"
    thrown = server.result("ctx_execute", language=language, code="await 1; throw Error('boom')")
    assert thrown.failed
    assert "boom" in thrown.text


def test_python_uses_the_projects_environment_and_package(start_server, project_dir, environ):
    path = os.pathsep.join((str(Path(sys.executable).parent), environ["PATH"]))
    server = start_server("--retrieval", "bm25", PATH=path, VIRTUAL_ENV=sys.prefix)
    (project_dir / "src/shop").mkdir(parents=True)
    (project_dir / "src/shop/__init__.py").write_text("NAME = 'shop'")
    (project_dir / "flat.py").write_text("")
    code = "import sys, os, flat, shop; print(shop.NAME, sys.prefix, os.getenv('VIRTUAL_ENV'))"

    outside = server.call("ctx_execute", language="python", code=code)
    if sys.prefix != sys.base_prefix:
        assert sys.prefix not in outside.split()

    venv = project_dir / ".venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    assert f"shop {venv} {venv}" in server.call("ctx_execute", language="python", code=code)


def test_a_missing_runtime_is_named(start_server, tmp_path):
    server = start_server("--retrieval", "bm25", PATH=path_with(tmp_path / "bin", "sh"))
    reply = server.result("ctx_execute", language="ruby", code="puts 1")
    assert reply.failed
    assert "install ruby" in reply.text
    (tmp_path / "bin/node").write_text("#!/bin/sh\necho v20.19.0")
    (tmp_path / "bin/node").chmod(0o700)
    assert "or node 22.18+" in server.call("ctx_execute", language="typescript", code="1")
    assert server.call("ctx_execute", language="shell", code="echo 1") == "exit 0\n1\n"
    assert "install bash" in server.call("ctx_execute", language="bash", code="echo 1")


def test_bash_runs_bash_whatever_the_login_shell(start_server, tmp_path):
    (tmp_path / "zsh").write_text("#!/bin/sh\necho login shell")
    (tmp_path / "zsh").chmod(0o700)
    server = start_server("--retrieval", "bm25", SHELL=str(tmp_path / "zsh"))
    code = "echo ${BASH_VERSION:+bash}"
    assert server.call("ctx_execute", language="Bash", code=code) == "exit 0\nbash\n"
    assert server.call("ctx_execute", language="shell", code=code) == "exit 0\nlogin shell\n"
