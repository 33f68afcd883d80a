"""Finds what Git ignores, by asking Git where it can answer and else by reading its files."""

import os
import re
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ctxsieve.base.git import common_folder, git_folder

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# A repository's own settings can name a monitor program, and macOS would respell accented names.
_LIST_FILES = (
    *("git", "-c", "core.fsmonitor=false", "-c", "core.precomposeUnicode=false"),
    *("ls-files", "-z", "--others", "--exclude-standard"),
)


class _ByGit(NamedTuple):
    """Paths here are absolute, and a folder's ends with a slash."""

    base: str
    wanted_files: frozenset[str]
    ignored_folders: frozenset[str]

    def covers(self, path: str) -> bool:
        name = path[len(self.base) :]
        return name in self.ignored_folders if name[-1] == "/" else name not in self.wanted_files

    def inside(self, folder: str) -> "_ByGit":
        return self


class _ByRules(NamedTuple):
    specs: tuple[tuple[str, "GitIgnoreSpec"], ...] = ()
    """Each set of rules follows the folder that it applies to. The innermost comes first."""

    def covers(self, path: str) -> bool:
        verdicts = (spec.check_file(path[len(base) :]).include for base, spec in self.specs)
        return next((verdict for verdict in verdicts if verdict is not None), False)

    def inside(self, folder: str) -> "_ByRules":
        """Add the rules of the `.gitignore` in `folder`."""
        return _ByRules(((folder, patterns(_lines(Path(folder, ".gitignore")))), *self.specs))


Ignores = _ByGit | _ByRules


def for_folder(folder: str, root: Path, environ: Mapping[str, str]) -> Ignores:
    """Find what is ignored below `folder`. Rules that ignore the folder itself do not count."""
    if _checkout(Path(folder)) and (known := _ask_git(folder, environ)):
        return known
    specs = []
    for base, file in _outer_rules(Path(folder), root):
        if lines := _lines(file):
            start = os.path.join(base, "").replace(os.sep, "/")
            name = folder[len(start) :]
            lines = [line for line in lines if not (name and patterns([line]).match_file(name))]
            specs.append((start, patterns(lines)))
    return _ByRules(tuple(specs))


def depends_on(folder: Path, root: Path) -> list[Path]:
    """Return the files above `folder` that decide what is ignored. `git add -f` edits the index."""
    index = git_folder(_checkout(folder) or root) / "index"
    return [index, *(file for _, file in _outer_rules(folder, root))]


def _outer_rules(folder: Path, root: Path) -> list[tuple[Path, Path]]:
    """Return the ignore files above `folder`, each paired with the folder that it applies to."""
    top = _checkout(folder) or root
    above = [(each, each / ".gitignore") for each in folder.parents if each.is_relative_to(top)]
    if folder.is_relative_to(top):
        above.append((top, common_folder(top) / "info/exclude"))
    return above


def patterns(lines: Iterable[str]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec  # It is slow to import, and most checkouts never need it.

    return GitIgnoreSpec.from_lines(lines)


def is_pattern(line: str) -> bool:
    try:
        patterns([line])
    except (ValueError, re.error):
        return False
    return True


def _checkout(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)


def _ask_git(folder: str, environ: Mapping[str, str]) -> _ByGit | None:
    def listed(*options: str) -> frozenset[str]:
        output = subprocess.check_output(
            [*_LIST_FILES, *options],
            cwd=folder,
            env=environ,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        return frozenset(os.fsdecode(output).split("\0")[:-1])

    try:
        wanted, ignored = listed("--cached"), listed("--ignored", "--directory")
    except (OSError, subprocess.CalledProcessError):
        return None
    if "./" in ignored:
        return None
    # Git also lists a folder in which all files so far are ignored, though the next may not be.
    holders = {name.rstrip("/").rpartition("/")[0] + "/" for name in ignored}
    return _ByGit(folder, wanted, ignored - holders)


def _lines(file: Path) -> list[str]:
    """Like Git, this passes over a file that cannot be read and a line that is no pattern."""
    try:
        return list(filter(is_pattern, file.read_text("utf-8-sig", "replace").splitlines()))
    except OSError:
        return []
