"""Works out which program a hook's command line starts."""

import re
import shlex
from itertools import dropwhile

from ctxsieve.hosts.wire import Json, first

# Each of these starts the package or module that follows its options, and perhaps a verb.
_RUNNERS = r"npx|pnpx|bunx|uvx|npm|pnpm|yarn|bun|uv|pipx|poetry|py|python[\d.]*"
_VERBS = ("exec", "dlx", "run", "x", "tool")


def command_in(entry: Json) -> str:
    """Find a hook's command line, whichever way its host has it written down."""
    action = entry["action"] if isinstance(entry.get("action"), dict) else entry
    line = str(first(action, "command", "bash", "powershell", "exec"))
    if isinstance(arguments := action.get("args"), list):
        return shlex.join([line, *map(str, arguments)])
    # Our reader of POSIX syntax knows neither PowerShell's call operator nor Windows' separators.
    return re.sub(r"\\(?=\w)", "/", line.removeprefix("& "))


def started(words: list[str]) -> list[str]:
    """Give the program's bare name and arguments: `npx -y a@1 b` and `/bin/A.EXE b` are `a b`."""
    while words:
        name = re.sub(r"\.(exe|cmd)$|(?<=.)@.*", "", words[0].rpartition("/")[2].lower())
        if not re.fullmatch(_RUNNERS, name):
            return [name, *words[1:]]
        words = list(dropwhile(lambda word: word[:1] == "-" or word in _VERBS, words[1:]))
    return []
