"""Turns a download into the text that is stored."""

import re
from typing import NamedTuple

from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding

from ctxsieve.base.errors import UserError
from ctxsieve.text import plain
from ctxsieve.web.download import Download

_ERROR_BYTES = 1000
_LOOKS_LIKE_HTML = re.compile(r"\s*<(?:!doctype html|html)", re.IGNORECASE)


class Page(NamedTuple):
    text: bytes
    name: str
    """Hints at the format."""


def to_page(download: Download) -> Page:
    """JSON and plain text stay as they are written. An HTTP error is raised, with its body."""
    if 200 <= download.status < 300:
        page = _converted(download)
        if not page.text or page.text.isspace():
            raise UserError("the page has no text; it may need JavaScript")
        return page
    try:
        body = _converted(download).text[:_ERROR_BYTES].decode(errors="ignore")
    except UserError as error:
        body = str(error)
    raise UserError(f"HTTP {download.status} {download.reason}\n{body}".strip())


def _converted(download: Download) -> Page:
    media_type = download.content_type.partition(";")[0].strip().lower()
    # Some servers add a charset to every type, images included.
    is_text = re.search("^text/|json|xml|script|yaml", media_type)
    declared = http_content_type_encoding(download.content_type) if is_text else None
    if "html" in media_type or not media_type:
        declared = declared or html_body_declared_encoding(download.body)
    content = plain.decode(download.body, "the body", declared)
    if "html" in media_type or (not media_type and _LOOKS_LIKE_HTML.match(content)):
        from ctxsieve.documents.html import to_markdown

        return Page(plain.from_string(to_markdown(content, download.url)), "page.md")
    if media_type.endswith(("/json", "+json")):
        return Page(plain.from_string(content), "page.json")
    name = "page.md" if media_type == "text/markdown" else download.url.partition("?")[0]
    return Page(plain.from_string(content), name.rpartition("/")[2])
