"""Finds the commands that code in another language hands to a shell or a process call."""

import re
import shlex
from collections.abc import Iterator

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


def embedded_scripts(language: str, code: str) -> Iterator[str]:
    """Only literal strings in the language's usual process calls are seen."""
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
