"""Finds what Git ignores, by asking Git where it can answer and else by reading its files.

Paths here are absolute and have forward slashes, and a folder's path ends with one.
"""

import os
import re
import subprocess
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ctxsieve.base.git import common_folder, git_folder

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# A repository's own settings can name a monitor program, and macOS would respell accented names.
_LIST_IGNORED = (
    *("git", "-c", "core.fsmonitor=false", "-c", "core.precomposeUnicode=false"),
    *("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"),
)


def matcher(folder: str, root: Path, environ: Mapping[str, str]) -> Callable[[str], bool]:
    """Return a test for the paths below `folder`. Rules that ignore all of it do not count."""
    if _checkout(Path(folder)):
        with suppress(OSError, subprocess.CalledProcessError):
            if folder + "./" not in (listed := _ask_git(folder, environ)):
                return listed.__contains__

    @cache
    def rules_in(parent: str) -> list[tuple[str, "GitIgnoreSpec"]]:
        """Each set of rules comes with the folder that it applies to, the innermost first."""
        own = (parent, patterns(_lines(Path(parent, ".gitignore"))))
        if parent != folder:
            return [own, *rules_in(_parent(parent))]
        rules = [own]
        for base, file in _outer_files(Path(folder), root):
            start = os.path.join(base, "").replace(os.sep, "/")
            name = folder.removeprefix(start)
            lines = [x for x in _lines(file) if not (name and patterns([x]).match_file(name))]
            rules.append((start, patterns(lines)))
        return rules

    def is_ignored(path: str) -> bool:
        rules = rules_in(_parent(path))
        verdicts = (spec.check_file(path.removeprefix(base)).include for base, spec in rules)
        return next((verdict for verdict in verdicts if verdict is not None), False)

    return is_ignored


def depends_on(folder: Path, root: Path) -> list[Path]:
    """Return the files above `folder` that decide what is ignored. `git add -f` edits the index."""
    index = git_folder(_checkout(folder) or root) / "index"
    return [index, *(file for _, file in _outer_files(folder, root))]


def patterns(lines: Iterable[str]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec  # It is slow to import, and most checkouts never need it.

    return GitIgnoreSpec.from_lines(lines)


def is_pattern(line: str) -> bool:
    try:
        patterns([line])
    except (ValueError, re.error):
        return False
    return True


def _ask_git(folder: str, environ: Mapping[str, str]) -> set[str]:
    nothing = subprocess.DEVNULL
    output = subprocess.check_output(
        _LIST_IGNORED, cwd=folder, env=environ, stdin=nothing, stderr=nothing
    )
    ignored = {folder + name for name in os.fsdecode(output).split("\0")[:-1]}
    # Git also lists a folder in which all files so far are ignored, though the next may not be.
    return ignored - set(map(_parent, ignored))


def _outer_files(folder: Path, root: Path) -> list[tuple[Path, Path]]:
    """Return the ignore files above `folder`, each after the folder that it applies to."""
    top = _checkout(folder) or root
    above = [(each, each / ".gitignore") for each in folder.parents if each.is_relative_to(top)]
    if folder.is_relative_to(top):
        above.append((top, common_folder(top) / "info/exclude"))
    return above


def _checkout(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)


def _parent(path: str) -> str:
    return path.rstrip("/").rpartition("/")[0] + "/"


def _lines(file: Path) -> list[str]:
    """Like Git, this passes over a file that cannot be read and a line that is no pattern."""
    try:
        return list(filter(is_pattern, file.read_text("utf-8-sig", "replace").splitlines()))
    except OSError:
        return []
