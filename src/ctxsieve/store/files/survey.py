"""Which files the indexed paths stand for at this moment, and what they say."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ctxsieve import documents
from ctxsieve.base.errors import UserError
from ctxsieve.policy.rules import Refusal, Rules, load_rules
from ctxsieve.store.files import skips, watches
from ctxsieve.store.files.skips import Reason
from ctxsieve.store.files.walk import Found, version_of, walk
from ctxsieve.store.files.watches import Watch, printable
from ctxsieve.store.workspace import Shared, Workspace
from ctxsieve.text import plain
from ctxsieve.text.encoding import NotText

_TEMPLATE_SYNTAX = re.compile(rb"\{%|<%|<\?php|\sth:\w+=|\s\*ng[A-Z]|\sv-(?:if|for)=")


class LeftOut(UserError):
    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class File(NamedTuple):
    path: str
    watch: Watch

    @property
    def name(self) -> str:
        """The path within the project, or elsewhere the bare name."""
        root = os.path.join(self.watch.root, "")
        is_inside = self.path.startswith(root)
        return printable(self.path[len(root) :] if is_inside else os.path.basename(self.path))

    def read(self) -> plain.Text:
        """The text to store. Raises `LeftOut` if there is none."""
        try:
            text = self._text()
        except NotText as error:
            raise LeftOut(Reason.BINARY, str(error)) from error
        except (UserError, OSError) as error:
            raise LeftOut(Reason.UNREADABLE, str(error)) from error
        if not text.content or text.content.isspace():
            raise LeftOut(Reason.BLANK, f"{self.path} is blank")
        selection = self.watch.selection
        if selection and not selection.include and skips.is_generated(self.path, text.content):
            raise LeftOut(Reason.GENERATED, f"{self.path} is generated")
        return text

    def content(self) -> bytes:
        return self.read().content

    def _text(self) -> plain.Text:
        path = Path(self.path)
        if not (self.watch.selection and documents.format_of(path) is documents.HTML):
            return documents.read_text(path)
        # In a repository, a template or an application's empty shell is source code.
        source = plain.read_file(path)
        try:
            return source if _TEMPLATE_SYNTAX.search(source.content) else documents.read_text(path)
        except documents.NoText:
            return source


class Survey(NamedTuple):
    made_from: tuple[str, Rules]
    """The version of the list of watches, and the permission rules."""
    watches: list[Watch]
    walks: dict[Watch, Found]
    files: dict[str, File]
    """By label. A single file is here even while it is absent."""


_last: WeakKeyDictionary[Shared, Survey] = WeakKeyDictionary()


def take(workspace: Workspace) -> Survey:
    """A folder is walked again only once a name in it has come or gone."""
    project, last = workspace.project, _last.get(workspace.shared)
    rules = load_rules(workspace.settings, project)
    made_from = (version_of(str(watches.file_of(project))), rules)
    known = last.walks if last and last.made_from[1] is rules else {}
    current = {watch: found for watch, found in known.items() if found.is_current()}
    if last and last.made_from == made_from and len(current) == len(last.walks):
        return last

    survey = Survey(made_from, watches.load(project, workspace.catalog), {}, {})
    for watch in survey.watches:
        if watch.selection:
            found = survey.walks[watch] = current.get(watch) or look_through(
                workspace, watch, known.get(watch)
            )
            survey.files.update(files_in(watch, found))
        elif not rules.denies_read(Path(watch.path)):
            survey.files[watch.label] = File(watch.path, watch)
    _last[workspace.shared] = survey
    return survey


def look_through(workspace: Workspace, watch: Watch, before: Found | None = None) -> Found:
    """Walk a folder, leaving out what the host's rules bar. `before` had the same rules."""
    assert watch.selection
    top, settings = Path(watch.path), workspace.settings
    found = walk(top, watch.selection, Path(watch.root), settings)
    rules = load_rules(settings, workspace.project)
    # A link may have been pointed elsewhere since.
    cleared = set(before.files if before and not watch.selection.follow_symlinks else ())
    allowed = []
    for name in found.files:
        try:
            if name not in cleared:
                rules.check_read(top / name, found_in=top)
            allowed.append(name)
        except Refusal:
            found.left_out[Reason.DENIED].append(name)
    return found._replace(files=allowed)


def files_in(watch: Watch, found: Found) -> Mapping[str, File]:
    prefix, folder = watch.prefix, os.path.join(watch.path, "")
    forgotten = tuple(Path(path).relative_to(folder).as_posix() + "/" for path in watch.forgotten)
    return {
        prefix + printable(name): File(folder + name, watch)
        for name in found.files
        if not f"{name}/".startswith(forgotten)
    }


def file_at(listed: list[Watch], label: str, path: str) -> File:
    """One indexed file, without a walk."""
    holders = (w for w in reversed(listed) if label == w.label or label.startswith(w.prefix))
    return File(path, next(holders, Watch(path, label, "", "")))
