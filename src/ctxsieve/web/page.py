"""Turns a download into the text that is stored."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from w3lib.encoding import http_content_type_encoding

from ctxsieve import documents
from ctxsieve.base.errors import UserError
from ctxsieve.text import plain
from ctxsieve.text.encoding import decode, encoding_note
from ctxsieve.web.download import Download

_ERROR_BYTES = 1000
_LOOKS_LIKE_HTML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)", re.IGNORECASE)
_TEXT_TYPE = re.compile(r"^text/|[/+](?:json|xml)$|script|yaml")


class WebPage(NamedTuple):
    text: bytes
    name: str
    """Hints at the format."""
    encoding: str

    @property
    def notes(self) -> list[str]:
        """Returns how it was decoded, and what of a document could not be read."""
        return list(filter(None, (encoding_note(self.encoding), documents.missing_note(self.text))))


def to_page(download: Download) -> WebPage:
    """JSON and plain text stay as they are written. An HTTP error is raised, with its body."""
    if 200 <= download.status < 300:
        page = _converted(download)
        if not page.text or page.text.isspace():
            raise UserError("the page has no text")
        return page
    try:
        body = _converted(download).text[:_ERROR_BYTES].decode(errors="ignore")
    except UserError:
        body = ""
    raise UserError(f"HTTP {download.status} {download.reason}\n{body}".strip())


def _converted(download: Download) -> WebPage:
    media_type = download.content_type.partition(";")[0].strip().lower()
    name = download.file_name or urlsplit(download.url).path.rpartition("/")[2]
    # Some servers add a charset to every type, images included.
    is_text = _TEXT_TYPE.search(media_type)
    charset = (is_text and http_content_type_encoding(download.content_type)) or ""
    if kind := _format(download.body, name, media_type):
        subject = "the page" if kind is documents.HTML else "the file"
        text, encoding = documents.convert(download.body, kind, subject, download.url, charset)
        return WebPage(text, "page.md", encoding)
    content, encoding = decode(download.body, "the content", charset)
    if media_type.endswith(("/json", "+json")):
        name = "page.json"
    elif media_type == "text/markdown":
        name = "page.md"
    return WebPage(plain.from_string(content), name, encoding)


def _format(body: bytes, name: str, media_type: str) -> documents.Format | None:
    """Many servers call every download `application/octet-stream`, or a notebook `text/plain`."""
    if body.startswith(b"%PDF-"):
        return documents.PDF
    if not media_type and _LOOKS_LIKE_HTML.match(body):
        return documents.HTML
    kind = documents.format_of(name, media_type)
    # A page that is served as plain text is asked for as source.
    return None if kind is documents.HTML and media_type == "text/plain" else kind
