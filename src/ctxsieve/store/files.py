"""Indexes content, files and folders, and keeps the files current."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.errors import UserError
from ctxsieve.base.private import write_atomically
from ctxsieve.policy.rules import load_rules
from ctxsieve.store import inbox, survey, watches
from ctxsieve.store.skips import Reason
from ctxsieve.store.survey import File, LeftOut
from ctxsieve.store.walk import MAX_FILES, Selection, version_of
from ctxsieve.store.watches import Watch, printable
from ctxsieve.store.workspace import Workspace
from ctxsieve.text import plain
from ctxsieve_retrieval import Document, Source, StoreError
from ctxsieve_retrieval.storage.store import WRITE_WAIT

_BATCH_BYTES = 4 << 20  # of files read before they are written together
_MAX_LABEL = 200  # characters; every passage repeats it

Progress = Callable[[int, int], object]
"""Is told how many files are done, of how many. It cancels the work by raising."""


class Indexed(NamedTuple):
    label: str
    sources: list[Source]
    is_folder: bool = False
    unchanged: int = 0
    left_out: Mapping[Reason, list[str]] = {}
    """Relative names, or for what is unreadable the cause."""

    @property
    def size(self) -> int:
        return sum(source.size for source in self.sources)


class Changes(NamedTuple):
    """How the store differs from the files."""

    stale: dict[str, File]
    """New or edited, by label."""
    gone: list[str]


def index_content(workspace: Workspace, content: str, label: str | None) -> Indexed:
    if len(content) > plain.MAX_BYTES:
        raise UserError(f"the content is over the limit of {plain.MAX_BYTES >> 20} MiB")
    label = _checked(label) or inbox.new_label("untitled")
    cleaned = plain.from_string(content)
    if not cleaned.strip():
        raise UserError("the content is blank, so nothing was indexed or replaced")
    return _replace(workspace, Document(label, cleaned, session=workspace.session, kept=True))


def index_path(
    workspace: Workspace,
    path: Path,
    label: str | None,
    selection: Selection = Selection(),
    progress: Progress = lambda done, total: None,
) -> Indexed:
    if "\0" in str(path):
        raise UserError("a path cannot hold a NUL character")
    project = workspace.project
    path = Path(os.path.abspath(project.workdir / path))
    load_rules(workspace.settings, project).check_read(path)
    watch = Watch(str(path), _checked(label), str(project.root), workspace.session)
    if path.is_dir():
        return _index_folder(workspace, watch._replace(selection=selection), progress)
    watch = watch._replace(label=watch.title)
    return _replace(workspace, _document(watch.label, File(watch.path, watch)), watch)


def changes(workspace: Workspace) -> Changes:
    # The store comes first: whoever adds a folder lists it before storing any of its files.
    stored = workspace.catalog.file_versions()
    files = survey.take(workspace).files
    versions = {label: version_of(file.path) for label, file in files.items()}
    if versions == stored:
        return Changes({}, [])
    passed_over = _passed_over(workspace)
    stale = {
        label: files[label]
        for label, version in versions.items()
        if version not in ("", stored.get(label), passed_over.get(label))
    }
    return Changes(stale, [label for label in stored if not versions.get(label)])


def update(
    workspace: Workspace, files: Mapping[str, File], wait: float, progress: Progress | None = None
) -> tuple[list[Source], dict[str, LeftOut]]:
    """Store what `files` hold now. Returns the sources whose text changed, and what has none."""
    left_out: dict[str, LeftOut] = {}
    versions: dict[str, str] = {}

    def batches() -> Iterator[list[Document]]:
        batch, size = [], 0
        for done, (label, file) in enumerate(files.items()):
            if progress:
                progress(done, len(files))
            versions[label] = version_of(file.path)
            try:
                batch.append(_document(label, file))
                size += len(batch[-1].text)
            except LeftOut as error:
                left_out[label] = error
            if size > _BATCH_BYTES:
                yield batch
                batch, size = [], 0
        yield batch

    index = workspace.index
    changed = [source for batch in batches() for source in index.update(*batch, wait=wait)]
    if left_out:
        index.remove(left_out, wait)
        _pass_over(workspace, {label: versions[label] for label in left_out})
    return changed, left_out


def _replace(workspace: Workspace, document: Document, *watch: Watch) -> Indexed:
    """Give the document its label, whatever had it before."""
    project, index = workspace.project, workspace.index
    with index.store.writing():
        sequence = inbox.next_sequence(project.inbox)
        sources = index.add(document._replace(sequence=sequence))
        watches.change(
            project, index, lambda old: [*watches.without(old, {document.label}), *watch]
        )
    inbox.remove(project.inbox, document.label)
    return Indexed(document.label, sources)


def _index_folder(workspace: Workspace, watch: Watch, progress: Progress) -> Indexed:
    assert watch.selection
    found = survey.look_through(workspace, watch)
    if Reason.TOO_MANY in found.left_out and not watch.selection.max_files:
        raise UserError(
            f"{watch.path} has over {MAX_FILES:,} files, which is the limit; index a part of it"
        )
    files, stored = survey.files_in(watch, found), workspace.index.file_versions()
    stale = {key: file for key, file in files.items() if version_of(file.path) != stored.get(key)}
    added: list[Source] = []
    left_out: dict[str, LeftOut] = {}
    if files:
        with workspace.shared.indexing_folder:
            before = _follow(workspace, watch, set(files))
            try:
                added, left_out = update(workspace, stale, WRITE_WAIT, progress)
            except BaseException:  # or else the next search would go on with what was cancelled
                _follow_no_more(workspace, watch, before)
                raise
    for label, error in left_out.items():
        name = label.removeprefix(watch.prefix)
        cause = printable(str(error)).replace(files[label].path, name)
        found.left_out[error.reason].append(cause if error.reason is Reason.UNREADABLE else name)
    unchanged = len(files) - len(added) - len(left_out)
    return Indexed(watch.title, added, True, unchanged, found.left_out)


def _follow(workspace: Workspace, watch: Watch, labels: set[str]) -> list[Watch]:
    """Add a folder to the list. Returns the entries that it has made needless."""
    replaced: list[Watch] = []

    def edit(old: list[Watch]) -> list[Watch]:
        same = (watch.path, watch.label, watch.selection)
        kept = [w for w in watches.without(old, labels) if (w.path, w.label, w.selection) != same]
        replaced.extend(set(old).difference(kept))
        return [*kept, watch]

    watches.change(workspace.project, workspace.catalog, edit)
    return replaced


def _follow_no_more(workspace: Workspace, watch: Watch, replaced: list[Watch]) -> None:
    catalog = workspace.catalog
    with suppress(StoreError, OSError):
        watches.change(
            workspace.project, catalog, lambda old: [*(w for w in old if w != watch), *replaced]
        )
        catalog.remove(changes(workspace).gone)


def _document(label: str, file: File) -> Document:
    version = version_of(file.path)  # before reading, so that an edit in between shows up next time
    origin = watches.origin_of(file.path)
    return Document(label, file.read(), file.name, origin, version, file.watch.session, kept=True)


def _passed_over(workspace: Workspace) -> dict[str, str]:
    """The versions in which files had nothing to index, so that they are not read each time."""
    try:
        return dict(json.loads(watches.passed_over_file(workspace.project).read_bytes()))
    except (FileNotFoundError, ValueError):
        return {}


def _pass_over(workspace: Workspace, versions: dict[str, str]) -> None:
    known = _passed_over(workspace) | versions
    write_atomically(watches.passed_over_file(workspace.project), json.dumps(known).encode())


def _checked(label: str | None) -> str:
    """One line of valid text, without credentials."""
    if label and len(label) > _MAX_LABEL:
        raise UserError(f"the label has {len(label):,} characters; the limit is {_MAX_LABEL}")
    return plain.from_string(printable((label or "").replace("\n", " "))).decode()
