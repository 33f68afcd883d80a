"""Turns a profile into the paths that one run may read and write."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.errors import UserError
from ctxsieve.base.private import make_folder
from ctxsieve.base.project import Project, as_launched
from ctxsieve.base.settings import Settings
from ctxsieve.execution.sandbox.finder import covered
from ctxsieve.execution.sandbox.guarded import guarded_paths, shared_git_folder
from ctxsieve.execution.sandbox.profile import Profile
from ctxsieve.policy.rules import load_rules

MAX_PATHS = 2000
"""Each guarded path is a mount, and bubblewrap takes at most 9,000 arguments."""


class Access(Enum):
    NONE = 0
    READ = 1
    WRITE = 2


class Boundary(NamedTuple):
    paths: dict[str, Access]
    """Each real path follows the folders around it, and overrules them. The rest is readable."""
    pinned: list[str]
    """Folders that cannot be renamed, as that would take a path in them out of its rule's reach."""
    writable: list[str]
    """Messages name these folders: the project, and those that settings add."""

    def access(self, path: str) -> Access:
        return _access(self.paths, path)

    def having(self, wanted: Access, inside: Access | None = None) -> list[str]:
        """Lists the paths with that access, or only those whose folder has the access `inside`."""
        return [
            path
            for path, access in self.paths.items()
            if access is wanted and inside in (None, self.access(path.rpartition("/")[0]))
        ]

    def sealed(self) -> list[str]:
        """Lists the hidden folders that hold nothing open, and so need not be entered.

        In one that can be entered, files read as missing, and `git commit -a` would delete them.
        """
        entered = _ancestors(self.paths)
        return [p for p in self.having(Access.NONE) if p not in entered and os.path.isdir(p)]


def boundary_for(
    profile: Profile,
    settings: Settings,
    project: Project,
    private: Iterable[Path],
    shared: Iterable[str],
) -> Boundary:
    """Opens what settings allow, hides what they deny, and then makes guarded paths read-only.

    The run can also write to our `private` folders, which have one parent, and to `shared` ones.
    """
    launch = as_launched(settings, project)
    own = str(launch.workdir if project.root == launch.root else project.root)
    rules = load_rules(settings, project)
    near = [own, str(settings.home)] if rules.denies_read(Path("/")) else [own]
    make_folder(settings.dir)
    denied = _real([settings.dir, *covered(rules.path_rules["Read"], near)])
    unwritable = _real(covered([*profile.unwritable, *rules.path_rules["Edit"]], near))
    added = [*project.added, *profile.added]
    writable = _outermost(own, [*added, *profile.writable]) if profile.writes_project else []

    # Settings open these paths, as far as no rule closes them.
    paths = {own: Access.READ} | _readable(profile.readable, writable)
    paths |= dict.fromkeys([*writable, *_real(shared)], Access.WRITE)
    if writable and ".git" not in profile.guarded and (git := shared_git_folder(project.root)):
        paths[str(git)] = Access.WRITE
    paths = {
        path: Access.READ if _is_within(path, unwritable) else access
        for path, access in paths.items()
        if not _is_within(path, denied)
    }

    hidden = [*_real(covered(profile.unreadable, near)), *denied]
    paths |= dict.fromkeys(filter(os.path.exists, hidden), Access.NONE)
    ours = _real(private)
    paths |= dict.fromkeys(ours, Access.WRITE)

    further = [each for each in _real([settings.home, *added]) if _is_within(each, writable)]
    guarded = [
        *guarded_paths(settings, project, own, further),
        *(f"{own}/{name}" for name in profile.guarded),
        *unwritable,
        os.path.dirname(ours[0]),  # Code could lay a link where we write the next script.
    ]
    for path in sorted(_real(guarded)):
        if _access(paths, path) is Access.WRITE:
            paths[path] = Access.READ

    paths = _differences(paths)
    paths = dict(sorted((dict.fromkeys(_hidden_siblings(paths), Access.NONE) | paths).items()))
    if len(paths) > MAX_PATHS:
        raise UserError(
            f"deny rules cover {len(paths):,} separate paths, and the sandbox can guard "
            f"{MAX_PATHS:,}: deny their folders instead"
        )
    return Boundary(paths, _pinned(paths), [each for each in writable if each in paths])


def _outermost(own: str, others: list[Path]) -> list[str]:
    """Leaves out a folder within another, since confined code could replace it with a link."""
    found = [own]
    for path in sorted(map(str, others)):
        if not _is_within(path, found) and os.path.exists(path):
            found.append(os.path.realpath(path))
    return [each for each in found if each != "/"]  # A writable root would confine nothing.


def _readable(named: Iterable[Path], writable: list[str]) -> dict[str, Access]:
    """Within a writable folder, a link does not count: confined code could have made it."""
    found = {}
    for path in map(str, named):
        if not _is_within(path, writable):
            found[os.path.realpath(path)] = Access.READ
        elif os.path.realpath(path) == path:
            found[path] = Access.WRITE
    return found


def _differences(paths: dict[str, Access]) -> dict[str, Access]:
    """Leaves out each path that has the same access as the folder around it."""
    kept: dict[str, Access] = {}
    for path in sorted(paths):
        if paths[path] is not _access(kept, path):
            kept[path] = paths[path]
    return kept


def _hidden_siblings(paths: dict[str, Access]) -> Iterator[str]:
    """Lists what a hidden folder of the project holds beside an open path. See `sealed`."""
    for folder in _ancestors(paths):
        # The nearest rule comes first.
        rules = [paths[each] for each in _upwards(folder) if each in paths]
        if rules[:1] == [Access.NONE] and Access.WRITE in rules:
            with suppress(OSError):
                yield from (entry.path for entry in os.scandir(folder) if not entry.is_symlink())


def _ancestors(paths: Iterable[str]) -> set[str]:
    return {folder for path in paths for folder in _upwards(os.path.dirname(path))}


def _pinned(paths: dict[str, Access]) -> list[str]:
    around = _ancestors(path for path, access in paths.items() if access is not Access.WRITE)
    return sorted(each for each in around - paths.keys() if _access(paths, each) is Access.WRITE)


def _access(paths: dict[str, Access], path: str) -> Access:
    return next((paths[each] for each in _upwards(path) if each in paths), Access.READ)


def _upwards(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]


def _is_within(path: str, folders: list[str]) -> bool:
    return any(each in folders for each in _upwards(path))


def _real(paths: Iterable[str | Path]) -> list[str]:
    return [os.path.realpath(path) for path in set(paths)]
