"""Carries formatting that anydoc drops through it, as marks within the text.

Without them 10⁶ would read as 106, hidden text as visible, and no slide would have a number. The
marks are Unicode noncharacters, which are reserved for such internal use.
"""

import re
from html import escape

from lxml import etree

from ctxsieve.documents.package import Element, attribute

_MARKS = {
    "sup": ("\ufdd0", "\ufdd1"),
    "sub": ("\ufdd2", "\ufdd3"),
    "hidden": ("\ufdd4", "\ufdd5"),
    "h1": ("\ufdd6", "\ufdd7"),
}
_OPEN_TEXT = "urn:oasis:names:tc:opendocument:xmlns:text:1.0"
_RTF_KINDS = {b"super": "sup", b"sub": "sub", b"v": "hidden"}
# This is one of those control words, any further formatting, and then the text that they apply to.
_RTF_RUN = re.compile(
    rb"(\\(super|sub|v)\b\s*+(?:\\(?!nosupersub|plain|v0|u-?\d)[a-z]+-?\d*\s*+)*+)"
    rb"((?:[^\\{}]|\\'\w\w|\\u-?\d+)++)"
)
_HTML_SCRIPT = re.compile(rb"<(/?)(sup|sub)\b[^<>]*>")


def marked(text: str | None, kind: str) -> str:
    opening, closing = _MARKS[kind]
    return f"{opening}{text}{closing}" if text and text.strip() else text or ""


def to_html(text: str) -> str:
    for kind, (opening, closing) in _MARKS.items():
        before, after = ("[hidden: ", "]") if kind == "hidden" else (f"<{kind}>", f"</{kind}>")
        text = text.replace(closing + opening, "")  # Editors split one word into several runs.
        text = text.replace(opening, before).replace(closing, after)
    return text


def mark_rtf(data: bytes) -> bytes:
    def replace(run: re.Match[bytes]) -> bytes:
        opening, closing = (b"{\\uc0\\u%d }" % ord(x) for x in _MARKS[_RTF_KINDS[run[2]]])
        return run[1] + opening + run[3] + closing

    return _RTF_RUN.sub(replace, data)


def mark_chapter(html: bytes) -> bytes:
    def replace(tag: re.Match[bytes]) -> bytes:
        opening, closing = _MARKS[tag[2].decode()]
        return b"&#%d;" % ord(closing if tag[1] else opening)

    return _HTML_SCRIPT.sub(replace, html)


def mark_slide(slide: Element, number: int) -> None:
    for text in slide.iterfind(".//{*}r/{*}rPr[@baseline]/../{*}t"):
        if shift := float(text.xpath("string(../*/@baseline)").rstrip("%")):
            text.text = marked(text.text, "sup" if shift > 0 else "sub")
    title = f"Slide {number} (hidden)" if slide.get("show") in ("0", "false") else f"Slide {number}"
    shape = (
        f"<p:sp><p:txBody><a:p><a:r><a:t>{marked(title, 'h1')}</a:t></a:r></a:p></p:txBody></p:sp>"
    )
    for shapes in slide.iterfind("{*}cSld/{*}spTree"):
        _prepend(shapes, shape)


def mark_open_document(content: Element, styles: Element) -> None:
    kinds = {}
    for properties in (*styles.iter("{*}text-properties"), *content.iter("{*}text-properties")):
        name = attribute(properties.getparent(), "name")
        shift = attribute(properties, "text-position", "0%").partition(" ")[0]
        if attribute(properties, "display") == "none":
            kinds[name] = "hidden"
        elif shift != "0%":
            kinds[name] = "sub" if shift.startswith(("sub", "-")) else "sup"
    for span in content.iter("{*}span", "{*}p"):
        if kind := kinds.get(attribute(span, "style-name")):
            span.text = marked(span.text, kind)
    for row in content.iter("{*}table-row"):
        if attribute(row, "visibility", "visible") != "visible":
            for paragraph in row.iterfind("*/{*}p"):
                paragraph.text = marked(paragraph.text, "hidden")
    for label in content.iterfind(".//{*}desc/../*"):  # A shape's title and description run on.
        label.text = label.text and f"{label.text} "
    for note in content.findall(".//{*}annotation/{*}p/.."):
        text = " ".join("".join(map(str, each.itertext())) for each in note.iter("{*}p"))
        note.clear(keep_tail=True)
        if (cell_text := note.getnext()) is not None and str(cell_text.tag).endswith("}p"):
            cell_text.append(note)
        note.tag, note.text = f"{{{_OPEN_TEXT}}}span", f" [comment: {text}] "
    for number, page in enumerate(content.iterfind(".//{*}presentation/{*}page"), 1):
        title = f"<text:p>{marked(f'Slide {number}', 'h1')}</text:p>"
        _prepend(page, f"<draw:frame><draw:text-box>{title}</draw:text-box></draw:frame>")


def _prepend(parent: Element, xml: str) -> None:
    """Insert `xml` if the part declares the usual prefixes, as every office program does."""
    prefixes = " ".join(f'xmlns:{x}="{escape(url)}"' for x, url in parent.nsmap.items() if x)
    parent[:0] = list(etree.fromstring(f"<x {prefixes}>{xml}</x>", etree.XMLParser(recover=True)))
