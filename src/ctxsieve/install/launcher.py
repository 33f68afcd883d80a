"""How a host is to start this copy of ctxsieve."""

import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.settings import Settings, load_settings
from ctxsieve.hosts.records import Host

STORE_VARIABLE = "CTXSIEVE_DIR"


class Launcher(NamedTuple):
    program: list[str]
    """By its full path, since an editor seldom has the PATH of a shell."""
    variables: dict[str, str]
    """For the server. Many hosts keep their own environment from it, but not from hooks."""

    @property
    def pins(self) -> list[str]:
        """Arguments that make a hook use the server's store."""
        store = self.variables.get(STORE_VARIABLE)
        return [f"{STORE_VARIABLE}={store}"] if store else []

    def hook(self, host: Host, event: str) -> list[str]:
        return [*self.program, "hook", host.id, event.lower(), *self.pins]


def launcher(host: Host, settings: Settings, present: Mapping[str, str]) -> Launcher:
    """`present` is what the host's settings already give the server."""
    script = shutil.which("ctxsieve", path=Path(sys.executable).parent)
    program = [script] if script else [sys.executable, "-P", "-m", "ctxsieve"]
    variables = {"CTXSIEVE_PLATFORM": host.id}
    if host.workspace:
        variables[host.workspace] = "${workspaceFolder}"
    unaided = load_settings({"HOME": str(settings.home)})
    if settings.dir != unaided.dir:
        variables[STORE_VARIABLE] = str(settings.dir)
    elif store := present.get(STORE_VARIABLE) or present.get("CONTEXT_MODE_DIR"):
        variables[STORE_VARIABLE] = store
    if settings.cache_dir != unaided.cache_dir:
        variables["CTXSIEVE_CACHE_DIR"] = str(settings.cache_dir)
    return Launcher(program, variables)


def command_line(words: list[str]) -> str:
    if sys.platform == "win32":  # forward slashes suit cmd, PowerShell and Git Bash alike
        return subprocess.list2cmdline([word.replace("\\", "/") for word in words])
    return shlex.join(words)
