"""Applies the host's permission rules to commands, paths and URLs, as Claude Code does."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from glob import iglob
from itertools import islice
from pathlib import Path
from typing import Literal

from ctxsieve.base.errors import UserError
from ctxsieve.base.project import Project
from ctxsieve.base.settings import Settings
from ctxsieve.hosts.settings import SettingsFile, settings_files, strings, values
from ctxsieve.policy.domains import covers_host, host_name
from ctxsieve.policy.paths import IGNORES_CASE, PathRule, path_rules, posix, spellings
from ctxsieve.policy.permissions import Permission, Verdict, read_permissions
from ctxsieve.shell import powershell
from ctxsieve.shell.embedded import embedded_scripts
from ctxsieve.shell.files import files_read, files_written
from ctxsieve.shell.invocations import invocations
from ctxsieve.shell.patterns import CommandPattern

FileTool = Literal["Read", "Edit"]

_MAX_GLOB_MATCHES = 10_000  # This makes us refuse `cat /*/*/*/*` quickly.


class Refusal(UserError):
    """A rule covers what was asked for."""

    def __init__(self, what: str, rule: Permission) -> None:
        how = "is denied by" if rule.verdict == "deny" else "needs a call of its own, under"
        super().__init__(f"{what} {how} the rule {rule.text} in {rule.source.file}")


class Rules:
    """Holds the rules with one verdict. A check raises `Refusal` for what one of them covers."""

    def __init__(
        self, project: Project, home: Path, files: tuple[SettingsFile, ...], verdict: Verdict
    ) -> None:
        self._project, self._home, self._files = project, home, files
        permissions = (each for source in files for each in read_permissions(source))
        self._permissions = [each for each in permissions if each.verdict == verdict]

    @cached_property
    def restricts_code(self) -> bool:
        """Whether `check_code` has anything to check."""
        return any(map(self._for, ("Bash", "PowerShell", "Read", "Edit")))

    @cached_property
    def restricts_reading(self) -> bool:
        """Whether `check_read` has anything to check."""
        return bool(self._for("Read") or self._asking._for("Read"))

    @cached_property
    def path_rules(self) -> dict[FileTool, list[PathRule]]:
        tools: tuple[FileTool, ...] = ("Read", "Edit")
        return {tool: path_rules(self._for(tool), self._project, self._home) for tool in tools}

    def check_code(self, language: str, code: str, cwd: Path | None = None) -> None:
        """Check a script, or in another language the commands that its code spells out."""
        if self.restricts_code:
            self._check_line("")  # A rule against every command leaves no way to run code.
            if language == "powershell":
                language, code = "shell", powershell.as_posix(code)
            for script in [code] if language == "shell" else embedded_scripts(language, code):
                self.check_command(script, cwd)

    def check_command(self, script: str, cwd: Path | None = None) -> None:
        """Check each command in `script`, and the files that it plainly reads or writes."""
        if not self.restricts_code:
            return
        self._check_line(script.strip())
        folder = start = cwd or self._project.workdir
        for command in invocations(script):
            if command.words:
                self._check_line(" ".join(command.words))
            if command.words[:1] == ["cd"]:
                folder = Path(os.path.normpath(folder / self._expanded(command.words[-1])))
                folder = folder if os.path.isdir(folder) else start
            if self._for("Read"):
                for path in self._paths(files_read(command), folder):
                    self.check_read(path)
            if self._for("Edit"):
                for path in self._paths(files_written(command), folder, new_too=True):
                    if rule := self._covering("Edit", path):
                        raise Refusal(f"writing {path}", rule)

    def check_read(self, path: Path, *, found_in: Path | None = None) -> None:
        """The user is asked only about what a call names, not about a file `found_in` a folder."""
        rule = self._covering("Read", path)
        if found_in and not rule and not self._asking._covering("Read", found_in):
            rule = self._asking._covering("Read", path)
        if rule:
            raise Refusal(f"reading {path}", rule)

    def denies_read(self, path: Path) -> bool:
        return self._covering("Read", path) is not None

    def check_inside(self, path: Path) -> None:
        """Refuse a file outside the project, or a link to one, unless the host may read it."""
        target = Path(os.path.realpath(path))
        added = values(self._files, "permissions", "additionalDirectories")
        names = (self._expanded(name) for setting in added for name in strings(setting.value))
        start = self._project.launched or self._project.workdir
        folders = ((start / name).resolve() for name in names)
        if self._project.holds(target) or any(map(target.is_relative_to, folders)):
            return
        if not _load(self._project, self._home, self._files, "allow")._covering("Read", target):
            raise UserError(
                f"{target} is outside the project {self._project.root}; "
                f"the allow rule Read(/{posix(target)}) in the host's settings would admit it"
            )

    def check_fetch(self, url: str, *, redirected_from: str = "") -> None:
        """The user is asked only about what a call names, not about where that redirects to."""
        rule = self._covering_url(url)
        if redirected_from and not rule and not self._asking._covering_url(redirected_from):
            rule = self._asking._covering_url(url)
        if rule:
            raise Refusal(f"fetching from {host_name(url)}", rule)

    def _for(self, tool: str) -> list[Permission]:
        return [each for each in self._permissions if each.is_for(tool)]

    @property
    def _asking(self) -> "Rules":
        return _load(self._project, self._home, self._files, "ask")

    @cached_property
    def _command_rules(self) -> list[tuple[Permission, CommandPattern, Callable[[str], str]]]:
        """Each rule has its pattern, and the function that spells a command as the pattern does."""
        bash = [(each, each.specifier or "*", _cased) for each in self._for("Bash")]
        # PowerShell's rules hold in any shell. One against it as a whole is about that program.
        others = [
            (each, pattern, powershell.canonical)
            for each in self._for("PowerShell")
            for pattern in ([each.specifier] if each.specifier else ["pwsh *", "powershell *"])
        ]
        return [(each, CommandPattern(spell(text)), spell) for each, text, spell in bash + others]

    def _check_line(self, line: str) -> None:
        for permission, pattern, spell in self._command_rules:
            if pattern.matches(spell(line)):
                raise Refusal("the command", permission)

    def _covering(self, tool: FileTool, path: Path) -> Permission | None:
        rules = self.path_rules[tool]
        names = spellings(self._project.workdir / path) if rules else ()
        return next((rule.permission for rule in rules if any(map(rule.covers, names))), None)

    def _covering_url(self, url: str) -> Permission | None:
        host = host_name(url)
        return next((each for each in self._for("WebFetch") if covers_host(each, host)), None)

    def _paths(self, words: Iterable[str], folder: Path, new_too: bool = False) -> Iterator[Path]:
        for word in (self._expanded(word) for word in words if "\0" not in word):
            names = list(islice(iglob(word, root_dir=folder), _MAX_GLOB_MATCHES + 1))
            if len(names) > _MAX_GLOB_MATCHES:
                raise UserError(
                    f"{word} matches over {_MAX_GLOB_MATCHES:,} files, too many to check against "
                    "the permission rules: narrow it"
                )
            yield from (folder / name for name in ([word] if new_too and not names else names))

    def _expanded(self, word: str) -> str:
        start, slash, rest = word.partition("/")
        return f"{self._home}{slash}{rest}" if start in ("~", "$HOME", "${HOME}") else word


def load_rules(settings: Settings, project: Project, verdict: Verdict = "deny") -> Rules:
    """Returns the rules in force now. Settings files are parsed again only when one has changed."""
    return _load(project, settings.home, settings_files(settings, project), verdict)


_load = lru_cache(maxsize=16)(Rules)


def _cased(line: str) -> str:
    return line.lower() if IGNORES_CASE else line
