"""Lets everyday tools work inside the sandbox, through variables and two small shims."""

import os
import shlex
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from ctxsieve.execution.launch import Launch
from ctxsieve.execution.sandbox.boundary import Access, Boundary
from ctxsieve.execution.sandbox.placeholders import checkout_around

# Compilers and package managers cannot write to their caches in the home folder. XDG_CACHE_HOME
# stays, as browsers and models that are installed there must still be found.
_TEMPORARY = {
    **dict.fromkeys(("TMPDIR", "TMP", "TEMP"), ""),
    "TMPPREFIX": "zsh",
    "GOCACHE": "go-build",
    "npm_config_cache": "npm",
    "BUN_RUNTIME_TRANSPILER_CACHE_PATH": "bun",
    "UV_CACHE_DIR": "uv",
    "CCACHE_DIR": "ccache",
    "MPLCONFIGDIR": "matplotlib",
    "DOTNET_CLI_HOME": "dotnet",
}
# With a new home, .NET takes every session for its first, and would write to the user's.
_NO_FIRST_RUN = {
    "DOTNET_SKIP_WORKLOAD_INTEGRITY_CHECK": "true",
    "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false",
}


def temporary_variables(temporary: Path, environ: Mapping[str, str], home: Path) -> dict[str, str]:
    """Returns the variables that move temporary files and caches into `temporary`."""
    variables = {name: str(temporary / below) for name, below in _TEMPORARY.items()} | _NO_FIRST_RUN
    java = environ.get("JAVA_TOOL_OPTIONS", "")  # Java ignores TMPDIR.
    variables["JAVA_TOOL_OPTIONS"] = f'{java} "-Djava.io.tmpdir={temporary}"'.lstrip()
    if "NUGET_PACKAGES" not in environ and os.path.isdir(packages := home / ".nuget/packages"):
        variables["NUGET_PACKAGES"] = str(packages)  # They would move with .NET's home.
    return variables


def with_shims(launch: Launch, boundary: Boundary, placeholders: list[str], folder: Path) -> Launch:
    """Preloads `tsx.cjs`, and makes `git.sh` the launch's git. Both are copied into `folder`."""
    # Confined code can write to `folder`, so each launch gets a place that it cannot have prepared.
    place = Path(tempfile.mkdtemp(dir=folder))
    environ, command = dict(launch.environ), list(launch.command)
    preload = shutil.copyfile(Path(__file__).with_name("tsx.cjs"), place / "tsx.cjs")
    environ["NODE_OPTIONS"] = f'{environ.get("NODE_OPTIONS", "")} --require "{preload}"'.lstrip()

    checkout = checkout_around(cwd := launch.cwd.resolve())
    root = f"{checkout or cwd}/"

    def listed(paths: Iterable[str]) -> str:
        return "\n".join(path.removeprefix(root) for path in paths if path.startswith(root))

    guarded = listed(path for path, access in boundary.paths.items() if access is not Access.WRITE)
    if guarded and (git := shutil.which("git", path=environ.get("PATH"))):
        unlisted = "" if checkout else listed(placeholders)
        values = {"git": git, "root": root, "guarded": guarded, "unlisted": unlisted}
        opening = "".join(f"{name}={shlex.quote(value)}\n" for name, value in values.items())
        script = Path(__file__).with_name("git.sh").read_text()
        (place / "git").write_bytes(os.fsencode(f"#!/bin/sh\n{opening}{script}"))
        (place / "git").chmod(0o700)
        environ["PATH"] = f"{place}:{environ.get('PATH', os.defpath)}"
        if command[0] == git:
            command[0] = f"{place}/git"
    return launch._replace(command=command, environ=environ)
