"""Which files the indexed paths stand for at this moment, and what they say."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ctxsieve import documents
from ctxsieve.base.errors import UserError
from ctxsieve.policy.rules import Refusal, Rules, load_rules
from ctxsieve.store.files import markup, skips, watches
from ctxsieve.store.files.skips import Reason
from ctxsieve.store.files.walk import Found, version_of, walk
from ctxsieve.store.files.watches import Location, Watch, printable
from ctxsieve.store.workspace import Shared, Workspace
from ctxsieve.text import plain
from ctxsieve.text.encoding import NotText


class LeftOut(UserError):
    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class File(NamedTuple):
    path: str
    watch: Watch

    @property
    def name(self) -> str:
        """The path within the project, or else within the indexed folder, or else the bare name."""
        for top in (self.watch.place.root, self.watch.path):
            if self.path.startswith(folder := os.path.join(top, "")):
                return printable(self.path.removeprefix(folder))
        return printable(os.path.basename(self.path))

    def read(self) -> plain.Text:
        """Return the text to store, or raise `LeftOut` if there is none."""
        try:
            text = self._text()
        except NotText as error:
            raise LeftOut(Reason.BINARY, str(error)) from error
        except (UserError, OSError) as error:
            raise LeftOut(Reason.UNREADABLE, str(error)) from error
        if not text.content or text.content.isspace():
            raise LeftOut(Reason.BLANK, f"{self.path} is blank")
        selection = self.watch.selection
        if selection and not text.encoding:
            raise LeftOut(Reason.BINARY, f"{self.path} looks binary")
        if selection and not selection.include and skips.is_generated(self.path, text.content):
            raise LeftOut(Reason.GENERATED, f"{self.path} is generated")
        return text

    def content(self) -> bytes:
        return self.read().content

    def _text(self) -> plain.Text:
        path = Path(self.path)
        if documents.format_of(path) is not documents.HTML:
            return documents.read_text(path)
        if self.watch.keeps_markup:
            return plain.read_file(path)
        if not self.watch.selection:
            return documents.read_text(path)
        # In a repository, a template, a program or an application's empty shell is source code.
        source = plain.read_file(path)
        try:
            return source if markup.is_source(source.content) else documents.read_text(path)
        except documents.NoText:
            return source


class Survey(NamedTuple):
    version: str
    """The version of the file that lists the watches."""
    watches: list[Watch]
    rules: dict[Location, set[Rules]]
    walks: dict[Watch, Found]
    files: dict[str, File]
    """The files by label. One that was indexed by itself is listed even while it is absent."""


_last: WeakKeyDictionary[Shared, Survey] = WeakKeyDictionary()


def take(workspace: Workspace) -> Survey:
    """List the indexed files. A folder is walked again only if a name in it has come or gone."""
    last, (version, listed) = _last.get(workspace.shared), _listed(workspace)
    rules = {place: _rules_at(workspace, place) for place in {watch.place for watch in listed}}
    known = last.walks if last and last.rules == rules else {}
    current = {watch: found for watch, found in known.items() if found.is_current()}
    if last and (last.version, last.rules) == (version, rules) and len(current) == len(known):
        return last

    survey = Survey(version, listed, rules, {}, {})
    for watch in listed:
        if watch.selection:
            found = current.get(watch) or look_through(workspace, watch, known.get(watch))
            survey.walks[watch] = found
            survey.files.update(files_in(watch, found))
        elif not any(each.denies_read(Path(watch.path)) for each in rules[watch.place]):
            survey.files[watch.label] = File(watch.path, watch)
    _last[workspace.shared] = survey
    return survey


def look_through(workspace: Workspace, watch: Watch, before: Found | None = None) -> Found:
    """Walk a folder without what the host's rules bar. Files in `before` have passed them."""
    assert watch.selection
    top, rules = Path(watch.path), _rules_at(workspace, watch.place)
    found = walk(top, watch.selection, Path(watch.place.root), workspace.settings)
    # A link may have been pointed elsewhere since.
    cleared = set(before.files if before and not watch.selection.follow_symlinks else ())
    allowed = []
    for name in found.files:
        try:
            for each in () if name in cleared else rules:
                each.check_read(top / name, found_in=top)
            allowed.append(name)
        except Refusal:
            found.left_out[Reason.DENIED].append(name)
    return found._replace(files=allowed)


def _rules_at(workspace: Workspace, place: Location) -> set[Rules]:
    """Return the caller's rules and those where the path was indexed, since both apply."""
    projects = (workspace.project, place.within(workspace.project))
    loaded = (load_rules(workspace.settings, project) for project in projects)
    return {rules for rules in loaded if rules.restricts_reading}


def files_in(watch: Watch, found: Found) -> Mapping[str, File]:
    prefix, folder = watch.prefix, os.path.join(watch.path, "")
    forgotten = tuple(Path(path).relative_to(folder).as_posix() + "/" for path in watch.forgotten)
    return {
        prefix + printable(name): File(folder + name, watch)
        for name in found.files
        if not f"{name}/".startswith(forgotten)
    }


def file_at(workspace: Workspace, label: str, path: str) -> File:
    """Return one indexed file without a walk, or raise `Refusal` if it is now barred."""
    _, listed = _listed(workspace)
    holders = (
        w
        for w in reversed(listed)
        if label == w.label or (w.selection and label.startswith(w.prefix))
    )
    watch = next(holders, Watch(path, label, Location.of(workspace.project), workspace.session))
    for rules in _rules_at(workspace, watch.place):
        rules.check_read(Path(path))
    return File(path, watch)


def _listed(workspace: Workspace) -> tuple[str, list[Watch]]:
    """Return the version of the list of watches, and the list."""
    last, version = _last.get(workspace.shared), version_of(str(watches.file_of(workspace.project)))
    if last and last.version == version:
        return version, last.watches
    return version, watches.load(workspace.project, workspace.catalog)
