"""What a script starts, seen through wrappers and inner shells."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import dropwhile, pairwise, takewhile

from ctxsieve.shell import powershell
from ctxsieve.shell.syntax import Command, TooIntricate, split

MAX_LAYERS = 10
"""Of wrappers and inner shells around one command. Each layer reads the command again."""

# Programs that run their arguments, each with its options that take a separate value.
_WRAPPERS = {
    "builtin": "",
    "command": "",
    "doas": "-u -C",
    "env": "-u -C --unset --chdir",
    "exec": "-a",
    "ionice": "-c -n",
    "nice": "-n --adjustment",
    "noglob": "",
    "nohup": "",
    "setsid": "",
    "stdbuf": "-i -o -e",
    "sudo": "-u -g -C -D -h -p -r -t -T -U --user --group",
    "time": "-f -o",
    "timeout": "-k -s --kill-after --signal",
    "watch": "-n --interval",
    "xargs": "-a -d -E -I -L -n -P -s",
}
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh")
_EXPANSION = r"(?s)\$\w+|\$[{(].*[})]|`.*`"
_SCRIPT_OPTION = r"-(?=[a-z]*c)[a-z]+"


def invocations(script: str, layer: int = 0) -> Iterator[Command]:
    """Each command of a shell script, as written and then with each wrapper taken off."""
    for command in split(script):
        yield from _unwrapped(command, layer)


def bare(command: Command) -> list[str]:
    """Its program and arguments, less assignments, wrappers and the program's folder."""
    words = command.words
    for _ in range(MAX_LAYERS):
        if not words or not (inner := _wrapped(words)):
            break
        words = inner
    return words


def assigned(script: str, name: str) -> str | None:
    """The value that `script` gives a variable in front of a command, with `env` or `export`."""
    prefix = f"{name}="
    if prefix not in script:
        return None
    with suppress(TooIntricate):
        for command in invocations(script):
            words = command.words
            given = words[1:] if words[:1] == ["export"] else takewhile(is_assignment, words)
            for word in given:
                if word.startswith(prefix):
                    return word.removeprefix(prefix)
    return None


def is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.removesuffix("+").isidentifier()


def _unwrapped(command: Command, layer: int) -> Iterator[Command]:
    if layer > MAX_LAYERS:
        raise TooIntricate(MAX_LAYERS, "wrappers")
    yield command
    if not command.words:
        return
    for words in filter(None, (_wrapped(command.words), *_run_by_find(command.words))):
        yield from _unwrapped(command._replace(words=words, inputs=[], outputs={}), layer + 1)
    for script in _inner_scripts(command):
        yield from invocations(script, layer + 1)


def _wrapped(words: list[str]) -> list[str]:
    """The command with its outermost layer taken off. Nothing if it has none."""
    program, *arguments = words
    if is_assignment(program):
        return list(dropwhile(is_assignment, words))
    if program.startswith(("$", "`")) and re.fullmatch(_EXPANSION, program):
        return arguments  # as in `$SUDO rm`, it may be empty or a wrapper
    if "/" in program:
        return [program.rpartition("/")[2], *arguments]
    if program in _WRAPPERS and words[:2] not in (["command", "-v"], ["command", "-V"]):
        start = 0
        while start < len(arguments) and arguments[start].startswith("-"):
            start += 2 if arguments[start] in _WRAPPERS[program].split() else 1
        return arguments[start + (program == "timeout") :]
    return []


def _run_by_find(words: list[str]) -> Iterator[list[str]]:
    remaining = iter(words if words[0] == "find" else ())
    for word in remaining:
        if word in ("-exec", "-execdir", "-ok", "-okdir"):
            yield list(takewhile(lambda word: word not in (";", "+"), remaining))


def _inner_scripts(command: Command) -> Iterator[str]:
    program, *arguments = command.words
    if program == "eval":
        yield " ".join(arguments)
    elif program == "trap":
        yield from arguments[:1]
    elif program in _SHELLS:
        yield from command.documents
        yield from (
            word for option, word in pairwise(arguments) if re.fullmatch(_SCRIPT_OPTION, option)
        )
    elif powershell.is_powershell(program):
        yield from map(powershell.as_posix, (*command.documents, powershell.script_in(arguments)))
