"""Matches commands against Claude Code's `Bash(...)` rules and our own settings."""

import re
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

from ctxsieve.shell.invocations import invocations
from ctxsieve.shell.syntax import TooComplex, split


class CommandPattern:
    """Only `*` is special. A final ` *` or `:*` also stands for no arguments at all."""

    def __init__(self, pattern: str) -> None:
        pattern = " ".join(pattern.split())
        forms = {pattern[:-2] + " *" if pattern.endswith(":*") else pattern}
        if ("'" in pattern or '"' in pattern) and len(commands := split(*forms)) == 1:
            forms.add(" ".join(commands[0].words))  # Commands are compared without their quotes.
        self._forms = forms | {form.removesuffix(" *") for form in forms}

    def matches(self, line: str) -> bool:
        # Users keep dozens of rules. The plain start rules out most without compiling them.
        possible = (form for form in self._forms if line.startswith(form.partition("*")[0]))
        return any(fnmatchcase(line, re.sub(r"([?\[])", r"[\1]", form)) for form in possible)


def is_listed(script: str, listed: Sequence[str]) -> bool:
    """Whether `script` runs a command that starts with the words of one of `listed`."""
    if not listed:
        return False
    patterns = [CommandPattern(each if each.endswith("*") else f"{each} *") for each in listed]
    with suppress(TooComplex):
        lines = (" ".join(command.words) for command in invocations(script))
        return any(each.matches(line) for line in lines for each in patterns)
    return False
