"""Word, by way of HTML. A Word file has no fixed pages, so its own headings name the places."""

import io
import zipfile

import mammoth
from lxml import etree

from ctxsieve.documents import html
from ctxsieve.documents.forms import Markdown, Saved
from ctxsieve.documents.formula import Formula
from ctxsieve.documents.office import checked_archive

MAX_UNPACKED_BYTES = 32 << 20
"""Some 2,000 pages. mammoth holds the XML as a tree of 20 times that size."""

_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='Source Code'] => pre:separator('\\n')
p[style-name='HTML Preformatted'] => pre:separator('\\n')
comment-reference => sup
"""


def convert(saved: Saved) -> Markdown:
    page = mammoth.convert_to_html(
        _with_formulas_as_text(checked_archive(saved.data, MAX_UNPACKED_BYTES)),
        style_map=_STYLES,
        include_embedded_style_map=False,
        convert_image=mammoth.images.img_element(lambda image: {}),  # keeps the alternative text
    )
    return Markdown(html.to_markdown(page.value))


def _with_formulas_as_text(file: io.BytesIO) -> io.BytesIO:
    """mammoth would leave them out without a trace. Pictures are not copied."""
    copy = io.BytesIO()
    with zipfile.ZipFile(file) as source, zipfile.ZipFile(copy, "w") as target:
        for name in source.namelist():
            if name.endswith((".xml", ".rels")) and "/media/" not in name:
                part = source.read(name)
                target.writestr(name, _without_formulas(part) if b":oMath>" in part else part)
    return copy


def _without_formulas(part: bytes) -> bytes:
    root = etree.fromstring(part, etree.XMLParser(resolve_entities=False))
    for name in ("oMathPara", "oMath"):
        for element in list(root.iter(_MATH + name)):
            text = _formula(element)
            element.clear()
            element.tag = f"{_WORD}r"
            etree.SubElement(element, f"{_WORD}t").text = text
    return etree.tostring(root)


def _formula(top: etree._Element) -> str:
    formula = Formula("math", {})
    for event, element in etree.iterwalk(top, events=("start", "end")):
        if event == "start":
            formula.start(str(element.tag), dict(element.attrib))
            formula.data(element.text or "")
        else:
            formula.end()
    return formula.end() or ""
