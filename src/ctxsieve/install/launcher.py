"""How a host is to start this copy of ctxsieve."""

import re
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.errors import UserError
from ctxsieve.base.settings import Settings, load_settings
from ctxsieve.hosts.host import Host

STORE_VARIABLE = "CTXSIEVE_DIR"
PLATFORM_VARIABLE = "CTXSIEVE_PLATFORM"


class Launcher(NamedTuple):
    program: list[str]
    """It is named by its full path, since an editor seldom has the PATH of a shell."""
    variables: dict[str, str]
    """The server gets these. Many hosts hide their own environment from it, but not from hooks."""

    @property
    def pins(self) -> list[str]:
        """These arguments make a hook use the server's store."""
        store = self.variables.get(STORE_VARIABLE)
        return [f"{STORE_VARIABLE}={store}"] if store else []

    def hook(self, host: Host, event: str) -> list[str]:
        return [*self.program, "hook", host.id, event.lower(), *self.pins]


def launcher(host: Host, settings: Settings, present: Mapping[str, str]) -> Launcher:
    """`present` is what the host's settings already give the server."""
    # We avoid ctxsieve.exe, which costs a process and cannot be upgraded while a host runs it.
    script = Path(sys.executable).with_name("ctxsieve")
    program = [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "ctxsieve"]
    variables = {PLATFORM_VARIABLE: host.id, **host.server_variables}
    defaults = load_settings({"HOME": str(settings.home)})
    if settings.dir != defaults.dir:
        variables[STORE_VARIABLE] = str(settings.dir)
    elif store := present.get(STORE_VARIABLE) or present.get("CONTEXT_MODE_DIR"):
        variables[STORE_VARIABLE] = store
    if settings.cache_dir != defaults.cache_dir:
        variables["CTXSIEVE_CACHE_DIR"] = str(settings.cache_dir)
    return Launcher(program, variables)


def command_line(words: list[str]) -> str:
    return " ".join(map(windows_word if sys.platform == "win32" else shlex.quote, words))


def windows_word(word: str) -> str:
    """Spell a word so that cmd, PowerShell and Git Bash read it alike, since hosts use any of them.

    To PowerShell a line that opens with a quote is a string, not a command. So the quote opens
    after the drive: C:/"Program Files/ctxsieve.exe".
    """
    if unquotable := re.search(r'["$%`]', word):
        raise UserError(f"a hook cannot be started with {unquotable[0]} in a path: {word}")
    plain, rest = re.findall(r"(.*?:/)?(.+)", word.replace("\\", "/"))[0]
    return f"{plain}{rest}" if re.fullmatch(r"[\w./:=~-]+", rest) else f'{plain}"{rest}"'
