"""Chooses the files of a folder to index, and notes what it leaves out."""

import os
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.errors import UserError
from ctxsieve.base.git import main_checkout
from ctxsieve.base.settings import Settings
from ctxsieve.store.files import ignores, skips
from ctxsieve.store.files.skips import Reason

MAX_FILES = 100_000
_SETTLED_NS = 100_000_000  # File times are coarse, so a change this recent can hide a second one.

Matcher = Callable[[str], bool]


class Selection(NamedTuple):
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    """`include` and `exclude` hold patterns as in `.gitignore`."""
    extensions: tuple[str, ...] = ()
    max_depth: int | None = None
    max_files: int | None = None
    respect_gitignore: bool = True
    follow_symlinks: bool = False

    @property
    def is_unrestricted(self) -> bool:
        narrowing = (self.include, self.exclude, "".join(self.extensions), self.max_files)
        return not any(narrowing) and self.max_depth is None

    @classmethod
    def of(cls, options: object) -> "Selection":
        """Take the fields from a tool's parameters or a command's arguments."""
        values = (getattr(options, name) for name in cls._fields)
        return cls._make(tuple(value) if isinstance(value, list) else value for value in values)


class Found(NamedTuple):
    """Names are relative to the folder, and a folder's ends with a slash."""

    files: list[str]
    left_out: dict[Reason, list[str]]
    inputs: dict[str, str]
    """These are the versions of the folders and ignore files on which the walk depended."""

    def is_current(self) -> bool:
        return list(map(version_of, self.inputs)) == list(self.inputs.values())


def version_of(path: str) -> str:
    """Return a text that changes when the file does, or an empty one if there is no file.

    `tar` and `mv` can keep a file's size and modification time, but not its change time and inode.
    """
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}:{status.st_size}"


def size_of(path: str) -> int:
    return int(version_of(path).rpartition(":")[2] or 0)


def walk(top: Path, selection: Selection, root: Path, settings: Settings) -> Found:
    """Choose files, in name order. Outside a checkout, ignore files count from `root` down."""
    return _Walk(top, selection, root, settings).found


class _Walk:
    def __init__(self, top: Path, selection: Selection, root: Path, settings: Settings) -> None:
        self.found = Found([], defaultdict(list), {})
        self._selection, self._root, self._settings = selection, root, settings
        self._top = os.path.join(top, "").replace(os.sep, "/")
        self._stores = settings.dir.as_posix()  # A store must not index its own files.
        self._started = time.time_ns()
        self._includes, self._excludes = _matcher(selection.include), _matcher(selection.exclude)
        self._named = {part for pattern in selection.include for part in pattern.split("/")}
        extensions = ",".join(selection.extensions).replace(",", " ").split()
        self._endings = tuple(f".{each.lstrip('*.').lower()}" for each in extensions)
        self._real_top = top.resolve()
        self._visited: set[str] = set()
        self._visit("", lambda path: False, is_asked_for=False)

    def _visit(self, name: str, is_ignored: Matcher, is_asked_for: bool) -> None:
        """`is_asked_for` is true below a usually skipped folder that `include` names."""
        folder = self._top + name
        self._depend_on(folder)
        try:
            entries = {entry.name: entry for entry in os.scandir(folder)}
        except OSError:
            self.found.left_out[Reason.UNREADABLE].append(name or "./")
            return
        if name and (reason := skips.of_entries(entries)):
            is_asked_for = is_asked_for or name.split("/")[-2] in self._named
            if not is_asked_for:
                self.found.left_out[reason].append(name)
                return
        if name and ".git" in entries and main_checkout(Path(folder)) != Path(folder):
            self.found.left_out[Reason.WORKTREE].append(name)
            return
        if self._selection.respect_gitignore and (not name or ".git" in entries):
            for file in ignores.depends_on(Path(folder), self._root):
                self._depend_on(str(file))
            is_ignored = ignores.matcher(folder, self._root, self._settings.environ)
        if ".gitignore" in entries:
            self._depend_on(folder + ".gitignore")

        for base, entry in sorted(entries.items()):
            if base in skips.VERSION_CONTROL or folder + base == self._stores:
                continue
            if Reason.TOO_MANY in self.found.left_out:
                return
            is_folder = entry.is_dir()
            if not (is_folder or entry.is_file() or entry.is_symlink()):  # It is a pipe or socket.
                continue
            child = f"{name}{base}/" if is_folder else name + base
            skip = skips.of_folder(base, entries, not name) if is_folder else None
            if skip and not (is_asked_for or base in self._named):
                self.found.left_out[skip].append(child)
            elif reason := self._reason_to_skip(entry, child, is_ignored):
                self.found.left_out[reason].append(child)
            elif is_folder:
                self._visit(child, is_ignored, is_asked_for or bool(skip))
            else:
                self.found.files.append(child)

    def _reason_to_skip(
        self, entry: os.DirEntry[str], name: str, is_ignored: Matcher
    ) -> Reason | None:
        selection = self._selection
        if is_ignored(self._top + name):
            return Reason.IGNORED
        if self._excludes(name):
            return Reason.UNSELECTED
        if entry.is_symlink() and not (selection.follow_symlinks and self._stays_inside(entry)):
            return Reason.LINK
        if name.endswith("/"):
            if selection.max_depth is not None and name.count("/") > selection.max_depth:
                return Reason.TOO_DEEP
            return Reason.LINK if selection.follow_symlinks and self._was_visited(entry) else None
        if (self._endings and not entry.name.lower().endswith(self._endings)) or (
            selection.include and not self._includes(name)
        ):
            return Reason.UNSELECTED
        if not selection.include and (reason := skips.of_file(entry.name)):
            return reason
        is_full = len(self.found.files) >= (selection.max_files or MAX_FILES)
        return Reason.TOO_MANY if is_full else None

    def _stays_inside(self, link: os.DirEntry[str]) -> bool:
        target = Path(os.path.realpath(link))
        return self._real_top in target.parents and os.path.exists(target)

    def _was_visited(self, folder: os.DirEntry[str]) -> bool:
        real = os.path.realpath(folder)
        again = real in self._visited
        self._visited.add(real)
        return again

    def _depend_on(self, path: str) -> None:
        version = version_of(path)
        changed = int(version.partition(":")[0] or 0)
        is_recent = self._started - _SETTLED_NS < changed < time.time_ns() + _SETTLED_NS
        self.found.inputs[path] = "unsettled" if is_recent else version


def _matcher(lines: tuple[str, ...]) -> Matcher:
    if bad := [line for line in lines if not ignores.is_pattern(line)]:
        raise UserError(f"{bad[0]!r} is not a pattern as in .gitignore")
    return ignores.patterns(lines).match_file if lines else lambda name: False
