"""Indexes content, files and folders."""

import math
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from ctxsieve.base.errors import UserError
from ctxsieve.policy.rules import load_rules
from ctxsieve.store import inbox
from ctxsieve.store.files import inventory, watches
from ctxsieve.store.files.contents import File, LeftOut
from ctxsieve.store.files.report import MASKED, Indexed, nothing_to_index
from ctxsieve.store.files.skips import Reason
from ctxsieve.store.files.walk import MAX_FILES, Selection, version_of
from ctxsieve.store.files.watches import Watch, printable
from ctxsieve.store.workspace import Workspace
from ctxsieve.text import plain
from ctxsieve_retrieval import Document, StoreError
from ctxsieve_retrieval.storage.indexing import read_ahead
from ctxsieve_retrieval.storage.store import WRITE_WAIT

_BATCH_BYTES = 1 << 20  # Files are written together once so much of them has been read.
_MAX_LABEL = 200  # Every passage repeats its label.


def index_content(workspace: Workspace, content: str, label: str | None) -> Indexed:
    if len(content) > plain.MAX_BYTES:
        raise UserError(f"the content is over the limit of {plain.MAX_BYTES >> 20} MiB")
    label = _checked(label) or inbox.new_label("untitled", workspace.project.inbox)
    text = plain.Text(plain.from_string(content), "utf-8")
    if not text.content.strip():
        raise UserError("the content is blank, so nothing was indexed or replaced")
    document = Document(label, text.content, session=workspace.session, kept=True)
    return _replace(workspace, document, text)


def index_path(
    workspace: Workspace, path: Path, label: str | None, selection: Selection = Selection()
) -> Indexed:
    path, label = readable(workspace, path), _checked(label)
    if path.is_dir():
        return _index_folder(workspace, Watch.of(workspace, path, label, selection))
    watch = Watch.of(workspace, path, label or printable(str(path)))
    file, version = File(watch.path, watch), version_of(watch.path)
    text = file.read()
    return _replace(workspace, _document(watch.label, file, text, version), text, watch)


def readable(workspace: Workspace, path: Path) -> Path:
    """Return the absolute path, unless the host's rules bar it."""
    if "\0" in str(path):
        raise UserError("a path cannot hold a NUL character")
    path = Path(os.path.abspath(workspace.project.workdir / path))
    load_rules(workspace.settings, workspace.project).check_read(path)
    return path


def follow(workspace: Workspace, path: Path, is_confined: bool) -> list[str]:
    """Keep a path current from now on, unless that is done already. Return notes for the reader.

    A file is indexed at once. A folder's files count as new, so the next refresh indexes them.
    """
    if _is_followed(workspace, path):
        return []
    try:
        if is_confined:
            load_rules(workspace.settings, workspace.project).check_inside(path)
    except UserError as error:
        if _files_below(workspace, path):  # The user has let `ctx_index` take a part of it.
            return []
        raise UserError(f"{error}. Or index it with ctx_index first") from error
    if not path.is_dir():
        return [f"[{note}]" for note in index_path(workspace, path, None).remarks if note != MASKED]
    watch = Watch.of(workspace, path, "", Selection())
    folder = _scan(workspace, watch)
    if not folder.files:
        raise nothing_to_index(watch.title, folder.found.left_out, lambda **_: "ctx_index")
    watches.add_folder(workspace, watch, folder.files)
    return []


