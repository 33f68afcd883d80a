"""Applies the host's permission rules for Bash and Read, by Claude Code's ways of matching."""

import fnmatch
import glob
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.errors import UserError
from ctxsieve.base.project import Project
from ctxsieve.base.settings import Settings
from ctxsieve.hosts.settings import SettingsFile, settings_files
from ctxsieve.policy.permissions import Permission, read_permissions
from ctxsieve.shell.invocations import embedded_scripts, invocations
from ctxsieve.shell.syntax import Command, split

_MAX_GLOB_MATCHES = 10_000
_CASE = re.IGNORECASE if sys.platform in ("darwin", "win32") else re.NOFLAG
_PRINT_FILES = re.compile(
    r"z?cat|tac|nl|head|tail|less|more|cut|sort|uniq|paste|diff|strings|od|xxd|hexdump|base64"
    r"|cp|source|\."
)
_FILTER_FILES = re.compile(r"[ef]?grep|rg|sed|g?awk|jq|yq")  # the first operand is no file


class _Rule(NamedTuple):
    permission: Permission
    pattern: re.Pattern[str]
    anchors: tuple[str, ...] = ()
    """For Read: the folders that the pattern is relative to, each ending in a slash."""

    def covers(self, path: str) -> bool:
        return any(
            self.pattern.search(path[len(anchor) :])
            for anchor in self.anchors
            if path.startswith(anchor)
        )

    def refusal(self, what: object) -> UserError:
        rule = self.permission
        return UserError(f"{what} is denied by the rule {rule.text} in {rule.source.file}")


@dataclass(frozen=True)
class Rules:
    project: Project
    home: Path
    denied_commands: tuple[_Rule, ...]
    denied_reads: tuple[_Rule, ...]
    allowed_reads: tuple[_Rule, ...]

    def check_command(self, command: str, cwd: Path | None = None) -> None:
        """Refuse a script that runs a denied command, or plainly prints a denied file."""
        if not (self.denied_commands or self.denied_reads):
            return
        self._check_line(command.strip())
        folder = cwd or self.project.workdir
        for invocation in invocations(command):
            self._check_line(" ".join(invocation.words))
            if self.denied_reads:
                if invocation.words[:1] == ["cd"]:
                    folder = Path(os.path.normpath(folder / self._expanded(invocation.words[-1])))
                    folder = folder if os.path.isdir(folder) else cwd or self.project.workdir
                for word in _files_read(invocation):
                    for name in _matches(self._expanded(word), folder):
                        self.check_read(folder / name)

    def check_code(self, language: str, code: str, cwd: Path | None = None) -> None:
        if self.denied_commands or self.denied_reads:
            for script in [code] if language == "shell" else embedded_scripts(language, code):
                self.check_command(script, cwd)

    def check_read(self, path: Path) -> None:
        if rule := self._denial(path):
            raise rule.refusal(f"reading {path}")

    def denies_read(self, path: Path) -> bool:
        return self._denial(path) is not None

    def check_inside(self, path: Path) -> None:
        """Refuse a file outside the project, or a link to one, unless a rule allows reading it."""
        target = Path(os.path.realpath(path))
        allowed = any(rule.covers(_posix(target)) for rule in self.allowed_reads)
        if not (allowed or target.is_relative_to(self.project.root)):
            raise UserError(
                f"{target} is outside the project {self.project.root}; "
                f"the allow rule Read(/{_posix(target)}) in the host's settings would admit it"
            )

    def _check_line(self, line: str) -> None:
        for rule in self.denied_commands:
            if line and rule.pattern.match(line):
                raise rule.refusal("the command")

    def _denial(self, path: Path) -> _Rule | None:
        if not self.denied_reads:
            return None
        given = os.path.join(self.project.workdir, path)
        slash = "/" if os.path.isdir(given) else ""
        names = {_posix(form(given)) + slash for form in (os.path.normpath, os.path.realpath)}
        return next((rule for rule in self.denied_reads if any(map(rule.covers, names))), None)

    def _expanded(self, word: str) -> str:
        return re.sub(r"^(?:~|\$HOME|\$\{HOME\})(?=/|$)", lambda _: str(self.home), word)


