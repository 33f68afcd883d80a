"""What a script starts, seen through wrappers, inner shells and other languages' process calls."""

import re
import shlex
from collections.abc import Iterator
from itertools import pairwise

from ctxsieve.base.errors import UserError
from ctxsieve.shell.syntax import Command, split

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
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*+\+?=")
_EXPANSION = re.compile(r"(?s)\$\w+|\$[{(].*[})]|`.*`")
_SCRIPT_OPTION = re.compile(r"-(?=[a-z]*c)[a-z]+")

_STRING = r"""[rbfu@$]{0,2}(?:"{3}.*?"{3}|'{3}.*?'{3}|%s)""" % "|".join(  # noqa: UP031
    rf"{quote}(?:[^{quote}\\]|\\.)*+{quote}" for quote in "\"'`"
)
_PROCESS_CALL = (
    r"\b(?:system2?|[Pp]open[23]?|exec(?:File)?(?:Sync)?|spawn(?:Sync)?|shell_exec|passthru"
    r"|proc_open|subprocess\.(?:run|call)|check_(?:call|output)|get(?:status)?output"
    r"|create_subprocess_(?:shell|exec)|capture[23]e?|exec\.Command(?:Context)?|Command::new"
    r"|System\.(?:cmd|shell)|Process\.Start)"
)
_BETWEEN_ARGUMENTS = r"(?:[\s,(\[\]&]|\)\s*\.args?\(|args=|ctx,|c\()*+"
_BACKTICK_LANGUAGES = ("ruby", "perl", "php")


def invocations(script: str, layer: int = 0) -> Iterator[Command]:
    """Each command of a shell script, as written and then with each wrapper taken off."""
    for command in split(script):
        yield from _unwrapped(command, layer)


def embedded_scripts(language: str, code: str) -> Iterator[str]:
    """The literal commands that `code` hands to its language's usual process calls."""
    for call in re.finditer(rf"(?s){_PROCESS_CALL}((?:{_BETWEEN_ARGUMENTS}{_STRING})++)", code):
        words = [_literal(string) for string in re.findall(f"(?s){_STRING}", call[1])]
        # The call takes either a script, or a program and its arguments.
        yield words[0]
        yield shlex.join(words)
    if language in _BACKTICK_LANGUAGES:
        for quoted in re.finditer(r"`([^`\n]+)`|(?:%|\bq)x[({]([^(){}\n]+)", code):
            yield quoted[1] or quoted[2]


def _literal(string: str) -> str:
    quoted = string.lstrip("rbfu@$")
    width = 3 if quoted.startswith(('"""', "'''")) else 1
    return re.sub(r"\\([\"'`\\])", r"\1", quoted[width:-width].replace("\\n", "\n"))


def _unwrapped(command: Command, layer: int) -> Iterator[Command]:
    if layer > MAX_LAYERS:
        raise UserError(
            f"the command has more than {MAX_LAYERS} wrappers: deny rules cannot be checked"
        )
    yield command
    if not command.words:
        return
    for words in _inner_commands(command.words):
        yield from _unwrapped(Command(words, documents=command.documents), layer + 1)
    for script in _inner_scripts(command):
        yield from invocations(script, layer + 1)


def _inner_commands(words: list[str]) -> Iterator[list[str]]:
    program, *arguments = words
    if _ASSIGNMENT.match(program):
        start = next((n for n, word in enumerate(words) if not _ASSIGNMENT.match(word)), len(words))
        yield words[start:]
    elif _EXPANSION.fullmatch(program):
        yield arguments  # as in `$SUDO rm`, it may be empty or a wrapper
    elif "/" in program:
        yield [program.rpartition("/")[2], *arguments]
    elif program == "find":
        inner: list[str] | None = None
        for word in (*arguments, ";"):
            if inner is None:
                inner = [] if word in ("-exec", "-execdir", "-ok", "-okdir") else None
            elif word in (";", "+"):
                yield inner
                inner = None
            else:
                inner.append(word)
    elif program in _WRAPPERS and words[:2] not in (["command", "-v"], ["command", "-V"]):
        start = 0
        while start < len(arguments) and arguments[start].startswith("-"):
            start += 2 if arguments[start] in _WRAPPERS[program].split() else 1
        yield arguments[start + (program == "timeout") :]


def _inner_scripts(command: Command) -> Iterator[str]:
    program, *arguments = command.words
    if program == "eval":
        yield " ".join(arguments)
    elif program == "trap":
        yield from arguments[:1]
    elif program in _SHELLS:
        yield from command.documents
        yield from (
            word for option, word in pairwise(arguments) if _SCRIPT_OPTION.fullmatch(option)
        )
