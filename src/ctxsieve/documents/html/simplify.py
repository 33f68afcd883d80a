"""Streams a page through a filter that passes only the elements which Markdown can express.

markdownify does the rest, piece by piece: it recurses, and spends 50 microseconds on each element.
"""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property, partial
from html import escape
from typing import Any
from urllib.parse import urljoin

from markdownify import MarkdownConverter

from ctxsieve.documents import markup
from ctxsieve.documents.formula import Formula
from ctxsieve.documents.html.lists import OrderedList
from ctxsieve.documents.html.notation import runs_on, subscript, superscript, with_fractions
from ctxsieve.documents.html.tables import HtmlTable

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_MARKED_BLOCKS = frozenset(
    (*_HEADINGS, "p", "pre", "blockquote", "ul", "ol", "li", "dl", "dt", "dd", "hr", "br")
)
_MARKED = _MARKED_BLOCKS | {"a", "b", "strong", "i", "em", "del", "s", "code", "kbd", "samp"}
_BLOCKS = _MARKED_BLOCKS | {
    *("div", "section", "article", "main", "header", "footer", "aside", "address", "form"),
    *("figure", "figcaption", "details", "summary", "fieldset", "legend", "option", "center"),
    *("table", "caption", "tr"),
}
_SPACED = frozenset(("td", "th", "button", "label"))
_DROPPED = frozenset(("script", "style", "noscript", "template", "svg", "nav", "iframe"))
_CONTENT = frozenset(("article", "main", "section", "blockquote", "figure"))
# Past these two, elements become plain lines: deep ones overflow the stack, and a list of this
# size would take seconds.
_MAX_DEPTH = 40
_MAX_ELEMENTS = 10_000
_PIECE_ELEMENTS = 500
_PERMALINK_SIGNS = ("#", "§", "¶")
_SPACES = re.compile(r"[ \t\r\n]+")
_CODE_LANGUAGE = re.compile(r"\blang(?:uage)?-([\w+#-]+)")
_INVISIBLE = re.compile(r"display:\s*none")
_SHIFTED = re.compile(r"vertical-align:\s*(sup|sub)|^(sup|sub)(?:er)?(?:script)? ")
_GUTTER = re.compile(
    r"(?i)(?:^|[\s_-])(?:line-?(?:nos?|nums?|numbers?)|gutter|lnt?|blob-num|ln-numbers)(?:$|[\s_])"
)
_NUMBERS_ONLY = re.compile(r"(?:<[^>]*>|[\d\s])*+")

Attributes = Mapping[str, str]
Closer = Callable[[], object]


