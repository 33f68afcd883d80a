"""Word, by way of HTML. A Word file has no fixed pages, so its own headings name the places."""

import io
import re
import zipfile
from html import escape

import mammoth
from lxml import etree

from ctxsieve.documents import html
from ctxsieve.documents.forms import Markdown, Saved
from ctxsieve.documents.formula import Formula
from ctxsieve.documents.office import checked_archive
from ctxsieve.documents.word.numbering import Numbering, W

MAX_UNPACKED_BYTES = 32 << 20
"""Some 2,000 pages. mammoth holds the XML as a tree of 20 times that size."""

_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_TEXT_PARTS = ("word/document", "word/footnotes", "word/endnotes")
_MARGIN = r"word/(?:header|footer)\d*\.xml"
_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='Source Code'] => pre:separator('\\n')
p[style-name='HTML Preformatted'] => pre:separator('\\n')
comment-reference => sup
"""


def convert(saved: Saved) -> Markdown:
    file = checked_archive(saved.data, MAX_UNPACKED_BYTES)
    page = mammoth.convert_to_html(
        _spelled_out(file),
        style_map=_STYLES,
        include_embedded_style_map=False,
        convert_image=mammoth.images.img_element(lambda image: {}),  # keeps the alternative text
    )
    return Markdown(html.to_markdown(page.value + _margins(file)))


def _margins(file: io.BytesIO) -> str:
    """Headers and footers as HTML. mammoth drops them, and they often hold a version or a date."""
    with zipfile.ZipFile(file) as source:
        parts = [_parsed(source.read(x)) for x in source.namelist() if re.fullmatch(_MARGIN, x)]
    paragraphs = (paragraph for part in parts for paragraph in part.iter(f"{W}p"))
    texts = ("".join(x.text or " " for x in each.iter(f"{W}t", f"{W}tab")) for each in paragraphs)
    lines = dict.fromkeys(text.strip() for text in texts if any(map(str.isalpha, text)))
    return "<h1>Headers and footers</h1>" * bool(lines) + "".join(
        f"<p>{escape(x)}</p>" for x in lines
    )


def _spelled_out(file: io.BytesIO) -> io.BytesIO:
    """With formulas and numbering as text: mammoth drops the one, and starts the other anew."""
    with zipfile.ZipFile(file) as source:
        names = (name for name in source.namelist() if "/media/" not in name)
        parts = {name: source.read(name) for name in names if name.endswith((".xml", ".rels"))}
    numbering = None
    if definitions := parts.get("word/numbering.xml"):
        styles = parts.get("word/styles.xml")
        numbering = Numbering(_parsed(definitions), _parsed(styles) if styles else None)
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as target:
        for name, part in parts.items():
            if name.startswith(_TEXT_PARTS):
                root = _parsed(part)
                _write_formulas(root)
                if numbering:
                    _write_numbers(root, numbering)
                part = etree.tostring(root)
            target.writestr(name, part)
    return copy


def _parsed(part: bytes) -> etree._Element:
    return etree.fromstring(part, etree.XMLParser(resolve_entities=False))


def _write_numbers(root: etree._Element, numbering: Numbering) -> None:
    for properties in root.findall(f".//{W}p/{W}pPr"):
        paragraph = properties.getparent()
        # A text box is saved twice, and mammoth reads the second.
        if paragraph is None or next(paragraph.iterancestors("{*}Choice"), None) is not None:
            continue
        if (label := numbering.label(paragraph)) is not None:
            etree.strip_elements(properties, f"{W}numPr")
            unlisted = etree.SubElement(properties, f"{W}numPr")
            for key in ("ilvl", "numId"):
                etree.SubElement(unlisted, W + key, {f"{W}val": "0"})
            properties.addnext(_run(f"{label} "))


def _write_formulas(root: etree._Element) -> None:
    for name in ("oMathPara", "oMath"):
        for element in root.findall(f".//{_MATH}{name}"):
            element.addnext(_run(_formula(element)))
            element.clear()


def _run(text: str) -> etree._Element:
    run = etree.Element(f"{W}r")
    etree.SubElement(run, f"{W}t").text = text
    return run


def _formula(top: etree._Element) -> str:
    formula = Formula("math", {})
    for event, element in etree.iterwalk(top, events=("start", "end")):
        if event == "start":
            formula.start(str(element.tag), dict(element.attrib))
            formula.data(element.text or "")
        else:
            formula.end()
    return formula.end() or ""
