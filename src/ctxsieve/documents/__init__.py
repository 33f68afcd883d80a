"""Turns pages, PDFs, office documents, books and notebooks into Markdown.

Headings name the page, sheet or cell, so that a passage says where it stands. Each format's module
and library are imported on first use.
"""

import importlib
import os
from pathlib import Path
from typing import NamedTuple

from ctxsieve.documents.conversion import NoText as NoText
from ctxsieve.documents.conversion import Saved, TooLarge
from ctxsieve.documents.conversion import Unreadable as Unreadable
from ctxsieve.documents.markup import MISSING
from ctxsieve.text import plain
from ctxsieve.text.plain import Text

_OFFICE = "application/vnd.openxmlformats-officedocument."
_OPEN = "application/vnd.oasis.opendocument."


class Format(NamedTuple):
    name: str
    module: str
    """The module has `convert(saved: Saved) -> Decoded`."""


HTML, PDF = Format("HTML", "html"), Format("PDF", "pdf")
_NAMES = {
    HTML: ".html .htm .xhtml text/html application/xhtml+xml",
    PDF: ".pdf application/pdf",
    Format("Word", "office"): ".docx .docm .doc application/msword "
    f"{_OFFICE}wordprocessingml.document",
    Format("Excel", "excel"): f".xlsx .xlsm {_OFFICE}spreadsheetml.sheet",
    # Servers call CSV `application/vnd.ms-excel` too, so that type says nothing.
    Format("Excel", "office"): ".xls .xlsb",
    Format("PowerPoint", "office"): f".pptx .pptm .ppsx {_OFFICE}presentationml.presentation "
    ".ppt .pps application/vnd.ms-powerpoint",
    Format("OpenDocument", "office"): ".odt .ods .odp "
    f"{_OPEN}text {_OPEN}spreadsheet {_OPEN}presentation",
    Format("RTF", "office"): ".rtf application/rtf text/rtf",
    Format("EPUB", "office"): ".epub application/epub+zip",
    Format("notebook", "notebook"): ".ipynb application/x-ipynb+json",
}
"""These are the suffixes and the media types of each format."""
_FORMATS = {name: kind for kind, names in _NAMES.items() for name in names.split()}


def format_of(name: str | Path, media_type: str = "") -> Format | None:
    """Returns None for a file that needs no conversion. This opens nothing."""
    return _FORMATS.get(media_type) or _FORMATS.get(os.path.splitext(name)[1].lower())


def read_text(path: Path) -> Text:
    """Returns the text to store for any file: Markdown for a document, else the file's own."""
    kind = format_of(path)
    return convert(plain.read_bytes(path), kind, str(path)) if kind else plain.read_file(path)


def missing_note(content: bytes) -> str:
    """Returns what a converted document says that it lacks, if anything."""
    is_partial = content.startswith(f"[{MISSING}".encode())
    return content[1:].partition(b"]")[0].decode() if is_partial else ""


def convert(data: bytes, kind: Format, name: str, url: str = "", charset: str = "") -> Text:
    """Returns cleaned and masked Markdown. An error's message begins with `name`."""
    module = importlib.import_module(f"{__name__}.{kind.module}")
    try:
        if not data:
            raise NoText("is empty")
        markdown, encoding = module.convert(Saved(data, url, charset))
        TooLarge.check(len(markdown))
        if not markdown.strip():
            raise NoText("has no text")
    except Unreadable as error:
        raise type(error)(f"{name} {error}") from error
    except Exception as error:  # On a broken file, these libraries raise whatever they run into.
        cause = plain.as_name(f"{type(error).__name__}: {error}"[:200])
        problem = f"is damaged, or not in the {kind.name} format"
        raise Unreadable(f"{name} {problem} ({cause})") from error
    return Text(plain.from_string(markdown), encoding)
