"""The twelve languages: which program runs each, and how it is told of a file."""

import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.errors import UserError
from ctxsieve.execution import environment, wrapping


class Runner(NamedTuple):
    program: str
    arguments: str = "{script}"
    """Without {script} or {code}, the script is the standard input. With {binary}, it compiles."""
    since: tuple[int, ...] = ()
    """The first version that can do this."""

    def __str__(self) -> str:
        return f"{self.program} {'.'.join(map(str, self.since))}+" if self.since else self.program


class Language(NamedTuple):
    """Paths reach the code as $CTX_PATH and $CTX_TEXT, and so need no quoting in any language."""

    suffix: str
    runners: tuple[Runner, ...]
    """In order of preference."""
    set_path: str
    set_content: str
    wrap: Callable[[str, str], str] = wrapping.plain
    adapt: Callable[[Mapping[str, str], Path, Path], Mapping[str, str]] | None = None
    """Fits the environment to the working directory and the project's root."""


# JavaScript runs from standard input, so that its imports resolve in the project.
_BUN = Runner("bun", "run --no-install --no-env-file -")
_JAVASCRIPT = Language(
    ".js",
    (_BUN, Runner("node", "--input-type={module}")),
    "globalThis.file_path = globalThis.FILE_CONTENT_PATH = process.env.CTX_PATH;",
    "globalThis.FILE_CONTENT = require('fs').readFileSync(process.env.CTX_TEXT, 'utf8');",
    wrapping.javascript,
    environment.for_node,
)
LANGUAGES = {
    "javascript": _JAVASCRIPT,
    "typescript": _JAVASCRIPT._replace(
        runners=(
            _BUN,
            Runner("tsx", "--input-type={module} --eval {code}"),
            Runner(
                "ts-node", '--transpile-only -O {{"module":"commonjs","moduleResolution":"node"}}'
            ),
            Runner("node", "--input-type={module}-typescript --no-warnings", since=(22, 18)),
        ),
    ),
    "python": Language(
        ".py",
        (Runner("python3"), Runner("python"), Runner("py")),
        "import os as _os; file_path = FILE_CONTENT_PATH = _os.environ['CTX_PATH'];",
        "import pathlib as _p; FILE_CONTENT = _p.Path(_os.environ['CTX_TEXT']).read_text('utf-8')",
        wrapping.python,
        environment.for_python,
    ),
    "shell": Language(
        ".sh",
        (Runner("bash"), Runner("zsh"), Runner("sh")),
        "file_path=$CTX_PATH; FILE_CONTENT_PATH=$CTX_PATH; ",
        'FILE_CONTENT=$(cat "$CTX_TEXT"); ',
        adapt=environment.for_git_bash if sys.platform == "win32" else None,
    ),
    "ruby": Language(
        ".rb",
        (Runner("ruby"),),
        "file_path = FILE_CONTENT_PATH = ENV['CTX_PATH'];",
        "FILE_CONTENT = File.read(ENV['CTX_TEXT'], encoding: 'UTF-8');",
    ),
    "go": Language(
        ".go",
        (Runner("go", "build -o {binary} {script}"),),
        'var file_path = _os.Getenv("CTX_PATH"); var FILE_CONTENT_PATH = file_path;',
        'var _text, _ = _os.ReadFile(_os.Getenv("CTX_TEXT")); var FILE_CONTENT = string(_text)',
        wrapping.go,
    ),
    "rust": Language(
        ".rs",
        (Runner("rustc", "--edition=2021 -Awarnings -o {binary} {script}"),),
        'let file_path = &std::env::var("CTX_PATH").unwrap()[..];'
        "let file_content_path = file_path;",
        'let file_content = std::fs::read_to_string(std::env::var("CTX_TEXT").unwrap()).unwrap();',
        wrapping.rust,
    ),
    "php": Language(
        ".php",
        (Runner("php"),),
        "$file_path = $FILE_CONTENT_PATH = getenv('CTX_PATH');",
        "$FILE_CONTENT = file_get_contents(getenv('CTX_TEXT'));",
        wrapping.php,
    ),
    "perl": Language(
        ".pl",
        (Runner("perl"),),
        "my $file_path = my $FILE_CONTENT_PATH = $ENV{CTX_PATH};",
        "my $FILE_CONTENT = do { open my $file, '<', $ENV{CTX_TEXT}; local $/; <$file> };",
    ),
    "r": Language(
        ".R",
        (Runner("Rscript"),),
        "file_path <- FILE_CONTENT_PATH <- Sys.getenv('CTX_PATH');",
        "FILE_CONTENT <- paste(collapse = '\\n',"
        "readLines(Sys.getenv('CTX_TEXT'), warn = FALSE, encoding = 'UTF-8'));",
    ),
    "elixir": Language(
        ".exs",
        (Runner("elixir"),),
        'file_path = file_content_path = System.get_env("CTX_PATH");'
        "_ = {file_path, file_content_path};",
        'file_content = File.read!(System.get_env("CTX_TEXT")); _ = file_content;',
        adapt=environment.for_elixir,
    ),
    "csharp": Language(
        ".cs",
        (
            Runner("dotnet-script"),
            Runner("dotnet", "run --file {script} -p:PublishAot=false -p:WarningLevel=0", (10,)),
        ),
        'var file_path = System.Environment.GetEnvironmentVariable("CTX_PATH");'
        "var FILE_CONTENT_PATH = file_path;",
        "var FILE_CONTENT = System.IO.File.ReadAllText("
        'System.Environment.GetEnvironmentVariable("CTX_TEXT"));',
        wrapping.csharp,
    ),
}


def find_runner(language: str, environ: Mapping[str, str]) -> Runner:
    """The preferred runner on `environ`'s PATH, with its program's full path."""
    runners = LANGUAGES[language].runners
    # The user's own shell reads commands as their agent's shell tool does.
    if language == "shell" and (shell := environ.get("SHELL", "")).endswith(("/bash", "/zsh")):
        runners = (Runner(shell), *runners)
    for runner in runners:
        program = shutil.which(runner.program, path=environ.get("PATH"))
        if program and (not runner.since or _version(program) >= runner.since):
            return runner._replace(program=program)
    programs = " or ".join(map(str, runners))
    raise UserError(f"cannot run {language}: install {programs}, and put it on the server's PATH")


@cache
def _version(program: str) -> tuple[int, ...]:
    asked = subprocess.run([program, "--version"], stdin=subprocess.DEVNULL, capture_output=True)
    return tuple(map(int, re.findall(rb"\d+", asked.stdout))) if asked.returncode == 0 else ()


def runtimes(environ: Mapping[str, str]) -> dict[str, str | None]:
    """For each language, the program that would run it."""
    found: dict[str, str | None] = {}
    for language in LANGUAGES:
        try:
            found[language] = find_runner(language, environment.user_environment(environ)).program
        except UserError:
            found[language] = None
    return found
