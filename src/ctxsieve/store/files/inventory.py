"""Lists the files that the indexed paths stand for now, and finds those that have changed."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.private import write_atomically
from ctxsieve.policy.rules import Refusal, Rules, load_rules
from ctxsieve.store.files import watches
from ctxsieve.store.files.contents import File
from ctxsieve.store.files.skips import Reason
from ctxsieve.store.files.walk import Found, version_of, walk
from ctxsieve.store.files.watches import Location, Watch, printable
from ctxsieve.store.workspace import Workspace


class Folder(NamedTuple):
    found: Found
    rules: set[Rules]
    files: dict[str, File]
    """They are the found files that pass the rules, by label."""


_last_scans: dict[Watch, Folder] = {}


def files(workspace: Workspace) -> dict[str, File]:
    """Return the files by label. One that was indexed by itself is listed even while it is absent.

    A folder is scanned again only if the rules have changed, or a name in it has come or gone.
    """
    listed = watches.load(workspace)
    rules = {place: _rules_at(workspace, place) for place in {watch.place for watch in listed}}
    found = {}
    for watch in listed:
        if watch.selection:
            last = _last_scans.get(watch)
            if not (last and last.rules == rules[watch.place] and last.found.is_current()):
                last = scan(workspace, watch)
            found.update(last.files)
        elif not any(each.denies_read(Path(watch.path)) for each in rules[watch.place]):
            found[watch.label] = File(watch.path, watch)
    return found


def scan(workspace: Workspace, watch: Watch) -> Folder:
    """Walk a folder, and leave out what the host's rules bar and what has been purged."""
    assert watch.selection
    top, rules, last = Path(watch.path), _rules_at(workspace, watch.place), _last_scans.get(watch)
    folder = Folder(
        walk(top, watch.selection, Path(watch.place.root), workspace.settings), rules, {}
    )
    # A file that has passed these rules need not be checked again, unless it may be a link.
    passed = (
        last.files if last and last.rules == rules and not watch.selection.follow_symlinks else {}
    )
    purged = tuple(Path(path).relative_to(top).as_posix() + "/" for path in watch.forgotten)
    prefix, start = watch.prefix, os.path.join(top, "")
    for name in folder.found.files:
        label = prefix + printable(name)
        try:
            for each in () if label in passed else rules:
                each.check_read(top / name, found_in=top)
            if not f"{name}/".startswith(purged):
                folder.files[label] = File(start + name, watch)
        except Refusal:
            folder.found.left_out[Reason.DENIED].append(name)
    _last_scans[watch] = folder
    return folder


def file_at(workspace: Workspace, label: str, path: str) -> File:
    """Return one indexed file without a scan, or raise `Refusal` if it is now barred."""
    holders = [watch for watch in watches.load(workspace) if watch.holds(label)]
    watch = holders[-1] if holders else Watch.of(workspace, Path(path), label)
    for rules in _rules_at(workspace, watch.place):
        rules.check_read(Path(path))
    return File(path, watch)


def changes(workspace: Workspace, within: str = "") -> tuple[dict[str, File], list[str]]:
    """Return the new or edited files whose paths start with `within`, and the labels now gone."""
    # The store is read first, because whoever adds a folder lists it before storing its files.
    stored, present = workspace.catalog.file_versions(), files(workspace)
    gone, differing = list(stored.keys() - present.keys()), {}
    for label, file in present.items():
        if file.path.startswith(within) and (version := version_of(file.path)) != stored.get(label):
            if version:
                differing[label] = version
            elif label in stored:
                gone.append(label)
    skipped = _skipped(workspace) if differing else {}
    return {key: present[key] for key in differing if differing[key] != skipped.get(key)}, gone


def skip_until_changed(workspace: Workspace, versions: dict[str, str]) -> None:
    """Record the versions of files that gave no text, so that no search reads them again."""
    known = _skipped(workspace) | versions
    write_atomically(skipped_file(workspace), json.dumps(known).encode())


def skipped_file(workspace: Workspace) -> Path:
    return workspace.project.folder / "passed-over.json"


def _skipped(workspace: Workspace) -> dict[str, str]:
    try:
        return dict(json.loads(skipped_file(workspace).read_bytes()))
    except (FileNotFoundError, ValueError):
        return {}


def _rules_at(workspace: Workspace, place: Location) -> set[Rules]:
    """Return the caller's rules and those where the path was indexed, since both apply."""
    projects = {workspace.project, place.within(workspace.project)}
    loaded = (load_rules(workspace.settings, project) for project in projects)
    return {rules for rules in loaded if rules.restricts_reading}