class Simplifier:
    """A target for lxml's parser, which calls `start` and `end` in pairs."""

    def __init__(self, url: str, *, noscript: bool = False) -> None:
        self.title = ""
        self.has_scripts = False
        self._base = url
        self._dropped = _DROPPED - {"noscript"} if noscript else _DROPPED
        self._pieces: list[str] = []
        self._html: list[list[str]] = [[]]
        """The piece being written, and above it the content of each element that is held back."""
        self._elements = 0
        self._open: list[tuple[str, list[Closer | None]]] = []
        self._marked: list[str] = []
        self._lists: list[OrderedList] = []
        self._tables: list[HtmlTable] = []
        self._formula: Formula | None = None
        self._after_formula = False
        self._just_held = ""
        self._dropping = 0
        self._in_content = 0
        self._converter = MarkdownConverter(
            bs4_options="lxml",
            heading_style="atx",
            bullets="-",
            escape_asterisks=False,
            escape_underscores=False,
            code_language_callback=_code_language,
        )

    @cached_property
    def body(self) -> str:
        return "\n\n".join(filter(None, self._pieces)).strip("\n\xa0")

    def start(self, tag: str, attributes: Attributes) -> None:
        if self._dropping:
            self._dropping += 1
        elif self._formula:
            self._formula.start(tag, attributes)
        elif tag in ("math", "mml:math") or "math/tex" in attributes.get("type", ""):
            self._formula = Formula(tag, attributes)
        elif self._is_dropped(tag, attributes):
            self._dropping = 1
            self.has_scripts |= tag == "script" and "json" not in attributes.get("type", "")
            if tag == "svg" and self._tables:  # In a table, it is a tick or a cross.
                self._write(escape(attributes.get("aria-label", ""), quote=False))
        else:
            self._in_content += tag in _CONTENT
            closers = [self._begin(tag, attributes)]
            if _is_struck(tag, attributes):
                closers.append(self._begin("s", {}))
            self._open.append((tag, closers))

    def end(self, tag: str) -> None:
        if self._dropping:
            self._dropping -= 1
        elif self._formula:
            if (text := self._formula.end()) is not None:
                self._formula, self._after_formula = None, True
                self._write(escape(text, quote=False))
        else:
            tag, closers = self._open.pop()
            self._in_content -= tag in _CONTENT
            for close in filter(None, reversed(closers)):
                close()
            is_at_top = len(self._html) == 1 and not (self._marked or self._tables)
            if tag in _BLOCKS and is_at_top and self._elements >= _PIECE_ELEMENTS:
                self.close()

    def data(self, text: str) -> None:
        if self._dropping:
            return
        parent = self._open[-1][0] if self._open else ""
        if self._formula:
            self._formula.data(text)
        elif parent == "title":
            self.title += text
        elif parent != "a" or text not in _PERMALINK_SIGNS:
            self._after_formula &= text.isspace()
            text = text if "pre" in self._marked else _SPACES.sub(" ", text)
            space = " " if runs_on(self._just_held, text) else ""
            self._write(space + escape(text, quote=False))

    def close(self) -> None:
        self._pieces.append(self._markdown("".join(self._html[0])))
        self._html[0].clear()
        self._elements = 0

    def _is_dropped(self, tag: str, attributes: Attributes) -> bool:
        if tag in self._dropped or (tag == "footer" and not self._in_content):
            return True
        if not attributes:
            return False
        classes = attributes.get("class", "")
        if attributes.get("role") == "navigation":
            return True
        if self._after_formula and attributes.get("aria-hidden") == "true":
            return True  # This is the same formula again, as it is drawn.
        # A hidden span is a sort key, which would run into its number. A hidden block is a tab.
        is_hidden = "hidden" in attributes or _INVISIBLE.search(attributes.get("style", ""))
        return "MathJax_Preview" in classes or bool(
            tag == "span" and is_hidden and "math" not in classes
        )

    def _begin(self, tag: str, attributes: Attributes) -> Closer | None:
        """Write what opens the element, and give what closes it."""
        in_code = "pre" in self._marked
        classes = attributes.get("class", "")
        styling = f"{classes} {attributes.get('style', '')}"
        if len(self._html) + len(self._tables) < _MAX_DEPTH:
            if tag == "span" and attributes:
                shifted = _SHIFTED.search(styling)
                tag = shifted[1] or shifted[2] if shifted else tag
            if tag in ("sup", "sub"):
                return self._hold(superscript if tag == "sup" else subscript)
            if tag == "table" and not in_code:
                self._tables.append(HtmlTable(attributes))
                return partial(self._end_table, self._elements)
            if tag in ("td", "th") and self._tables and not in_code:
                return self._begin_cell(tag, attributes, bool(_GUTTER.search(classes)))
            if in_code and classes and _GUTTER.search(classes):
                return self._hold(lambda html: "" if _NUMBERS_ONLY.fullmatch(html) else html)
        if tag == "br" and in_code:
            self._write("\n")
            return None
        if tag in _MARKED and len(self._marked) < _MAX_DEPTH and self._elements < _MAX_ELEMENTS:
            return self._begin_marked(tag, attributes)
        if tag in ("tr", "thead", "tbody", "tfoot") and self._tables and not in_code:
            self._tables[-1].begin(tag)
        elif tag == "base":
            self._base = self._absolute(attributes.get("href", "")) or self._base
        elif tag == "img" and (alt := attributes.get("alt", "").strip()):
            source = "" if "math" in classes else self._absolute(attributes.get("src", ""))
            self.data(f"![{alt}]({source})" if source else alt)
        elif tag == "input" and attributes.get("type") == "checkbox" and "disabled" in attributes:
            self.data("[x] " if "checked" in attributes else "[ ] ")
        elif tag in _BLOCKS:
            self._write("" if in_code else "\n- " if tag == "li" else "\n")
            return partial(self._write, "\n")
        elif tag in _SPACED and not in_code:
            return partial(self._write, " ")
        return None

    def _begin_marked(self, tag: str, attributes: Attributes) -> Closer:
        parent = self._marked[-1] if self._marked else ""
        if tag == "ol":
            self._lists.append(OrderedList(attributes))
            self._write(f"<{self._lists[-1].tag}>")
        elif tag == "li" and parent == "ol":
            self._lists[-1].add_item(self._html[-1], attributes)
        else:
            kept = {
                "href": self._absolute(attributes.get("href", "")) if tag == "a" else "",
                "class": attributes.get("class", "") if tag in ("pre", "code") else "",
            }
            written = "".join(f' {name}="{escape(text)}"' for name, text in kept.items() if text)
            unclosed = "</dd>" if tag == parent == "dd" else ""  # lxml would nest the two.
            self._write(f"{unclosed}<{tag}{written}>")
        self._marked.append(tag)
        self._elements += 1
        return self._end_marked

    def _end_marked(self) -> None:
        tag = self._marked.pop()
        if tag == "ol":
            ordered = self._lists.pop()
            ordered.finish()
            tag = ordered.tag
        self._write("" if tag in ("br", "hr") else f"</{tag}>")

    def _begin_cell(self, tag: str, attributes: Attributes, is_gutter: bool) -> Closer:
        table = self._tables[-1]
        # Beside line numbers, white space counts even without <pre>.
        inside = ["pre"] if table.is_after_gutter() else []
        self._marked += inside
        self._html.append([])

        def end() -> None:
            del self._marked[len(self._marked) - len(inside) :]
            html = "".join(self._html.pop())
            table.add(tag, attributes, html, is_gutter and bool(_NUMBERS_ONLY.fullmatch(html)))

        return end

    def _end_table(self, elements_before: int) -> None:
        table = self._tables.pop()
        if self._tables:
            self._tables[-1].holds_table = True
        if (blocks := table.as_blocks()) is not None:
            self._write(blocks)
        elif rows := table.grid(self._markdown):
            self._write(f"<p>{escape(markup.table(rows[0], rows[1:]), quote=False)}</p>")
            self._elements = elements_before + 1

    def _hold(self, rewrite: Callable[[str], str]) -> Closer:
        """Hold the element's content back until its end."""
        self._html.append([])

        def end() -> None:
            self._write(html := rewrite("".join(self._html.pop())))
            self._just_held = html

        return end

    def _write(self, html: str) -> None:
        self._html[-1].append(html)
        self._just_held = ""

    def _markdown(self, html: str) -> str:
        html = with_fractions(html)
        if "<" not in html and "&" not in html and "\n" not in html:
            return html.strip()
        return self._converter.convert(f"<div>{html}</div>")

    def _absolute(self, link: str) -> str:
        """Empty for a link that leads nowhere else: a fragment, a script or inline data."""
        link = link.strip()
        if link and not link[:11].lower().startswith(("#", "data:", "javascript:")):
            with suppress(ValueError):
                return urljoin(self._base, link)
        return ""


def _is_struck(tag: str, attributes: Attributes) -> bool:
    """Whether an element other than <s> and <del> strikes its text out."""
    if tag in ("s", "del", "tr", "table", "tbody", "ol", "ul"):
        return False
    classes = attributes.get("class", "").split()
    return (
        tag == "strike"
        or "line-through" in attributes.get("style", "")
        or "line-through" in classes
    )


def _code_language(pre: Any) -> str:
    classes = [*pre.get("class", ()), *(pre.code.get("class", ()) if pre.code else ())]
    named = _CODE_LANGUAGE.search(" ".join(classes))
    return named[1] if named else ""
