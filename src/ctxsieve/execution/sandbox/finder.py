"""Finds the files that patterns cover. A kernel guards paths, not patterns."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ctxsieve.policy.paths import PathRule

_WILDCARD = re.compile(r"[*?\[\\]")
_SYSTEM = ("/dev", "/proc", "/sys")
_ANY_DEPTH = 1000
_SETTLED_NS = 2 * 10**9  # On the coarsest file systems, changes this close may get the same time.


class _Listing(NamedTuple):
    changed: int
    found: list[str]
    folders: list[str]


class Finder:
    """Walks a tree again and again, and lists only the folders that have changed."""

    def __init__(self, wants: Callable[[str], bool], skips: set[str]) -> None:
        """`wants` gets a path, which ends in a slash for a folder. `skips` are never entered."""
        self._wants, self._skips = wants, skips
        self._listings: dict[str, _Listing] = {}

    def find(self, top: str, depth: int) -> Iterator[str]:
        level = [top.rstrip("/") + "/"]
        while level and depth:
            listings = list(map(self._listing, level))
            yield from (path for listing in listings for path in listing.found)
            level, depth = [each for listing in listings for each in listing.folders], depth - 1

    def _listing(self, folder: str) -> _Listing:
        try:
            changed = os.stat(folder).st_ctime_ns
            if (known := self._listings.get(folder)) and known.changed == changed:
                return known
            listing = _Listing(changed, [], [])
            for entry in os.scandir(folder):
                if self._wants(f"{entry.path}/" if entry.is_dir() else entry.path):
                    listing.found.append(entry.path)
                elif entry.is_dir(follow_symlinks=False) and entry.name not in self._skips:
                    listing.folders.append(f"{entry.path}/")
        except PermissionError:  # Confined code could unlock it, and we cannot tell what it holds.
            is_ours = os.path.exists(folder) and os.stat(folder).st_uid == os.getuid()
            return _Listing(0, [folder.rstrip("/")] if is_ours else [], [])
        except OSError:
            return _Listing(0, [], [])
        if time.time_ns() - changed > _SETTLED_NS:
            self._listings[folder] = listing
        return listing


def covered(rules: Iterable[PathRule], near: Sequence[str]) -> Iterator[str]:
    """Returns the topmost paths that `rules` cover. One that a rule spells out may not exist.

    A pattern for the whole file system is looked for only in the folders `near`.
    """
    patterns: dict[str, list[PathRule]] = defaultdict(list)
    for rule in rules:
        name = "" if rule.glob == "**" else rule.glob.removesuffix("/**")
        for folder in rule.folders:
            if (folder, name) == ("/", "") and rule.permission.specifier:
                tops = (each.path for each in os.scandir("/") if not each.is_symlink())
                yield from (top for top in tops if top not in _SYSTEM)
            elif (folder, name) != ("/", "") and not (rule.exceptions or _WILDCARD.search(name)):
                yield os.path.normpath(folder + name)
            elif folder == "/":
                for each in near:
                    patterns[each].append(rule)
            else:
                patterns[folder.rstrip("/")].append(rule)
    for folder, group in patterns.items():
        depth = max(_ANY_DEPTH if "**" in each.glob else each.glob.count("/") + 1 for each in group)
        yield from _finder(tuple(dict.fromkeys(group))).find(folder, depth)


@lru_cache(maxsize=32)
def _finder(rules: tuple[PathRule, ...]) -> Finder:
    return Finder(lambda path: any(rule.covers(path) for rule in rules), skips={".git"})
