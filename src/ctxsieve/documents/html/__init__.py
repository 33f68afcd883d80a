"""Converts HTML to Markdown."""

from typing import Any, cast

from lxml import etree
from w3lib.encoding import html_body_declared_encoding

from ctxsieve.documents.conversion import NoText, Saved
from ctxsieve.documents.html.simplify import Simplifier
from ctxsieve.text.encoding import Decoded, decode
from ctxsieve.text.secrets.private import without_private

_FEED = 1 << 16
_STUB_CHARACTERS = 200  # A stub such as "Loading…" is shorter, and an article longer.
_STUB_NOTE = "[This is all of the page's text. Its scripts, which are not run, may add more.]"


def convert(saved: Saved) -> Decoded:
    charset = saved.charset or html_body_declared_encoding(saved.data) or ""
    source, encoding = decode(saved.data, declared=charset)
    return Decoded(_whole_page(source, saved.url), encoding)


def _whole_page(source: str, url: str) -> str:
    page = _parsed(source, Simplifier(url))
    if len(page.body) >= _STUB_CHARACTERS or (page.body and not page.has_scripts):
        return _titled(page)
    # Some forums are an empty shell for browsers, and hold every post in <noscript>.
    fallback = _parsed(source, Simplifier(url, noscript=True))
    if len(fallback.body) >= len(page.body) + _STUB_CHARACTERS:
        return _titled(fallback)
    if not page.body:
        cause = " without its scripts, which are not run" if page.has_scripts else ""
        raise NoText(f"has no text{cause}")
    return f"{_titled(page)}\n{_STUB_NOTE}\n"


def to_markdown(source: str, url: str = "") -> str:
    return _titled(_parsed(source, Simplifier(url)))


def _parsed(source: str, page: Simplifier) -> Simplifier:
    source = without_private(source.encode(errors="replace")).decode()  # Parsing drops its tags.
    parser = etree.HTMLParser(target=cast(Any, page), huge_tree=True)
    for start in range(0, len(source) or 1, _FEED):
        parser.feed(source[start : start + _FEED].replace("\0", ""))
    parser.close()
    if fatal := parser.feed_error_log.filter_from_fatals():
        raise ValueError(fatal[0].message.strip())
    return page


def _titled(page: Simplifier) -> str:
    title, body = " ".join(page.title.split()), page.body
    return f"# {title}\n\n{body}\n" if title and f"# {title}" not in body else f"{body}\n"