def load_rules(settings: Settings, project: Project) -> Rules:
    """The rules in force now. Settings files are parsed again only when one has changed."""
    return _compile(project, settings.home, settings_files(settings, project))


@lru_cache(maxsize=4)
def _compile(project: Project, home: Path, found: tuple[SettingsFile, ...]) -> Rules:
    permissions = [permission for source in found for permission in read_permissions(source)]

    def select(verdict: str, tool: str) -> Iterator[Permission]:
        return (each for each in permissions if (each.verdict, each.tool) == (verdict, tool))

    return Rules(
        project,
        home,
        tuple(map(_command_rule, select("deny", "Bash"))),
        tuple(_read_rule(each, project, home) for each in select("deny", "Read")),
        tuple(_read_rule(each, project, home) for each in select("allow", "Read")),
    )


def _command_rule(permission: Permission) -> _Rule:
    wanted = re.sub(r":\*$", " *", " ".join(permission.specifier.split()) or "*")
    # Only `*` is special, and a final ` *` also stands for no arguments at all.
    forms = {wanted}
    if re.search("['\"]", wanted) and len(commands := split(wanted)) == 1:
        forms.add(" ".join(commands[0].words))  # commands are compared without their quotes
    forms |= {form.removesuffix(" *") for form in forms}
    patterns = (fnmatch.translate(re.sub(r"([?\[])", r"[\1]", form)) for form in forms)
    return _Rule(permission, re.compile("|".join(patterns), _CASE))


def _read_rule(permission: Permission, project: Project, home: Path) -> _Rule:
    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    pattern = permission.specifier or "//**"
    folders = [project.workdir, project.root]
    if pattern.startswith("//"):
        pattern, folders = pattern[1:], [Path("/")]
    elif pattern.startswith("~/"):
        pattern, folders = pattern[1:], [home]
    elif pattern.startswith("/"):
        folders = [permission.source.anchor]
    pattern = pattern.removeprefix("./")
    if "/" in pattern.rstrip("/"):
        # Leading plain folders join the anchor, so that `..` and links among them are resolved.
        plain, pattern = re.findall(r"(?s)^/?((?:[^*?\[\\/]+/)*)(.+)", pattern)[0]
        pattern, folders = f"/{pattern}", [folder / plain for folder in folders]
    else:
        pattern = f"**/{pattern}"  # the same to git, except that a leading # is no comment
    anchors = {
        _posix(form(folder)).rstrip("/") + "/"
        for folder in folders
        for form in (os.path.normpath, os.path.realpath)
    }
    try:
        regex, _ = GitIgnoreBasicPattern.pattern_to_regex(pattern)
        compiled = re.compile(regex or "(?!)", _CASE | re.DOTALL)
    except (ValueError, re.error) as error:
        raise UserError(f"{permission.text} in {permission.source.file}: {error}") from error
    return _Rule(permission, compiled, tuple(anchors))


def _posix(path: str | Path) -> str:
    """Rules spell C:\\Users as /c/Users, and ignore case where the file system does."""
    drive, rest = os.path.splitdrive(path)
    name = (f"/{drive[0]}" if drive else "") + rest.replace(os.sep, "/")
    return name.lower() if _CASE else name


def _files_read(command: Command) -> list[str]:
    program, *arguments = command.words or [""]
    operands = [word for word in arguments if not word.startswith("-")]
    if _FILTER_FILES.fullmatch(program):
        return command.inputs + operands[1:]
    return command.inputs + (operands if _PRINT_FILES.fullmatch(program) else [])


def _matches(word: str, folder: Path) -> Iterator[str]:
    return islice(glob.iglob(word, root_dir=folder), _MAX_GLOB_MATCHES)
