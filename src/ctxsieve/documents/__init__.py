"""Turns pages, PDFs, office documents, books and notebooks into Markdown.

Headings name the page, sheet or cell, so that a passage says where it stands. Each format's module
and library are imported on first use.
"""

import importlib
import os
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.errors import UserError
from ctxsieve.documents.errors import NoText, TooLarge, Unreadable
from ctxsieve.documents.forms import Saved
from ctxsieve.documents.markup import MISSING
from ctxsieve.text import plain
from ctxsieve.text.plain import Text

__all__ = [
    "HTML",
    "PDF",
    "Format",
    "NoText",
    "Unreadable",
    "convert",
    "format_of",
    "missing_note",
    "read_text",
]

_OFFICE = "application/vnd.openxmlformats-officedocument."
_OPEN = "application/vnd.oasis.opendocument."


class Format(NamedTuple):
    name: str
    module: str
    """The module has `convert(saved: Saved) -> Markdown`."""
    suffixes: tuple[str, ...]
    media_types: tuple[str, ...]


HTML = Format("HTML", "html", (".html", ".htm", ".xhtml"), ("text/html", "application/xhtml+xml"))
PDF = Format("PDF", "pdf", (".pdf",), ("application/pdf",))
FORMATS = (
    HTML,
    PDF,
    Format("Word", "office", (".docx", ".docm"), (f"{_OFFICE}wordprocessingml.document",)),
    Format("Excel", "excel", (".xlsx", ".xlsm"), (f"{_OFFICE}spreadsheetml.sheet",)),
    Format("Word", "office", (".doc",), ("application/msword",)),
    # Servers call CSV `application/vnd.ms-excel` too, so that type says nothing.
    Format("Excel", "office", (".xls", ".xlsb"), ()),
    Format(
        "PowerPoint",
        "office",
        (".pptx", ".pptm", ".ppsx"),
        (f"{_OFFICE}presentationml.presentation",),
    ),
    Format("PowerPoint", "office", (".ppt", ".pps"), ("application/vnd.ms-powerpoint",)),
    Format(
        "OpenDocument",
        "office",
        (".odt", ".ods", ".odp"),
        (f"{_OPEN}text", f"{_OPEN}spreadsheet", f"{_OPEN}presentation"),
    ),
    Format("RTF", "office", (".rtf",), ("application/rtf", "text/rtf")),
    Format("EPUB", "office", (".epub",), ("application/epub+zip",)),
    Format("notebook", "notebook", (".ipynb",), ("application/x-ipynb+json",)),
)
_BY_SUFFIX = {suffix: each for each in FORMATS for suffix in each.suffixes}
_BY_MEDIA_TYPE = {media_type: each for each in FORMATS for media_type in each.media_types}


def format_of(name: str | Path, media_type: str = "") -> Format | None:
    """None for a file that needs no conversion. This opens nothing."""
    return _BY_MEDIA_TYPE.get(media_type) or _BY_SUFFIX.get(os.path.splitext(name)[1].lower())


def read_text(path: Path) -> Text:
    """The text to store for any file: Markdown for a document, else the file's own."""
    if not (kind := format_of(path)):
        return plain.read_file(path)
    plain.require_file(path)
    if (size := path.stat().st_size) > plain.MAX_BYTES:
        raise UserError(f"{path} is {size:,} B; the limit is {plain.MAX_BYTES >> 20} MiB")
    return convert(path.read_bytes(), kind, str(path))


def missing_note(content: bytes) -> str:
    """What a converted document says that it lacks, if anything."""
    is_partial = content.startswith(f"[{MISSING}".encode())
    return content[1:].partition(b"]")[0].decode() if is_partial else ""


def convert(data: bytes, kind: Format, name: str, url: str = "", charset: str = "") -> Text:
    """Give cleaned and masked Markdown. Errors begin with `name`; a server gives the rest."""
    module = importlib.import_module(f"{__name__}.{kind.module}")
    try:
        if not data:
            raise NoText("is empty")
        markdown, encoding = module.convert(Saved(data, url, charset))
        TooLarge.check(len(markdown), plain.MAX_BYTES)
        if not markdown.strip():
            raise NoText("has no text")
    except Unreadable as error:
        raise type(error)(f"{name} {error}") from error
    except Exception as error:  # On a broken file, these libraries raise whatever they run into.
        cause = plain.as_name(f"{type(error).__name__}: {error}"[:200])
        problem = f"is damaged, or not in the {kind.name} format"
        raise Unreadable(f"{name} {problem} ({cause})") from error
    return Text(plain.from_string(markdown), encoding)
