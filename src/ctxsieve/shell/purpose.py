"""Guesses from its programs what a shell command is for. Nothing is refused on such a guess."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from ctxsieve.shell.invocations import bare
from ctxsieve.shell.syntax import Command, TooComplex, split


def words_of(text: str) -> frozenset[str]:
    return frozenset(text.split())


_READERS = words_of(
    "cat bat tac nl less more head tail sed awk gawk grep egrep fgrep rg ag ack jq yq cut sort uniq"
    " wc column diff comm xxd od hexdump zcat zgrep man ls find fd tree"
    " get-content gc get-childitem gci dir select-string sls select-object select"
)
_QUIET = words_of(
    "cd pushd popd echo printf export source . set true : exit for sleep pwd mkdir rm cp mv touch"
    " chmod which command type test [ [[ stat pgrep cmp"
)
_INTERPRETERS = words_of("python python3 node ruby perl php")
_VERSION_CONTROL = words_of("git gh hg jj svn")
_READING_VERBS = words_of("diff show blame grep view status cat-file ls-files range-diff")
_RUNNERS = words_of("ssh docker kubectl bash sh zsh")
_PACKAGERS = words_of(
    "pip pip3 uv poetry conda npm pnpm yarn bun nvm pyenv cargo gem bundle apt apt-get brew"
)
_PACKAGE_VERBS = words_of("install uninstall add remove sync venv activate use ci")

Role = Literal["read", "inline", "quiet", "run"]
"""A pipeline shows chosen text, runs an inline script, prints little, or runs a program."""


class Part(NamedTuple):
    """One pipeline of a script."""

    role: Role
    stages: list[list[str]]
    """These are the words of each command. A last `tee` or `cat` is left out."""
    folder: Path

    @property
    def starts_program(self) -> bool:
        """Whether it runs something that could fail, though a filter may follow."""
        first = self.stages[0]
        is_harmless = is_quiet(first) or handles_text(first) or first[0] in _VERSION_CONTROL
        return self.role == "run" or (self.role == "read" and not is_harmless)


def pipelines(script: str) -> list[list[Command]]:
    """List the script's own pipelines, without the commands that are substituted in them."""
    found: list[list[Command]] = []
    with suppress(TooComplex):
        for command in (each for each in split(script) if not each.substituted):
            if not found or found[-1][-1].ending not in ("|", "|&"):
                found.append([])
            found[-1].append(command)
    return found


def parts_of(script: str, folder: Path = Path()) -> list[Part]:
    """A host may give the folder that a script ended in, so a `cd` to nowhere is passed over."""
    parts = []
    for stages in pipelines(script):
        while len(stages) > 1 and _passes_all_on(bare(stages[-1])):
            stages.pop()
        first = bare(stages[0])
        if first[:1] in (["cd"], ["pushd"]):
            entered = os.path.normpath(folder / os.path.expanduser(first[-1]))
            folder = Path(entered) if os.path.isdir(entered) else folder
        parts.append(Part(_role(stages[-1]), [bare(stage) for stage in stages], folder))
    return parts


def asks_to_read(script: str) -> bool:
    """Whether all its output is text that the agent chose, such as a file or a filter's result."""
    roles = {part.role for part in parts_of(script)}
    return "run" not in roles and not roles <= {"quiet"}


def handles_text(words: list[str]) -> bool:
    """Whether the command only shows, filters or edits text."""
    program = words[0].lower()
    if program in _RUNNERS:
        return any(word.partition(" ")[0] in _READERS for word in words[1:])
    if program in _VERSION_CONTROL:
        chosen = any(word[:2] in ("-p", "-L", "-n") or word[1:].isdigit() for word in words)
        return bool(_READING_VERBS.intersection(words[1:5])) or ("log" in words and chosen)
    asks_for_help = "--help" in words or words[1:] in (["-h"], ["help"])
    return program in _READERS or asks_for_help or words[:2] == ["ctxsieve", "read"]


def is_quiet(words: list[str]) -> bool:
    """Whether the command prepares for others, and prints a line or two at most."""
    return not words or words[0] in _QUIET or words[:2] == ["sed", "-i"]


def installs(words: list[str]) -> bool:
    return words[0] in _PACKAGERS and not _PACKAGE_VERBS.isdisjoint(words[1:3])


def _passes_all_on(words: list[str]) -> bool:
    return words == ["cat"] or words[:1] == ["tee"]


def _role(command: Command) -> Role:
    words = bare(command)
    if is_quiet(words) or not {"1", "&"}.isdisjoint(command.outputs.values()):
        return "quiet"
    if words[0] in _INTERPRETERS and words[1:2] in ([], ["-"], ["-c"], ["-e"], ["-r"]):
        return "inline"
    return "read" if handles_text(words) else "run"
