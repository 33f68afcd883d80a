"""Turns a profile into the paths that one run may read and write."""

import os
from collections.abc import Iterable, Iterator
from enum import Enum
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.errors import UserError
from ctxsieve.base.private import make_folder
from ctxsieve.base.project import Project
from ctxsieve.base.settings import Settings
from ctxsieve.execution.sandbox.finder import covered
from ctxsieve.execution.sandbox.guarded import guarded_paths, shared_git_folder
from ctxsieve.execution.sandbox.hosts import as_launched
from ctxsieve.execution.sandbox.profile import Profile
from ctxsieve.policy.rules import load_rules

MAX_PATHS = 2000
"""Each is a mount, and bubblewrap takes 9,000 arguments."""


class Access(Enum):
    NONE = 0
    READ = 1
    WRITE = 2


class Boundary(NamedTuple):
    paths: dict[str, Access]
    """Real paths, each after the folders around it, which it overrules. The rest can be read."""
    pinned: list[str]
    """Folders that cannot be renamed, as that would take a path in them out of its rule's reach."""
    writable: list[str]
    """The project and the folders that settings add, for messages."""

    def access(self, path: str) -> Access:
        return _access(self.paths, path)

    def having(self, wanted: Access, inside: Access | None = None) -> list[str]:
        """The paths with that access, or only those whose folder has the access `inside`."""
        return [
            path
            for path, access in self.paths.items()
            if access is wanted and inside in (None, self.access(path.rpartition("/")[0]))
        ]


def boundary_for(
    profile: Profile,
    settings: Settings,
    project: Project,
    private: Iterable[Path],
    shared: Iterable[str],
) -> Boundary:
    """`private` are the folders of ours that the run writes to. They have one parent.

    `shared` are further folders that its runtime writes to.
    """
    launch = as_launched(settings, project)
    own = str(launch.workdir if project.root == launch.root else project.root)
    rules = load_rules(settings, project)
    near = [own, str(settings.home)] if rules.denies_read(Path("/")) else [own]
    unwritable = _real(covered([*profile.unwritable, *rules.path_rules["Edit"]], near))
    make_folder(settings.dir)
    denied = _real([str(settings.dir), *covered(rules.path_rules["Read"], near)])

    writable = [own] * profile.writes_project
    extra = (*project.added, *profile.writable) if profile.writes_project else ()
    for path in sorted(map(str, extra)):
        # Within a writable folder it would add nothing, and confined code could make it a link.
        if not _is_within(path, writable) and os.path.exists(path):
            writable.append(os.path.realpath(path))
    named = [str(path) for path in profile.readable]
    # Confined code could have made such a path a link to what is hidden.
    readable = _real(p for p in named if not _is_within(p, writable) or os.path.realpath(p) == p)
    paths = dict.fromkeys(readable, Access.READ)
    paths = {own: Access.READ} | paths | dict.fromkeys(writable, Access.WRITE)
    if writable and ".git" not in profile.guarded and (git := shared_git_folder(project.root)):
        paths[str(git)] = Access.WRITE
    paths |= dict.fromkeys(_real(shared), Access.WRITE)
    for path, access in list(paths.items()):
        if _is_within(path, denied):
            del paths[path]
        elif _is_within(path, unwritable):
            paths[path] = Access.READ
        elif access is Access.READ and _is_within(path, writable):
            paths[path] = Access.WRITE

    hidden = [*_real(covered(profile.unreadable, near)), *denied]
    paths |= dict.fromkeys(filter(os.path.exists, hidden), Access.NONE)
    folders = [own, *(each for each in writable[1:] if each == str(settings.home))]
    guarded = [*guarded_paths(settings, project, folders), *unwritable]
    guarded += (f"{own}/{name}" for name in profile.guarded)
    for folder in _real(map(str, private)):
        guarded.append(os.path.dirname(folder))
        paths[folder] = Access.WRITE
    for path in sorted(_real(guarded)):
        if _access(paths, path) is Access.WRITE:
            paths[path] = Access.READ

    paths = _differences(paths)
    if len(paths) > MAX_PATHS:
        raise UserError(
            f"deny rules cover {len(paths):,} separate paths, and the sandbox can guard "
            f"{MAX_PATHS:,}: deny their folders instead"
        )
    return Boundary(paths, _pinned(paths), [each for each in writable if each in paths])


def _differences(paths: dict[str, Access]) -> dict[str, Access]:
    kept: dict[str, Access] = {}
    for path in sorted(paths):
        if paths[path] is not _access(kept, path):
            kept[path] = paths[path]
    return kept


def _pinned(paths: dict[str, Access]) -> list[str]:
    restricted = (path for path, access in paths.items() if access is not Access.WRITE)
    around = {folder for path in restricted for folder in _upwards(os.path.dirname(path))}
    return sorted(each for each in around - paths.keys() if _access(paths, each) is Access.WRITE)


def _access(paths: dict[str, Access], path: str) -> Access:
    return next((paths[each] for each in _upwards(path) if each in paths), Access.READ)


def _upwards(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]


def _is_within(path: str, folders: list[str]) -> bool:
    return any(each in folders for each in _upwards(path))


def _real(paths: Iterable[str]) -> list[str]:
    """With links resolved. The paths have few folders among them, and each is resolved once."""
    real_folder = cache(os.path.realpath)
    return [
        os.path.realpath(path)
        if name in ("", ".", "..") or os.path.islink(path)
        else os.path.join(real_folder(folder), name)
        for path in set(paths)
        for folder, name in [os.path.split(path)]
    ]
