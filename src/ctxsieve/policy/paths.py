"""Matches paths against `Read` and `Edit` rules: gitignore patterns with Claude Code's anchors."""

import os
import re
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.project import Project
from ctxsieve.policy.permissions import Permission

IGNORES_CASE = sys.platform in ("darwin", "win32")

_PLAIN_FOLDERS = r"(?:[^*?\[\\/]+/(?=.))*"


class PathRule(NamedTuple):
    permission: Permission
    folders: frozenset[str]
    """The pattern starts in these, as given and with links resolved. Each ends in a slash."""
    glob: str
    regex: re.Pattern[str]
    exceptions: tuple["PathRule", ...] = ()
    """These are the `!` rules that follow it in the same list."""

    def covers(self, path: str) -> bool:
        """`path` is spelled by `spellings`, which ends a folder with a slash."""
        path = _folded(path)
        folders = filter(path.startswith, map(_folded, self.folders))
        if not any(self.regex.search(path.removeprefix(folder)) for folder in folders):
            return False
        if not any(exception.covers(path) for exception in self.exceptions):
            return True
        # As in Git, nothing can be excepted from a folder that is covered as a whole.
        parent = path.rstrip("/").rpartition("/")[0] + "/"
        return parent != path and self.covers(parent)


def path_rules(permissions: Sequence[Permission], project: Project, home: Path) -> list[PathRule]:
    """`permissions` share a tool and a verdict, and are in the order of their files."""
    rules: list[PathRule] = []
    for at, permission in enumerate(permissions):
        pattern, anchor = permission.specifier or "//**", permission.source.anchor
        if pattern.startswith("//"):
            rules += _compiled(permission, pattern[1:], Path("/"))
        elif pattern.startswith("~/"):
            rules += _compiled(permission, pattern[1:], home)
        elif pattern.startswith("/"):
            rules += _compiled(permission, pattern, anchor)
            if permission.source.level != "user" and not anchor.is_relative_to(project.root):
                rules += _compiled(permission, pattern, project.root)  # The agent is in a worktree.
        elif not pattern.startswith("!"):
            exceptions = tuple(
                exception
                for later in permissions[at + 1 :]
                if later.specifier.startswith("!") and later.source == permission.source
                for exception in _relative(later, later.specifier[1:], project)
            )
            relative = _relative(permission, pattern, project)
            rules += (rule._replace(exceptions=exceptions) for rule in relative)
    return rules


def spellings(path: Path) -> set[str]:
    """Returns an absolute `path` as rules spell it, both as given and with its links resolved."""
    slash = "/" if os.path.isdir(path) else ""
    return {posix(form(path)).rstrip("/") + slash for form in (os.path.normpath, os.path.realpath)}


def posix(path: str | Path) -> str:
    """Rules spell C:\\Users as /c/Users."""
    drive, rest = os.path.splitdrive(path)
    return (f"/{drive[0].lower()}" if drive else "") + rest.replace(os.sep, "/")


def _relative(permission: Permission, pattern: str, project: Project) -> Iterator[PathRule]:
    yield from _compiled(permission, pattern, project.workdir, project.root)
    if project.launched:
        # The rule stays in force where the agent has come from, but for the worktree it is now in.
        left_behind = _compiled(permission, pattern, project.launched)
        yield from (rule for rule in left_behind if not rule.covers(f"{posix(project.root)}/"))


def _compiled(permission: Permission, pattern: str, *anchors: Path) -> Iterator[PathRule]:
    pattern = pattern.removeprefix("./")
    # Leading plain folders join the anchor, so that `..` and links among them are resolved.
    plain, glob = re.findall(f"(?s)^/?({_PLAIN_FOLDERS})(.*)", pattern)[0]
    yield _rule(permission, glob, [anchor / plain for anchor in anchors])
    # `private/**` restricts a folder of that name at any depth, but allows only the one at the top.
    name = pattern if permission.verdict == "allow" else pattern.removesuffix("/**")
    if name and "/" not in name.rstrip("/"):
        yield _rule(permission, f"**/{name}", anchors)


def _rule(permission: Permission, glob: str, anchors: Sequence[Path]) -> PathRule:
    # Hooks seldom need it. It is imported by its package, as two threads that start at different
    # modules of it can deadlock.
    import pathspec

    to_regex = pathspec.patterns.gitignore.basic.GitIgnoreBasicPattern.pattern_to_regex
    literal = f"^{re.escape(_folded(glob))}(?:/|$)"
    try:
        regex = re.compile(to_regex(f"/{_folded(glob)}")[0] or literal, re.DOTALL)
    except (ValueError, re.error):  # What is no pattern may still be a file's name.
        regex = re.compile(literal, re.DOTALL)
    folders = {name.rstrip("/") + "/" for anchor in anchors for name in spellings(anchor)}
    return PathRule(permission, frozenset(folders), glob, regex)


def _folded(name: str) -> str:
    """An accent can be written in one piece or two, and on a Mac both name the same file."""
    return unicodedata.normalize("NFC", name.lower() if IGNORES_CASE else name)
