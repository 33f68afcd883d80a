"""What a user's hook may print, as far as its command line and its scripts show."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from ctxsieve.hosts.commands import started
from ctxsieve.shell.invocations import bare
from ctxsieve.shell.syntax import TooIntricate, split

# None of them knows of hooks, so each prints only what the command line tells it to.
_PLAIN_PROGRAMS = (
    ": . [ [[ afplay awk basename cat cd cut date dirname echo exit export false git grep head jq"
    " logger mkdir notify-send osascript paplay printf read say sed set sleep sort source tail tee"
    " terminal-notifier test touch tr true wc"
    " biome black clang-format eslint flake8 gofmt goimports isort jest lint-staged markdownlint"
    " mypy oxlint prettier pyright pytest rubocop ruff rustfmt shellcheck shfmt stylelint tsc"
    " vitest"
)
_SCRIPT_SUFFIXES = (".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1")
_MOST_SCRIPTS = 50  # reading more would hold up the agent, so such a hook counts as unknown


def may_print(pattern: str, line: str, folder: Path, variables: Mapping[str, str]) -> bool:
    """Whether the command `line`, run in `folder`, could print something that has `pattern`."""
    try:
        commands = split(line)
    except TooIntricate:
        return True
    for command in commands:
        if not command.words or {"1", "&"} & {*command.outputs.values()}:
            continue
        program = started(bare(command))
        paths = [folder / _expanded(word, variables) for word in command.words]
        scripts = [path for path in paths if _is_script(path)]
        is_known = not program or program[0] in _PLAIN_PROGRAMS.split()
        if not (scripts or is_known or program[:2] == ["ctxsieve", "hook"]):
            return True
        said = " ".join([*command.words, *command.documents])
        if re.search(pattern, said) or _any_source_has(pattern, scripts):
            return True
    return False


def _expanded(word: str, variables: Mapping[str, str]) -> str:
    return os.path.expanduser(re.sub(r"\$\{?(\w+)\}?", lambda m: variables.get(m[1], m[0]), word))


def _is_script(path: Path) -> bool:
    if not os.path.isfile(path):
        return False
    with path.open("rb") as file:
        return path.suffix in _SCRIPT_SUFFIXES or file.read(2) == b"#!"


def _any_source_has(pattern: str, scripts: list[Path]) -> bool:
    """Looks through `scripts`, and through the scripts beside them that they bring in."""
    found = [*scripts]
    for script in found:
        source = script.read_text("utf-8", "replace")
        if len(found) > _MOST_SCRIPTS or re.search(pattern, source):
            return True
        found += [path for path in _neighbours_named(script, source) if path not in found]
    return False


def _neighbours_named(script: Path, source: str) -> Iterator[Path]:
    imports = re.findall(r"(?m)^.*(?:\b(?:import|require|source|from)\b|^\s*\. ).*", source)
    imported = {*re.findall(r"[\w-]+", " ".join(imports))}
    for path in script.parent.iterdir():
        if path.is_dir() and path.name in imported:
            yield from (inner for inner in path.glob("*") if inner.suffix in _SCRIPT_SUFFIXES)
        elif path.suffix in _SCRIPT_SUFFIXES and (path.stem in imported or path.name in source):
            yield path
