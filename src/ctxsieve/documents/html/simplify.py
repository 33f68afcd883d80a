"""Streams a page through a filter that passes only the elements which Markdown can express.

markdownify does the rest, piece by piece: it recurses, and spends 50 microseconds on each element.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from html import escape
from typing import NamedTuple
from urllib.parse import urljoin

from ctxsieve.documents.html import notation
from ctxsieve.documents.html.markdown import markdown
from ctxsieve.documents.html.tables import GUTTER, NUMBERS_ONLY, Table

_PARAGRAPHS = {"h1", "h2", "h3", "h4", "h5", "h6", "p", "pre", "blockquote", "table", "hr"}
_LISTS = {"ul", "ol", "li", "dl", "dt", "dd"}
_INLINE = {"a", "b", "strong", "i", "em", "del", "s", "code", "kbd", "samp", "sup", "sub"}
_CELLS = {"td", "th", "code cell"}
_HELD = _PARAGRAPHS | _LISTS | _INLINE | _CELLS | {"br", "math", "gutter"}
"""These kinds of element are rewritten when they end. Of any other, only the text stays."""
_CONTENT = {"article", "main", "section", "blockquote", "figure"}
_BLOCKS = {
    *(*_PARAGRAPHS, *_LISTS, *_CONTENT, "div", "header", "footer", "aside", "address", "form"),
    *("figcaption", "details", "summary", "fieldset", "legend", "option", "center", "caption"),
    *("tr", "br"),
}
_DROPPED = {"script", "style", "noscript", "template", "svg", "nav", "iframe"}
_KEPT_ATTRIBUTES = ("class", "start", "type", "reversed", "value")
_MAX_DEPTH = 60  # Deeper elements would overflow markdownify's stack, so they become plain lines.
_PIECE_PARTS = 1000
_PERMALINK_SIGNS = ("#", "§", "¶")
_SPACES = re.compile(r"[ \t\r\n]+")
_INVISIBLE = re.compile(r"display:\s*none")
_SHIFTED = re.compile(r"vertical-align:\s*(sup|sub)|^(sup|sub)(?:er)?(?:script)? ")

Attributes = Mapping[str, str]


class _Held(NamedTuple):
    kind: str
    tag: str
    attributes: Attributes
    parts: list[str]


class Simplifier:
    """This is a target for lxml's parser, which calls `start` and `end` in pairs."""

    def __init__(self, url: str, *, noscript: bool = False) -> None:
        self.title = self.body = ""
        self.has_scripts = False
        self._base = url
        self._dropped = _DROPPED - {"noscript"} if noscript else _DROPPED
        self._pieces: list[str] = []
        self._held = [_Held("", "", {}, [])]
        self._open = [("", 1, "")]
        """Each open element has its kind, the depth of `_held` before it, and its closing text."""
        self._inside: dict[str, int] = defaultdict(int)
        self._tables: list[Table] = []
        self._tex = self._last_script = ""
        self._after_formula = False

    def start(self, tag: str, attributes: Attributes) -> None:
        kind, depth, closing = self._kind(tag, attributes), len(self._held), ""
        if kind == "dropped":
            self.has_scripts |= tag == "script" and "json" not in attributes.get("type", "")
            if tag == "svg" and self._tables:  # In a table, it is a tick or a cross.
                self.data(attributes.get("aria-label", ""))
        elif kind in _HELD and depth < _MAX_DEPTH:
            self._held.append(_Held(kind, tag.rpartition(":")[2], attributes, []))
            if kind == "table":
                self._tables.append(Table(attributes))
        else:
            closing = self._write_plain(kind, attributes)
        if depth < _MAX_DEPTH and _is_struck(kind, attributes):
            self._held.append(_Held("s", "s", {}, []))
        self._open.append((kind, depth, closing))
        self._inside[kind] += 1

    def end(self, tag: str) -> None:
        kind, depth, closing = self._open.pop()
        self._inside[kind] -= 1
        while len(self._held) > depth:
            html = self._rewritten(self._held.pop())
            self._write(html)
            self._last_script = html if kind in ("sup", "sub") else ""
        if closing:
            self._write(closing)
        if kind in _PARAGRAPHS and depth == 1 and len(self._held[0].parts) > _PIECE_PARTS:
            self._convert_piece()

    def data(self, text: str) -> None:
        parent = self._open[-1][0]
        if parent == "title":
            self.title += text
        elif parent == "math":
            if text.strip() or self._held[-1].tag in ("mtext", "script"):
                self._write(escape(text, quote=False))
        elif parent != "dropped" and not (parent == "a" and text in _PERMALINK_SIGNS):
            self._after_formula &= text.isspace()
            text = text if self._in_code() else _SPACES.sub(" ", text)
            space = " " if notation.runs_on(self._last_script, text) else ""
            self._write(space + escape(text, quote=False))

    def close(self) -> None:
        self._convert_piece()
        self.body = "\n\n".join(filter(None, self._pieces)).strip("\n\xa0")

    def _kind(self, tag: str, attributes: Attributes) -> str:
        """Decides how to treat an element. For most elements, the kind is the tag."""
        if (parent := self._open[-1][0]) in ("dropped", "math"):
            return parent
        if tag in ("math", "mml:math") or "math/tex" in attributes.get("type", ""):
            return "math"
        if self._is_dropped(tag, attributes):
            return "dropped"
        classes = attributes.get("class", "")
        if tag == "span" and (shift := _SHIFTED.search(f"{classes} {attributes.get('style', '')}")):
            return shift[1] or shift[2]
        if self._in_code():
            if classes and GUTTER.search(classes):
                return "gutter"
            return {"table": "div", "br": "div", "td": "span", "th": "span"}.get(tag, tag)
        if tag in _CELLS and not self._tables:
            return "label"
        # Beside line numbers, white space counts even without <pre>.
        return "code cell" if tag in _CELLS and self._tables[-1].is_after_gutter() else tag

    def _is_dropped(self, tag: str, attributes: Attributes) -> bool:
        if tag in self._dropped or attributes.get("role") == "navigation":
            return True
        if tag == "footer" and not any(self._inside[kind] for kind in _CONTENT):
            return True
        if self._after_formula and attributes.get("aria-hidden") == "true":
            return True  # This is the same formula again, as it is drawn.
        # A hidden span is a sort key, which would run into its number. A hidden block is a tab.
        classes = attributes.get("class", "")
        is_hidden = "hidden" in attributes or bool(_INVISIBLE.search(attributes.get("style", "")))
        return "MathJax_Preview" in classes or (
            tag == "span" and is_hidden and "math" not in classes
        )

    def _write_plain(self, kind: str, attributes: Attributes) -> str:
        """Writes what stands for an element that is not held, and returns what is to follow it."""
        if kind in ("tr", "thead", "tbody", "tfoot") and self._tables and not self._in_code():
            self._tables[-1].begin(kind)
        elif kind == "base":
            self._base = self._absolute(attributes.get("href", "")) or self._base
        elif kind == "img" and (alt := attributes.get("alt", "").strip()):
            is_formula = "math" in attributes.get("class", "")
            source = "" if is_formula else self._absolute(attributes.get("src", ""))
            self.data(f"![{alt}]({source})" if source else alt)
        elif kind == "input" and attributes.get("type") == "checkbox" and "disabled" in attributes:
            self.data("[x] " if "checked" in attributes else "[ ] ")
        elif kind in _BLOCKS:
            self._write("" if self._in_code() else "\n- " if kind == "li" else "\n")
            return "\n"
        return " " if kind in (*_CELLS, "button", "label") and not self._in_code() else ""

    def _rewritten(self, element: _Held) -> str:
        kind, tag, attributes, parts = element
        html = "".join(parts)
        match kind:
            case "math":
                return self._formula(element)
            case "sup" | "sub":
                return notation.script(kind, html)
            case "gutter":
                return "" if NUMBERS_ONLY.fullmatch(html) else html
            case "td" | "th" | "code cell":
                self._tables[-1].add(tag, attributes, html)
                return ""
            case "table":
                table = self._tables.pop()
                if self._tables:
                    self._tables[-1].holds_table = True
                return html + table.as_html()
            case "br" | "hr":
                return f"<{tag}>{html}"
            case "a":
                return f'<a href="{escape(self._absolute(attributes.get("href", "")))}">{html}</a>'
        kept = (
            f' {key}="{escape(attributes[key])}"' for key in attributes if key in _KEPT_ATTRIBUTES
        )
        unclosed = "</dd>" if tag == self._held[-1].tag == "dd" else ""  # lxml would nest the two.
        return f"{unclosed}<{tag}{''.join(kept)}>{html}</{tag}>"

    def _formula(self, element: _Held) -> str:
        """Where the page has the TeX that the author wrote, that replaces the whole formula."""
        if element.tag == "annotation" and "tex" in element.attributes.get("encoding", "").lower():
            self._tex = "".join(element.parts)
        text = notation.mathml(element.tag, element.attributes, element.parts)
        if self._inside["math"]:
            return text
        text = self._tex or escape(element.attributes.get("alttext", ""), quote=False) or text
        self._tex, self._after_formula = "", True
        return re.sub(r"^\{\\displaystyle (.*)\}$", r"\1", " ".join(text.split()))

    def _in_code(self) -> bool:
        return bool(self._inside["pre"] or self._inside["code cell"])

    def _write(self, html: str) -> None:
        self._held[-1].parts.append(html)
        self._last_script = ""

    def _convert_piece(self) -> None:
        self._pieces.append(markdown("".join(self._held[0].parts)))
        self._held[0].parts.clear()

    def _absolute(self, link: str) -> str:
        """Returns nothing for a link that leads nowhere else: a fragment, a script or data."""
        link = link.strip()
        if link and not link[:11].lower().startswith(("#", "data:", "javascript:")):
            with suppress(ValueError):
                return urljoin(self._base, link)
        return ""


def _is_struck(kind: str, attributes: Attributes) -> bool:
    """Whether an element other than <s> and <del> strikes its text out."""
    if kind in ("dropped", "math", "s", "del", "tr", "table", "tbody", "ol", "ul"):
        return False
    is_styled = "line-through" in attributes.get("style", "")
    return kind == "strike" or is_styled or "line-through" in attributes.get("class", "").split()
