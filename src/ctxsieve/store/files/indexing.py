"""Indexes content, files and folders, and keeps the files current."""

import json
import math
import os
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ctxsieve import documents
from ctxsieve.base.errors import UserError
from ctxsieve.base.private import write_atomically
from ctxsieve.policy.rules import load_rules
from ctxsieve.store import inbox
from ctxsieve.store.files import survey, watches
from ctxsieve.store.files.skips import Reason
from ctxsieve.store.files.survey import File, LeftOut
from ctxsieve.store.files.walk import MAX_FILES, Found, Selection, version_of
from ctxsieve.store.files.watches import Location, Watch, printable
from ctxsieve.store.workspace import Workspace
from ctxsieve.text import plain
from ctxsieve.text.encoding import encoding_note
from ctxsieve.text.secrets import MARK
from ctxsieve_retrieval import Document, Source, StoreError
from ctxsieve_retrieval.storage.indexing import read_ahead
from ctxsieve_retrieval.storage.store import WRITE_WAIT

MASKED = "with credentials masked"

_BATCH_BYTES = 1 << 20  # of files read before they are written together
_MAX_LABEL = 200  # characters; every passage repeats it

Progress = Callable[[int, int], object]
"""A callback that gets the numbers of files done and in all. It cancels the work by raising."""


def unwatched(done: int, total: int) -> None:
    pass


class Updated(NamedTuple):
    sources: list[Source]
    """The sources whose text has changed."""
    left_out: dict[str, LeftOut]
    """Why a file gave no text, by its label."""
    remarks: dict[str, list[str]]
    """Each way in which stored text differs from its file, with the names of those files."""
    remaining: dict[str, File]
    """The files for which the time did not suffice."""


class Indexed(NamedTuple):
    label: str
    sources: list[Source]
    remarks: Mapping[str, list[str]] = {}
    is_folder: bool = False
    unchanged: int = 0
    left_out: Mapping[Reason, list[str]] = {}
    """The relative names of the files. For an unreadable one, this is the error message."""

    @property
    def size(self) -> int:
        return sum(source.size for source in self.sources)


class FileChanges(NamedTuple):
    stale: dict[str, File]
    """The new and the edited files, by label."""
    gone: list[str]


def index_content(workspace: Workspace, content: str, label: str | None) -> Indexed:
    if len(content) > plain.MAX_BYTES:
        raise UserError(f"the content is over the limit of {plain.MAX_BYTES >> 20} MiB")
    label = _checked(label) or inbox.new_label("untitled", workspace.project.inbox)
    cleaned = plain.from_string(content)
    if not cleaned.strip():
        raise UserError("the content is blank, so nothing was indexed or replaced")
    document = Document(label, cleaned, session=workspace.session, kept=True)
    remarks = {remark: [label] for remark in _remarks(plain.Text(cleaned, "utf-8"))}
    return Indexed(label, _replace(workspace, document), remarks)


def index_path(
    workspace: Workspace,
    path: Path,
    label: str | None,
    selection: Selection = Selection(),
    progress: Progress = unwatched,
) -> Indexed:
    path = readable(workspace, path)
    watch = Watch(str(path), _checked(label), Location.of(workspace.project), workspace.session)
    if path.is_dir():
        return _index_folder(workspace, watch._replace(selection=selection), progress)
    file, version = File(watch.path, watch._replace(label=watch.title)), version_of(watch.path)
    text = file.read()
    sources = _replace(workspace, _document(watch.title, file, text.content, version), file.watch)
    return Indexed(watch.title, sources, {each: [file.name] for each in _remarks(text)})


def readable(workspace: Workspace, path: Path) -> Path:
    """Return the absolute path, unless the host's rules bar it."""
    if "\0" in str(path):
        raise UserError("a path cannot hold a NUL character")
    path = Path(os.path.abspath(workspace.project.workdir / path))
    load_rules(workspace.settings, workspace.project).check_read(path)
    return path


def follow(workspace: Workspace, path: Path, is_confined: bool) -> Indexed | None:
    """Keep a path current from now on, unless that is done already.

    A file is indexed at once. A folder's files count as new, for the next search to index.
    """
    if _is_followed(workspace, path):
        return None
    try:
        if is_confined:
            load_rules(workspace.settings, workspace.project).check_inside(path)
    except UserError as error:
        if any(
            Path(file.path).is_relative_to(path) for file in survey.take(workspace).files.values()
        ):
            return None
        raise UserError(f"{error}. Or index it with ctx_index first") from error
    if not path.is_dir():
        return index_path(workspace, path, None)
    watch = Watch(str(path), "", Location.of(workspace.project), workspace.session, Selection())
    found = _look_through(workspace, watch)
    with _following(workspace, watch, survey.files_in(watch, found)):
        return Indexed(watch.title, [], {}, True, len(found.files), found.left_out)


def _is_followed(workspace: Workspace, path: Path) -> bool:
    files = survey.take(workspace).files
    if not path.is_dir():
        source = workspace.catalog.from_origin(watches.origin_of(str(path)))
        return bool(source and source.label in files and path.exists())
    inside = os.path.join(path, "")
    return any(
        watch.selection and watch.selection.is_unrestricted and path.is_relative_to(watch.path)
        for name, watch in files.values()
        if name.startswith(inside)
    )


