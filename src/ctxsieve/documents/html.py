"""HTML to Markdown.

markdownify recurses, and spends some 50 microseconds on each element. So the page is first streamed
through a filter that passes only the elements which Markdown can express, piece by piece.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from html import escape
from typing import Any, cast
from urllib.parse import urljoin

from lxml import etree
from markdownify import MarkdownConverter
from w3lib.encoding import html_body_declared_encoding

from ctxsieve.base.errors import UserError
from ctxsieve.text import plain

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_MARKED_BLOCKS = frozenset(
    (*_HEADINGS, "p", "pre", "blockquote", "ul", "ol", "li", "dl", "dt", "dd", "hr", "br")
) | {"table", "caption", "thead", "tbody", "tr", "th", "td"}
_MARKED = _MARKED_BLOCKS | {"a", "b", "strong", "i", "em", "del", "s", "code", "kbd", "samp"}
_BLOCKS = _MARKED_BLOCKS | {
    *("div", "section", "article", "main", "header", "footer", "aside", "address", "form"),
    *("figure", "figcaption", "details", "summary", "fieldset", "legend", "option", "center"),
}
_DROPPED = frozenset(("script", "style", "noscript", "template", "svg", "nav", "iframe"))
_CONTENT = frozenset(("article", "main", "section", "blockquote", "figure"))
# Past these two, elements become plain lines: deep ones overflow the stack, and a table or list
# of this size would take seconds.
_MAX_DEPTH = 40
_MAX_ELEMENTS = 10_000
_PLAIN_START = {"li": "\n- ", "tr": "\n| ", "td": "", "th": ""}
_PLAIN_END = {"td": " | ", "th": " | "}
_PIECE_ELEMENTS = 500
_NUMBERED_RUN = 50  # markdownify counts an item's elder siblings, which is quadratic
_FEED = 1 << 16
_PERMALINK_SIGNS = ("#", "§", "¶")
_SPACES = re.compile(r"[ \t\r\n]+")
_CODE_LANGUAGE = re.compile(r"\blang(?:uage)?-([\w+#-]+)")


def to_markdown(page: str, url: str = "") -> str:
    simplifier = _Simplifier(url)
    parser = etree.HTMLParser(target=cast(Any, simplifier), huge_tree=True)
    for start in range(0, len(page) or 1, _FEED):
        parser.feed(page[start : start + _FEED].replace("\0", ""))
    parser.close()
    if fatal := parser.feed_error_log.filter_from_fatals():
        raise UserError(f"the page cannot be parsed: {fatal[0].message.strip()}")
    body = "\n\n".join(filter(None, simplifier.pieces))
    title = " ".join(simplifier.title.split())
    return f"# {title}\n\n{body}\n" if title and f"# {title}" not in body else f"{body}\n"


class _Simplifier:
    """A target for lxml's parser, which calls `start` and `end` in pairs."""

    def __init__(self, url: str) -> None:
        self.base = url
        self.title = ""
        self.pieces: list[str] = []
        self._html: list[str] = []
        self._elements = 0
        self._open: list[tuple[str, bool]] = []
        """Each open element, and whether it is passed on."""
        self._marked: list[str] = []
        self._numbers: list[int] = []
        """The next number of each open ordered list."""
        self._dropping = 0
        self._in_content = 0
        self._converter = MarkdownConverter(
            bs4_options="lxml",
            heading_style="atx",
            bullets="-",
            escape_asterisks=False,
            escape_underscores=False,
            table_infer_header=True,
            code_language_callback=_code_language,
        )

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if self._dropping or tag in _DROPPED or (tag == "footer" and not self._in_content):
            self._dropping += 1
            return
        self._in_content += tag in _CONTENT
        has_room = len(self._marked) < _MAX_DEPTH and self._elements < _MAX_ELEMENTS
        marked = tag in _MARKED and has_room
        if marked:
            self._start_marked(tag, attributes)
        elif tag == "base":
            self.base = self._absolute(attributes.get("href", "")) or self.base
        elif tag == "img" and (alt := attributes.get("alt", "").strip()):
            source = self._absolute(attributes.get("src", ""))
            self.data(f"![{alt}]({source})" if source else alt)
        elif tag in _BLOCKS and "pre" not in self._marked:
            self._html.append(_PLAIN_START.get(tag, "\n"))
        self._open.append((tag, marked))

    def end(self, tag: str) -> None:
        if self._dropping:
            self._dropping -= 1
            return
        tag, marked = self._open.pop()
        self._in_content -= tag in _CONTENT
        if marked:
            self._marked.pop()
            self._html.append("" if tag in ("br", "hr") else f"</{tag}>")
            if tag == "ol":
                self._numbers.pop()
        elif tag in _BLOCKS:
            self._html.append(_PLAIN_END.get(tag, "\n"))
        if tag in _BLOCKS and not self._marked and self._elements >= _PIECE_ELEMENTS:
            self.close()

    def data(self, text: str) -> None:
        if self._dropping:
            return
        parent = self._open[-1][0] if self._open else ""
        if parent == "title":
            self.title += text
        elif parent != "a" or text not in _PERMALINK_SIGNS:
            text = text if "pre" in self._marked else _SPACES.sub(" ", text)
            self._html.append(escape(text, quote=False))

    def close(self) -> None:
        self.pieces.append(self._converter.convert(f"<div>{''.join(self._html)}</div>"))
        self._html.clear()
        self._elements = 0

    def _start_marked(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == "ol":
            start = attributes.get("start", "")
            self._numbers.append(int(start) if start.isdecimal() and len(start) < 10 else 1)
        elif tag == "li" and self._marked[-1:] == ["ol"]:
            if self._numbers[-1] % _NUMBERED_RUN == 0:
                self._html.append(f'</ol><ol start="{self._numbers[-1]}">')
            self._numbers[-1] += 1
        kept = {
            "href": self._absolute(attributes.get("href", "")) if tag == "a" else "",
            "class": attributes.get("class", "") if tag in ("pre", "code") else "",
            "colspan": attributes.get("colspan", "")[:2],
            "start": str(self._numbers[-1]) if tag == "ol" else "",
        }
        written = "".join(f' {name}="{escape(value)}"' for name, value in kept.items() if value)
        self._html.append(f"<{tag}{written}>")
        self._marked.append(tag)
        self._elements += 1

    def _absolute(self, link: str) -> str:
        """Empty for a link that leads nowhere else: a fragment, a script or inline data."""
        link = link.strip()
        if link and not link[:11].lower().startswith(("#", "data:", "javascript:")):
            with suppress(ValueError):
                return urljoin(self.base, link)
        return ""


def _code_language(pre: Any) -> str:
    classes = [*pre.get("class", ()), *(pre.code.get("class", ()) if pre.code else ())]
    named = _CODE_LANGUAGE.search(" ".join(classes))
    return named[1] if named else ""


def convert(data: bytes, url: str = "", charset: str | None = None) -> str:
    return to_markdown(plain.decode(data, "it", charset or html_body_declared_encoding(data)), url)
