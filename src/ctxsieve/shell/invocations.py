"""Finds the programs that a script starts, also through wrappers and inner shells."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import dropwhile, pairwise, takewhile

from ctxsieve.shell import powershell
from ctxsieve.shell.syntax import Command, TooComplex, split

MAX_LAYERS = 10
"""A command may have this many wrappers and inner shells, since each means reading it again."""

# These programs run their arguments. Each is listed with its options that take a separate value.
_WRAPPERS = {
    **dict.fromkeys(("builtin", "command", "noglob", "nohup", "setsid"), ""),
    "doas": "-u -C",
    "env": "-u -C --unset --chdir",
    "exec": "-a",
    "ionice": "-c -n",
    "nice": "-n --adjustment",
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
    """Yield each command of a script, as written and then with each wrapper taken off."""
    for command in split(script):
        yield from _unwrapped(command, layer)


def bare(command: Command) -> list[str]:
    """Give the program and its arguments, without assignments, wrappers or the program's folder."""
    words = command.words
    for _ in range(MAX_LAYERS):
        if not words or not (inner := _wrapped(words)):
            break
        words = inner
    return words


def assigned(script: str, name: str) -> str | None:
    """Find the value that `script` gives a variable before a command, or by `env` or `export`."""
    prefix = f"{name}="
    if prefix not in script:
        return None
    with suppress(TooComplex):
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
        raise TooComplex(MAX_LAYERS, "wrappers")
    yield command
    if not command.words:
        return
    for words in filter(None, (_wrapped(command.words), *_run_by_find(command.words))):
        yield from _unwrapped(command._replace(words=words, inputs=[], outputs={}), layer + 1)
    for script in _inner_scripts(command):
        yield from invocations(script, layer + 1)


def _wrapped(words: list[str]) -> list[str]:
    """Take the outermost layer off a command. The result is empty if there is no layer."""
    program, *arguments = words
    if is_assignment(program):
        return list(dropwhile(is_assignment, words))
    if program.startswith(("$", "`")) and re.fullmatch(_EXPANSION, program):
        return arguments  # As in `$SUDO rm`, the variable may be empty or name a wrapper.
    if "/" in program:
        return [program.rpartition("/")[2], *arguments]
    if program in _WRAPPERS and words[:2] not in (["command", "-v"], ["command", "-V"]):
        start = 0
        while start < len(arguments) and arguments[start].startswith("-"):
            start += 2 if arguments[start] in _WRAPPERS[program].split() else 1
        return arguments[start + 1 :] if program == "timeout" else arguments[start:]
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
