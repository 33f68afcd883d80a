"""The languages: which program runs each, and how it is told of a file."""

import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.errors import UserError
from ctxsieve.execution import launch, wrapping
from ctxsieve.execution.launch import Environ
from ctxsieve.execution.sandbox.profile import Needs


class Runner(NamedTuple):
    program: str
    arguments: str = "{script}"
    """Without {script} or {code}, the script is the standard input. With {binary}, it compiles."""
    since: tuple[int, ...] = ()
    """This is the first version of the program that can do this."""

    def __str__(self) -> str:
        return f"{self.program} {'.'.join(map(str, self.since))}+" if self.since else self.program


class Language(NamedTuple):
    """Paths reach the code as $CTX_PATH and $CTX_TEXT, and so need no quoting in any language."""

    name: str
    suffix: str
    runners: tuple[Runner, ...]
    """The first of these that is installed is used."""
    set_path: str
    set_content: str
    wrap: Callable[[str, str], str] = wrapping.plain
    adapt: Callable[[Environ, Path, Path], Environ] | None = None
    """This fits the environment to the working directory and the project's root."""
    needs: Needs = Needs()


_BOURNE = ("/bash", "/zsh")
_LOGIN_SHELL = Runner("$SHELL")
"""It is used only if it is bash or zsh, and then reads commands as the agent's own shell does."""

# JavaScript runs from standard input, so that its imports resolve in the project.
_BUN = Runner("bun", "run --no-install --no-env-file -")
_JAVASCRIPT = Language(
    "javascript",
    ".js",
    (_BUN, Runner("node", "--input-type={module}")),
    "globalThis.file_path = globalThis.FILE_CONTENT_PATH = process.env.CTX_PATH;",
    "globalThis.FILE_CONTENT = require('fs').readFileSync(process.env.CTX_TEXT, 'utf8');",
    wrapping.javascript,
    launch.for_node,
)
# Windows has stubs of these names that only open its Store. They tell no version.
_PYTHONS = (
    (Runner("python", since=(3,)), Runner("py"), Runner("python3", since=(3,)))
    if sys.platform == "win32"
    else (Runner("python3"), Runner("python"))
)
_XDG_FOLDERS = ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME")
_POWERSHELL = "-NoProfile -NonInteractive -ExecutionPolicy Bypass -File {script}"
_RECORDS = (
    _JAVASCRIPT,
    _JAVASCRIPT._replace(
        name="typescript",
        runners=(
            _BUN,
            Runner("tsx", "--input-type={module} --eval {code}"),
            Runner(
                "ts-node", '--transpile-only -O {{"module":"commonjs","moduleResolution":"node"}}'
            ),
            Runner("node", "--input-type={module}-typescript --no-warnings", since=(22, 18)),
        ),
    ),
    Language(
        "python",
        ".py",
        _PYTHONS,
        "import os as _os; file_path = FILE_CONTENT_PATH = _os.environ['CTX_PATH'];",
        "FILE_CONTENT = open(_os.environ['CTX_TEXT'], encoding='utf-8', newline='').read()",
        wrapping.python,
        launch.for_python,
    ),
    Language(
        "shell",
        ".sh",
        (_LOGIN_SHELL, Runner("bash"), Runner("zsh"), Runner("sh")),
        "file_path=$CTX_PATH; FILE_CONTENT_PATH=$CTX_PATH; ",
        'FILE_CONTENT=$(cat "$CTX_TEXT"); ',
        adapt=launch.for_git_bash if sys.platform == "win32" else None,
    ),
    Language(
        "ruby",
        ".rb",
        (Runner("ruby"),),
        "file_path = FILE_CONTENT_PATH = ENV['CTX_PATH'];",
        "FILE_CONTENT = File.read(ENV['CTX_TEXT'], encoding: 'UTF-8');",
    ),
    Language(
        "go",
        ".go",
        (Runner("go", "build -o {binary} {script}"),),
        'var file_path = _os.Getenv("CTX_PATH"); var FILE_CONTENT_PATH = file_path;',
        'var _text, _ = _os.ReadFile(_os.Getenv("CTX_TEXT")); var FILE_CONTENT = string(_text)',
        wrapping.go,
    ),
    Language(
        "rust",
        ".rs",
        (Runner("rustc", "--edition=2021 -Awarnings -o {binary} {script}"),),
        'let file_path = &std::env::var("CTX_PATH").unwrap()[..];'
        "let file_content_path = file_path;",
        'let file_content = std::fs::read_to_string(std::env::var("CTX_TEXT").unwrap()).unwrap();',
        wrapping.rust,
    ),
    Language(
        "php",
        ".php",
        (Runner("php"),),
        "$file_path = $FILE_CONTENT_PATH = getenv('CTX_PATH');",
        "$FILE_CONTENT = file_get_contents(getenv('CTX_TEXT'));",
        wrapping.php,
    ),
    Language(
        "perl",
        ".pl",
        (Runner("perl"),),
        "my $file_path = my $FILE_CONTENT_PATH = $ENV{CTX_PATH};",
        "my $FILE_CONTENT = do { open my $file, '<', $ENV{CTX_TEXT}; local $/; <$file> };",
    ),
    Language(
        "r",
        ".R",
        (Runner("Rscript"),),
        "file_path <- FILE_CONTENT_PATH <- Sys.getenv('CTX_PATH');",
        "FILE_CONTENT <- paste(collapse = '\\n',"
        "readLines(Sys.getenv('CTX_TEXT'), warn = FALSE, encoding = 'UTF-8'));",
    ),
    Language(
        "elixir",
        ".exs",
        (Runner("elixir"),),
        'file_path = file_content_path = System.get_env("CTX_PATH");'
        "_ = {file_path, file_content_path};",
        'file_content = File.read!(System.get_env("CTX_TEXT")); _ = file_content;',
        adapt=launch.for_elixir,
    ),
    Language(
        "csharp",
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
        needs=Needs(_XDG_FOLDERS, ("/tmp/.dotnet",)),  # .NET keeps its locks there.
    ),
    Language(
        "powershell",
        ".ps1",
        (Runner("pwsh", _POWERSHELL), Runner("powershell", _POWERSHELL)),
        "$file_path = $FILE_CONTENT_PATH = $env:CTX_PATH;",
        "$FILE_CONTENT = [IO.File]::ReadAllText($env:CTX_TEXT);",
        wrapping.powershell,
        needs=Needs(_XDG_FOLDERS),
    ),
)
LANGUAGES = {language.name: language for language in _RECORDS}
SHELL = LANGUAGES["shell"]
_BY_OTHER_NAME = {
    **{name: SHELL._replace(runners=(Runner(name),)) for name in ("bash", "zsh")},
    **dict.fromkeys(("js", "node"), LANGUAGES["javascript"]),
    **dict.fromkeys(("py", "python3"), LANGUAGES["python"]),
    **dict.fromkeys(("c#", "cs"), LANGUAGES["csharp"]),
    **dict.fromkeys(("pwsh", "ps1"), LANGUAGES["powershell"]),
    "sh": SHELL,
    "ts": LANGUAGES["typescript"],
    "rb": LANGUAGES["ruby"],
    "golang": LANGUAGES["go"],
    "rs": LANGUAGES["rust"],
}


