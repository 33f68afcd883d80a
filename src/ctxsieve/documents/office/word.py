"""Rewrites as ordinary text what anydoc would drop from a Word file."""

from collections.abc import Callable

from lxml import etree

from ctxsieve.documents.markup import gap
from ctxsieve.documents.office.marks import marked
from ctxsieve.documents.package import Element, Package, attribute

# Word saves a symbol as a position in a font. These fonts hold the units, signs and tick boxes.
_SYMBOLS = {
    "Symbol": str.maketrans(
        "abcdefghiklmnopqrstuwxyzDFGLPQSW£³¹´¸»®°±-", "αβχδεφγηικλμνοπθρστυωξψζΔΦΓΛΠΘΣΩ≤≥≠×÷≈→°±−"
    ),
    "Wingdings": str.maketrans("o¨qxýþüûàè", "☐☐☐☒☒☑✓✗→→"),
    "Wingdings 2": str.maketrans("£RSTPO", "☐☑☒☒✓✗"),
}
_SCRIPTS = {"superscript": "sup", "subscript": "sub"}
_OFF = ("0", "false", "off")


def rewrite(root: Element, name: str, package: Package, embedded: Callable[[str], str]) -> None:
    """`root` is the document or its notes. `embedded` converts a part that is a file of its own."""
    w = f"{{{etree.QName(root).namespace}}}"
    _drop_deleted(root, w)
    styles = {attribute(each, "styleId"): each for each in package.xml("word/styles.xml")}
    _mark_runs(root, w, styles)
    _join_lists(root, w, styles, package.xml("word/numbering.xml"))
    comments = {attribute(each, "id"): each for each in package.xml("word/comments.xml")}
    inlines = (w + tag for tag in ("ruby", "sym", "noBreakHyphen", "commentReference"))
    for element in list(root.iter(*inlines)):
        text = _spelled_out(element, comments)
        element.clear()
        element.tag, element.text = f"{w}t", text
    for box in root.findall(f".//{w}ffData/{w}checkBox"):
        state = [*box.iterfind(f"{w}checked"), *box.iterfind(f"{w}default")]
        is_ticked = state and attribute(state[0], "val") not in _OFF
        next(box.iterancestors(f"{w}r")).addprevious(_run(w, "☒" if is_ticked else "☐"))
    for chunk in root.findall(f".//{w}altChunk"):
        text = embedded(package.related(name, "/aFChunk").get(attribute(chunk, "id"), ""))
        for block in text.split("\n\n"):
            chunk.addprevious(_paragraph(w, block))
    for body in root.iterfind(f"{w}body"):
        body.extend(_paragraph(w, line) for line in _headers_and_footers(package))


def _drop_deleted(root: Element, w: str) -> None:
    """A paragraph or row that a tracked change deletes must not keep its number or its place."""
    paths = (f"{w}p/{w}pPr/{w}rPr/{w}del/../../..", f"{w}p/{w}pPr/{w}rPr/{w}moveFrom/../../..")
    for path in (*paths, f"{w}tr/{w}trPr/{w}del/../.."):
        for element in root.findall(f".//{path}"):
            etree.strip_elements(element, f"{w}moveFrom")
            if element.find(f".//{w}t") is None:
                element.tag = "deleted"


def _join_lists(root: Element, w: str, styles: dict[str, Element], numbering: Element) -> None:
    """In Word, lists of one definition count on unless one restarts. anydoc restarts each."""
    lists = {attribute(each, "numId"): each for each in numbering.iterfind(f"{w}num")}
    running: dict[str, str] = {}
    for properties in root.iterfind(f".//{w}p/{w}pPr"):
        own = properties.find(f"{w}numPr/{w}numId")
        style = styles.get(attribute(properties.find(f"{w}pStyle"), "val"), properties)
        name = attribute(style.find(f"{w}pPr/{w}numPr/{w}numId") if own is None else own, "val")
        if name not in lists or lists[name].find(f"{w}lvlOverride/{w}lvl") is not None:
            continue
        definition = attribute(lists[name].find(f"{w}abstractNumId"), "val")
        if definition not in running or lists[name].find(f"*/{w}startOverride") is not None:
            running[definition] = name
        elif running[definition] != name:
            _child(_child(properties, f"{w}numPr"), f"{w}numId").set(f"{w}val", running[definition])


def _child(parent: Element, tag: str) -> Element:
    found = parent.find(tag)
    return etree.SubElement(parent, tag) if found is None else found


def _mark_runs(root: Element, w: str, styles: dict[str, Element]) -> None:
    by_style = {name: _formatting(style, w) for name, style in styles.items()}
    for paragraph in root.iter(f"{w}p"):
        inherited = by_style.get(attribute(paragraph.find(f"{w}pPr/{w}pStyle"), "val"), {})
        for run in (*paragraph.iterfind(f"{w}r"), *paragraph.iterfind(f"*/{w}r")):
            style = by_style.get(attribute(run.find(f"{w}rPr/{w}rStyle"), "val"), {})
            formatting = inherited | style | _formatting(run, w)
            for text in run.iterfind(f"{w}t") if formatting else ():
                if kind := _SCRIPTS.get(formatting.get(f"{w}vertAlign", "")):
                    text.text = marked(text.text, kind)
                if formatting.get(f"{w}vanish", "off") not in _OFF:
                    text.text = marked(text.text, "hidden")


def _formatting(holder: Element, w: str) -> dict[str, str]:
    return {
        str(each.tag): attribute(each, "val")
        for properties in holder.iterchildren(f"{w}rPr")
        for each in properties.iterchildren(f"{w}vertAlign", f"{w}vanish")
    }


def _spelled_out(element: Element, comments: dict[str, Element]) -> str:
    match etree.QName(element).localname:
        case "ruby":
            return f"{_text(element.find('{*}rubyBase'))}({_text(element.find('{*}rt'))})"
        case "sym":
            position = int(attribute(element, "char", "0"), 16) & 0xFF
            symbol = _SYMBOLS.get(attribute(element, "font"), {}).get(position)
            return chr(symbol) if symbol else gap("symbol")
        case "commentReference":
            comment = comments.get(attribute(element, "id"))
            return f" [comment by {attribute(comment, 'author') or 'unknown'}: {_text(comment)}] "
    return "-"


def _headers_and_footers(package: Package) -> list[str]:
    """They often hold a version or a date. A line that is only a page number is left out."""
    names = (name for name in package.sizes if name.startswith(("word/header", "word/footer")))
    texts = (_text(paragraph) for name in names for paragraph in package.xml(name).iter("{*}p"))
    lines = dict.fromkeys(text for text in texts if any(map(str.isalpha, text)))
    return [marked("Headers and footers", "h1"), *lines] if lines else []


def _text(element: Element | None) -> str:
    pieces = () if element is None else element.iter("{*}t", "{*}tab", "{*}br", "{*}p")
    return " ".join("".join(piece.text or " " for piece in pieces).split())


def _paragraph(w: str, text: str) -> Element:
    paragraph = etree.Element(f"{w}p")
    paragraph.append(_run(w, text))
    return paragraph


def _run(w: str, text: str) -> Element:
    run = etree.Element(f"{w}r")
    for number, line in enumerate(text.splitlines()):
        if number:
            etree.SubElement(run, f"{w}br")
        etree.SubElement(run, f"{w}t").text = line
    return run