def update(
    workspace: Workspace, files: Mapping[str, File], wait: float, seconds: float = math.inf
) -> Indexed:
    """Store what `files`, which are by label, hold now. No file is begun after `seconds`."""
    index, deadline = workspace.index, time.monotonic() + seconds
    stored, indexed, skipped = index.file_versions(), Indexed(), {}

    def batches() -> Iterator[list[Document]]:
        batch, batch_bytes = [], 0
        for done, (label, file) in enumerate(files.items()):
            if done and time.monotonic() > deadline:
                indexed.remaining = len(files) - done
                break
            workspace.progress(done, len(files))
            # The version is taken before the text, so that an edit in between shows later.
            if (version := version_of(file.path)) == stored.get(label):
                continue
            try:
                text = file.read()
            except LeftOut as error:
                skipped[label], name = version, label.removeprefix(file.watch.prefix)
                if error.reason is Reason.UNREADABLE:
                    name = printable(str(error)).replace(file.path, name)
                indexed.left_out[error.reason].append(name)
                continue
            indexed.remark_on(file.name, text)
            batch.append(_document(label, file, text, version))
            if (batch_bytes := batch_bytes + len(text.content)) > _BATCH_BYTES:
                yield batch
                batch, batch_bytes = [], 0
        yield batch

    # A thread reads the next batch while this one is embedded and written.
    for batch in read_ahead(batches()):
        indexed.sources += index.update(*batch, wait=wait)
    if skipped:
        index.remove(skipped, wait)
        inventory.skip_until_changed(workspace, skipped)
    indexed.unchanged = len(files) - len(indexed.sources) - len(skipped) - indexed.remaining
    return indexed


def _is_followed(workspace: Workspace, path: Path) -> bool:
    if not path.is_dir():
        source = workspace.catalog.from_origin(watches.origin_of(str(path)))
        return bool(source and source.label in inventory.files(workspace) and path.exists())
    around = [watch for watch in watches.load(workspace) if watch.takes_all_of(path)]
    if any(watch.path == str(path) for watch in around):
        return True
    # A folder that the one around it leaves out, such as `vendor`, needs a watch of its own.
    return bool(around) and any(file.watch in around for file in _files_below(workspace, path))


def _files_below(workspace: Workspace, folder: Path) -> list[File]:
    start = os.path.join(folder, "")
    return [file for file in inventory.files(workspace).values() if file.path.startswith(start)]


def _replace(workspace: Workspace, document: Document, text: plain.Text, *watch: Watch) -> Indexed:
    """Give the document its label, whatever had it before."""
    folder, index = workspace.project.inbox, workspace.index
    with index.store.writing():
        sources = index.add(document._replace(sequence=inbox.next_sequence(folder)))
        watches.release(workspace, {document.label}, *watch)
    inbox.remove(folder, document.label)
    indexed = Indexed(document.label, sources)
    indexed.remark_on(document.label, text)
    return indexed


def _scan(workspace: Workspace, watch: Watch) -> inventory.Folder:
    folder = inventory.scan(workspace, watch)
    has_own_cap = watch.selection and watch.selection.max_files
    if Reason.TOO_MANY in folder.found.left_out and not has_own_cap:
        raise UserError(
            f"{watch.path} has over {MAX_FILES:,} files, which is the limit; name a part of it"
        )
    return folder


def _index_folder(workspace: Workspace, watch: Watch) -> Indexed:
    """If this is cancelled or fails, it is undone, or the next search would go on with it."""
    folder = _scan(workspace, watch)
    with workspace.shared.indexing_folder:
        replaced = watches.add_folder(workspace, watch, folder.files) if folder.files else []
        try:
            indexed = update(workspace, folder.files, WRITE_WAIT)
        except BaseException:
            with suppress(StoreError, OSError):
                watches.change(workspace, lambda old: [w for w in old if w != watch] + replaced)
                workspace.catalog.remove(inventory.changes(workspace)[1])
            raise
    indexed.label, indexed.is_folder = watch.title, True
    for reason, names in folder.found.left_out.items():
        indexed.left_out[reason][:0] = names
    return indexed


def _document(label: str, file: File, text: plain.Text, version: str) -> Document:
    origin = watches.origin_of(file.path)
    return Document(label, text.content, file.name, origin, version, file.watch.session, kept=True)


def _checked(label: str | None) -> str:
    """Return the label as one line of valid text, without credentials."""
    if label and len(label) > _MAX_LABEL:
        raise UserError(f"the label has {len(label):,} characters; the limit is {_MAX_LABEL}")
    return plain.as_name(printable((label or "").replace("\n", " ")))