def language_named(name: str) -> Language:
    name = name.strip().lower()
    if language := LANGUAGES.get(name) or _BY_OTHER_NAME.get(name):
        return language
    raise UserError(f"language must be one of {', '.join(LANGUAGES)}")


def find_runner(language: Language, environ: Environ, safe_path: str | None = None) -> Runner:
    """Finds the preferred runner on `environ`'s PATH, with its program's full path.

    A program is asked for its version outside any sandbox, so then it must be on `safe_path`.
    """
    for runner in language.runners:
        name = runner.program
        if runner is _LOGIN_SHELL and not (name := environ.get("SHELL", "")).endswith(_BOURNE):
            continue
        path = safe_path if runner.since and safe_path is not None else environ.get("PATH")
        program = shutil.which(name, path=path)
        if program and (not runner.since or _version(program) >= runner.since):
            return runner._replace(program=program)
    programs = " or ".join(str(each) for each in language.runners if each is not _LOGIN_SHELL)
    advice = f"install {programs}, and put it on the server's PATH"
    if sys.platform == "win32" and language.name == SHELL.name:
        advice = 'install Git for Windows, or use ctx_execute with the language "powershell"'
    raise UserError(f"cannot run {language.name}: {advice}")


@cache
def _version(program: str) -> tuple[int, ...]:
    asked = subprocess.run([program, "--version"], stdin=subprocess.DEVNULL, capture_output=True)
    return tuple(map(int, re.findall(rb"\d+", asked.stdout))) if asked.returncode == 0 else ()


def runtimes(environ: Environ) -> dict[str, str | None]:
    """Returns the program that would run each language, if there is one."""
    found: dict[str, str | None] = dict.fromkeys(LANGUAGES)
    for name, language in LANGUAGES.items():
        with suppress(UserError):
            found[name] = find_runner(language, launch.user_environment(environ)).program
    return found