def changes(workspace: Workspace, within: str = "") -> FileChanges:
    """Compare the files whose paths start with `within`, which takes one `stat` for each."""
    # The store comes first: whoever adds a folder lists it before storing any of its files.
    stored = workspace.catalog.file_versions()
    files = survey.take(workspace).files
    gone, differing = list(stored.keys() - files.keys()), {}
    for label, file in files.items():
        if file.path.startswith(within) and (version := version_of(file.path)) != stored.get(label):
            if version:
                differing[label] = version
            elif label in stored:
                gone.append(label)
    skipped = _skipped(workspace) if differing else {}
    stale = {key: files[key] for key, version in differing.items() if version != skipped.get(key)}
    return FileChanges(stale, gone)


def update(
    workspace: Workspace,
    files: Mapping[str, File],
    wait: float,
    progress: Progress = unwatched,
    seconds: float = math.inf,
) -> Updated:
    """Store what `files`, which are by label, hold now. No file is begun after `seconds`."""
    index, deadline = workspace.index, time.monotonic() + seconds
    stored = index.file_versions()
    updated, skipped = Updated([], {}, {}, dict(files)), {}

    def batches() -> Iterator[list[Document]]:
        batch, batch_bytes = [], 0
        for done, (label, file) in enumerate(files.items()):
            if done and time.monotonic() > deadline:
                break
            progress(done, len(files))
            del updated.remaining[label]
            # The version is taken before the text, so that an edit in between shows later.
            if (version := version_of(file.path)) == stored.get(label):
                continue
            try:
                text = file.read()
            except LeftOut as error:
                updated.left_out[label], skipped[label] = error, version
                continue
            for remark in _remarks(text):
                updated.remarks.setdefault(remark, []).append(file.name)
            batch.append(_document(label, file, text.content, version))
            if (batch_bytes := batch_bytes + len(text.content)) > _BATCH_BYTES:
                yield batch
                batch, batch_bytes = [], 0
        yield batch

    # The next batch is read while this one is embedded and written, which needs another core.
    for batch in read_ahead(batches()):
        updated.sources.extend(index.update(*batch, wait=wait))
    if skipped:
        index.remove(skipped, wait)
        _note_skipped(workspace, skipped)
    return updated


def _replace(workspace: Workspace, document: Document, *watch: Watch) -> list[Source]:
    """Give the document its label, whatever had it before."""
    project, index, label = workspace.project, workspace.index, document.label
    with index.store.writing():
        sources = index.add(document._replace(sequence=inbox.next_sequence(project.inbox)))
        watches.change(project, index, lambda old: [*watches.without(old, {label}), *watch])
    inbox.remove(project.inbox, label)
    return sources


def _look_through(workspace: Workspace, watch: Watch) -> Found:
    assert watch.selection
    found = survey.look_through(workspace, watch)
    if Reason.TOO_MANY in found.left_out and not watch.selection.max_files:
        raise UserError(
            f"{watch.path} has over {MAX_FILES:,} files, which is the limit; name a part of it"
        )
    return found


def _index_folder(workspace: Workspace, watch: Watch, progress: Progress) -> Indexed:
    found = _look_through(workspace, watch)
    files = survey.files_in(watch, found)
    with workspace.shared.indexing_folder, _following(workspace, watch, files):
        sources, left_out, remarks, _ = update(workspace, files, WRITE_WAIT, progress)
    for label, error in left_out.items():
        name = label.removeprefix(watch.prefix)
        cause = printable(str(error)).replace(files[label].path, name)
        found.left_out[error.reason].append(cause if error.reason is Reason.UNREADABLE else name)
    unchanged = len(files) - len(sources) - len(left_out)
    return Indexed(watch.title, sources, remarks, True, unchanged, found.left_out)


@contextmanager
def _following(workspace: Workspace, watch: Watch, labels: Collection[str]) -> Iterator[None]:
    """Add a folder to the list, and take it off again if its indexing is cancelled or fails.

    Otherwise the next search would go on with that work.
    """
    project, catalog = workspace.project, workspace.catalog
    replaced: list[Watch] = []

    def asked(w: Watch) -> object:
        return w.path, w.label, w.selection and (w.selection.include, w.selection.extensions)

    def add(old: list[Watch]) -> list[Watch]:
        rest = [w for w in watches.without(old, labels) if asked(w) != asked(watch)]
        replaced.extend(set(old).difference(rest))
        return [*rest, watch] if labels else old

    watches.change(project, catalog, add)
    try:
        yield
    except BaseException:
        with suppress(StoreError, OSError):
            watches.change(project, catalog, lambda old: [w for w in old if w != watch] + replaced)
            catalog.remove(changes(workspace).gone)
        raise


def _remarks(text: plain.Text) -> list[str]:
    remarks = [encoding_note(text.encoding)]
    if MARK in text.content:
        remarks.append(MASKED)
    if missing := documents.missing_note(text.content):
        remarks.append(f"with {missing}")
    return list(filter(None, remarks))


def _document(label: str, file: File, text: bytes, version: str) -> Document:
    origin = watches.origin_of(file.path)
    return Document(label, text, file.name, origin, version, file.watch.session, kept=True)


def _skipped(workspace: Workspace) -> dict[str, str]:
    """Return the versions of files that gave no text. They are not read again until they change."""
    try:
        return dict(json.loads(watches.skipped_file(workspace.project).read_bytes()))
    except (FileNotFoundError, ValueError):
        return {}


def _note_skipped(workspace: Workspace, versions: dict[str, str]) -> None:
    known = _skipped(workspace) | versions
    write_atomically(watches.skipped_file(workspace.project), json.dumps(known).encode())


def _checked(label: str | None) -> str:
    """Return the label as one line of valid text, without credentials."""
    if label and len(label) > _MAX_LABEL:
        raise UserError(f"the label has {len(label):,} characters; the limit is {_MAX_LABEL}")
    return plain.as_name(printable((label or "").replace("\n", " ")))
