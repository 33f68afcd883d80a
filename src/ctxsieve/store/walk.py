"""Chooses the files of a folder to index."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from ctxsieve.base.errors import UserError

_EXTENSIONS = "md mdx txt json yaml yml ts tsx js jsx py rs go sh".split()  # noqa: SIM905
_NEVER = frozenset(
    ("node_modules", ".git", "dist", "build", ".next", "coverage", ".venv", "__pycache__")
)


class Selection(NamedTuple):
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    """Both are patterns as in .gitignore."""
    extensions: Sequence[str] = ()
    max_depth: int = 5
    max_files: int = 200
    respect_gitignore: bool = True
    follow_symlinks: bool = False


def walk(top: Path, selection: Selection) -> tuple[list[Path], bool]:
    """The chosen files in name order, and whether `max_files` left some out."""
    found = list(islice(_files(top, selection), selection.max_files + 1))
    return found[: selection.max_files], len(found) > selection.max_files


def _files(top: Path, selection: Selection) -> Iterator[Path]:
    if bad := [line for line in (*selection.include, *selection.exclude) if not _is_pattern(line)]:
        raise UserError(f"{bad[0]!r} is not a pattern as in .gitignore")
    include = GitIgnoreSpec.from_lines(selection.include)
    exclude = GitIgnoreSpec.from_lines(selection.exclude)
    # Whoever names files by pattern does not also want the default extensions to apply.
    named = ",".join(selection.extensions).replace(",", " ").split()
    extensions = named or (() if selection.include else _EXTENSIONS)
    endings = tuple(f".{extension.lstrip('*.').lower()}" for extension in extensions) or ("",)
    inside = top.resolve()
    visited = {inside}

    def visit(
        folder: Path, depth: int, ignores: list[tuple[Path, GitIgnoreSpec]]
    ) -> Iterator[Path]:
        if selection.respect_gitignore and (file := folder / ".gitignore").is_file():
            lines = file.read_text("utf-8-sig", "replace").splitlines()
            # Git passes over a line that is no pattern.
            ignores = [(folder, GitIgnoreSpec.from_lines(filter(_is_pattern, lines))), *ignores]
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            path, slash = Path(entry), "/" * entry.is_dir()
            relative = path.relative_to(top).as_posix() + slash
            verdicts = (
                spec.check_file(path.relative_to(base).as_posix() + slash).include
                for base, spec in ignores
            )
            is_ignored = next((verdict for verdict in verdicts if verdict is not None), False)
            if is_ignored or entry.name in _NEVER or exclude.match_file(relative):
                continue
            if entry.is_symlink() and not (
                selection.follow_symlinks
                and path.exists()
                and path.resolve().is_relative_to(inside)
            ):
                continue
            if not slash:
                wanted = not selection.include or include.match_file(relative)
                if wanted and entry.name.lower().endswith(endings):
                    yield path
            elif (
                depth < selection.max_depth
                and os.access(path, os.R_OK)
                and path.resolve() not in visited
            ):
                visited.add(path.resolve())
                yield from visit(path, depth + 1, ignores)

    return visit(top, 0, [])


def _is_pattern(line: str) -> bool:
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True
