"""Indexes content, files and folders, and keeps the files current."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote_from_bytes, unquote_to_bytes

from ctxsieve.base.errors import UserError
from ctxsieve.policy.rules import load_rules
from ctxsieve.store import inbox
from ctxsieve.store.walk import Selection, walk
from ctxsieve.store.workspace import Workspace
from ctxsieve.text import plain
from ctxsieve_retrieval import Document, Source

_BATCH_BYTES = 8 << 20  # of files read before they are written together
_MAX_NAMED = 5
_MAX_LABEL = 200  # characters; every passage repeats it


class Indexed(NamedTuple):
    report: str
    size: int


def index_content(workspace: Workspace, content: str, label: str | None) -> Indexed:
    if len(content) > plain.MAX_BYTES:
        raise UserError(f"the content is over the limit of {plain.MAX_BYTES >> 20} MiB")
    _check_label(label)
    cleaned = plain.from_string(content)
    if not cleaned.strip():
        raise UserError("the content is blank, so nothing was indexed or replaced")
    label = _clean(label or inbox.new_label("untitled"))
    return _one(*workspace.index.add(Document(label, cleaned, session=workspace.session)))


def index_path(
    workspace: Workspace,
    path: Path,
    label: str | None,
    selection: Selection,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Indexed:
    if "\0" in str(path):
        raise UserError("a path cannot hold a NUL character")
    path = Path(os.path.abspath(workspace.project.workdir / path))
    _check_label(label)
    rules = load_rules(workspace.settings, workspace.project)
    rules.check_read(path)
    index = workspace.index
    if not path.is_dir():
        return _one(*index.add(_document(workspace, path, _clean(label or str(path)))))

    found, is_capped = walk(path, selection)
    if not found:
        raise UserError(f"{path} has no file to index; see the extensions and what is ignored")
    stored = {source.label: source for source in index.sources()}
    added: list[Source] = []
    unchanged, skipped, batch, batch_size = [], [], [], 0
    for done, file in enumerate(found, 1):
        file_label = _clean(f"{label}:{file}" if label else str(file))
        try:
            rules.check_read(file)
            if file_label in stored and stored[file_label].version == _version(file):
                unchanged.append(file_label)
            else:
                batch.append(_document(workspace, file, file_label))
                batch_size += len(batch[-1].text)
        except (UserError, OSError) as error:
            skipped.append(str(error))
        if batch and (batch_size > _BATCH_BYTES or done == len(found)):
            added += index.add(*batch)
            batch, batch_size = [], 0
            progress(done, len(found))
    index.renew(unchanged)

    size = sum(source.size for source in added)
    sections = sum(source.chunks for source in added)
    report = [f"Indexed {len(added)} files ({size:,} B in {sections} sections) as {label or path}"]
    if unchanged:
        report.append(f"{len(unchanged)} more were unchanged.")
    if is_capped:
        report.append(f"Stopped at the cap of {selection.max_files} files; raise it for the rest.")
    if skipped:
        report += [f"Skipped {len(skipped)}:", *skipped[:_MAX_NAMED]]
    return Indexed("\n".join(report), size)


def refresh(workspace: Workspace, wait: float) -> list[str]:
    """Re-index edited files, and drop those that are gone or may no longer be read."""
    index = workspace.index
    if not (sources := index.sources(with_origin=True)):
        return []
    rules = load_rules(workspace.settings, workspace.project)
    edited, gone = 0, []
    for source in sources:
        path = Path(_unescape(source.origin))
        try:
            if rules.denies_read(path):
                gone.append(source.label)
            elif _version(path) != source.version:
                index.add(_document(workspace, path, source.label), wait=wait)
                edited += 1
        except (UserError, OSError):
            gone.append(source.label)
    if gone:
        index.remove(gone, wait)
    counts = ((edited, "Re-indexed {} edited"), (len(gone), "Dropped {} deleted or unreadable"))
    return [f"{note.format(count)} file{'s' * (count > 1)}." for count, note in counts if count]


def _document(workspace: Workspace, path: Path, label: str) -> Document:
    version = _version(path)  # before reading, so that an edit in between shows up next time
    content = plain.from_file(path)
    if not content.strip():
        raise UserError(f"{path} is blank")
    in_project = path.is_relative_to(workspace.project.root)
    name = _clean(str(path.relative_to(workspace.project.root)) if in_project else path.name)
    return Document(label, content, name, _escape(path), version, workspace.session)


def _version(path: Path) -> str:
    try:
        status = path.stat()
    except FileNotFoundError:
        raise UserError(f"{path} does not exist") from None
    return f"{status.st_mtime_ns}:{status.st_size}"


def _one(source: Source) -> Indexed:
    report = f"Indexed {source.size:,} B in {source.chunks} sections as {source.label}"
    return Indexed(report, source.size)


def _check_label(label: str | None) -> None:
    if label and len(label) > _MAX_LABEL:
        raise UserError(f"the label has {len(label):,} characters; the limit is {_MAX_LABEL}")


def _clean(label: str) -> str:
    """One line of valid text, without credentials."""
    return plain.from_string(
        label.encode("utf-8", "backslashreplace").decode().replace("\n", " ")
    ).decode()


def _escape(path: Path) -> str:
    """A file name need not be valid text, but what the store holds must be."""
    return quote_from_bytes(os.fsencode(path))


def _unescape(origin: str) -> str:
    return os.fsdecode(unquote_to_bytes(origin))
