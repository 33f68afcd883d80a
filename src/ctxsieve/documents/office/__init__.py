"""Word, PowerPoint, OpenDocument, RTF, EPUB and binary Excel files, which anydoc reads.

Where the format allows, the file is first rewritten so that what anydoc drops is ordinary text.
"""

import email
import io
import re
import time
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from lxml import etree

from ctxsieve.base.errors import UserError
from ctxsieve.documents import html
from ctxsieve.documents.conversion import ENCRYPTED, Saved, TooLarge, Unreadable
from ctxsieve.documents.isolation import MAX_SECONDS, run_reader
from ctxsieve.documents.markup import gap, with_gaps_named
from ctxsieve.documents.office import marks, word
from ctxsieve.documents.package import Package, attribute, is_media
from ctxsieve.text.encoding import Decoded, decode

MAX_UNPACKED_BYTES = 32 << 20
"""This is some 2,000 pages."""
MAX_MEMORY_BYTES = 1 << 30

_READER = Path(__file__).with_name("reader.py")
_ZIP, _RTF, _COMPOUND_FILE = b"PK\x03\x04", b"{\\rtf", b"\xd0\xcf\x11\xe0"
_HTML_TAG = re.compile(r"(?i)<(?:html|body|div|p|td)[ >]")
_WORD_TEXT = ("word/document", "word/footnotes", "word/endnotes")
_ENCRYPTED = "EncryptedPackage\0".encode("utf-16-le")
_WORKBOOK = "Workbook\0".encode("utf-16-le")
_RTF_MARGINALIA = re.compile(rb"\\(?:header|footer|annotation)[lrf]?\b")


def convert(saved: Saved) -> Decoded:
    deadline, size = time.monotonic() + MAX_SECONDS, 0

    def embedded(part: bytes) -> str:
        nonlocal size
        with suppress(UserError, ValueError, zipfile.BadZipFile):
            if time.monotonic() < deadline and part:
                text = _markdown(part, lambda _: gap("embedded file"))
                TooLarge.check(size := size + len(text))
                return text
        return gap("embedded file")

    if saved.data.startswith(_COMPOUND_FILE) and _ENCRYPTED in saved.data:
        raise Unreadable(ENCRYPTED)
    return Decoded(with_gaps_named(_markdown(saved.data, embedded), _caveat(saved.data)))


def _caveat(data: bytes) -> str:
    """Returns what anydoc drops from a file that cannot be rewritten."""
    lost = "comments, text boxes or page headers, if it has any; 10⁶ would read as 106"
    if b"xl/workbook.bin" in data or (data.startswith(_COMPOUND_FILE) and _WORKBOOK in data):
        return f"hidden sheets, hidden cells, {lost}, and numbers are rounded as displayed"
    if data.startswith(_COMPOUND_FILE):
        return lost
    if data.startswith(_RTF) and _RTF_MARGINALIA.search(data):
        return "comments or page headers"
    return "comments on slides" if b"ppt/comments/" in data else ""


def _markdown(data: bytes, embedded: Callable[[bytes], str]) -> str:
    damaged: list[str] = []
    if data.startswith(_ZIP):
        data, damaged = _rewritten(Package(data, MAX_UNPACKED_BYTES), embedded)
    elif data.startswith(_RTF):
        data = marks.mark_rtf(data)
    elif not data.startswith(_COMPOUND_FILE):
        return _exported(data)
    page = marks.to_html("".join(run_reader(_READER, data, MAX_MEMORY_BYTES)))
    TooLarge.check(len(page))
    return html.to_markdown(page) + "".join(f"\n{gap('damaged part')} {x}\n" for x in damaged)


def _exported(data: bytes) -> str:
    """Many programs export a page, a web archive or plain text under the name .doc or .xls."""
    pages = [
        Saved(payload, charset=part.get_content_charset(""))
        for part in email.message_from_bytes(data).walk()
        if part.get_content_type() == "text/html"
        and isinstance(payload := part.get_payload(decode=True), bytes)
    ]
    if not pages and not _HTML_TAG.search(text := decode(data).text):
        return text
    return "\n".join(html.convert(page).text for page in pages or [Saved(data)])


def _rewritten(package: Package, embedded: Callable[[bytes], str]) -> tuple[bytes, list[str]]:
    """Returns a copy without media, and the damaged parts, which anydoc would skip in silence."""
    slides = package.related("ppt/presentation.xml", "/slide")
    order = package.xml("ppt/presentation.xml").iterfind("{*}sldIdLst/{*}sldId")
    numbers = {slides.get(attribute(slide, "id")): n for n, slide in enumerate(order, 1)}
    damaged = [name for name in slides.values() if name not in package.sizes]

    def rewritten(name: str, content: bytes) -> bytes:
        if name.endswith((".xhtml", ".html", ".htm")):
            return marks.mark_chapter(content)
        if not name.endswith(".xml") or not content:
            return content
        root = package.xml(name)
        if name.startswith(_WORD_TEXT):
            word.rewrite(root, name, package, lambda part: embedded(parts.get(part, b"")))
        elif name in numbers:
            marks.mark_slide(root, numbers[name])
        elif name == "content.xml":
            marks.mark_open_document(root, package.xml("styles.xml"))
        return etree.tostring(root, encoding="utf-8")

    parts = {name: b"" if is_media(name) else package.read(name) for name in package.namelist()}
    with zipfile.ZipFile(copy := io.BytesIO(), "w") as target:
        for name, content in parts.items():
            try:
                target.writestr(name, rewritten(name, content))
            except etree.XMLSyntaxError:
                target.writestr(name, content)
                damaged.append(name)
    return copy.getvalue(), damaged
