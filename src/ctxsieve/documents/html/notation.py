"""Writes formulas, exponents, indices and fractions on one line, and keeps their digits apart."""

import re
from collections.abc import Mapping
from html import unescape

from ctxsieve.documents.markup import term

_TAG = re.compile(r"<[^>]*>")
_READS_INLINE = re.compile(r"\[.*\]|st|nd|rd|th|er|re|ème|TM|[®™©ºª°*†‡§]*")
_FRACTION = re.compile(r"(\d?) ?\^(\d+) ?[/⁄] ?_(\d+)")
_NO_LINE = re.compile(r"[0.]+[a-z]*")
# {0} is the first child, in brackets unless it is a single term.
_FORMS = {
    **dict.fromkeys(("msup", "mover"), "{0}^{1}"),
    **dict.fromkeys(("msub", "munder"), "{0}_{1}"),
    **dict.fromkeys(("msubsup", "munderover"), "{0}_{1}^{2}"),
    **dict.fromkeys(("annotation", "annotation-xml", "mphantom"), ""),
    "mfrac": "({0}/{1})",
    "msqrt": "√({all})",
    "mroot": "root({1}, {0})",
    "mfenced": "({list})",
    "mtable": "[{rows}]",
    "mtr": "{list}",
    "mspace": " ",
}


def mathml(tag: str, attributes: Mapping[str, str], children: list[str]) -> str:
    """Writes an element of MathML, given the texts of its children."""
    form = _FORMS.get(tag, "{all}")
    if tag == "mfrac" and _NO_LINE.fullmatch(attributes.get("linethickness", "")):
        form = "{0} choose {1}"
    terms = map(term, [*children, "", "", ""][:3])
    return form.format(
        *terms, all="".join(children), list=", ".join(children), rows="; ".join(children)
    )


def script(tag: str, html: str) -> str:
    """Writes the content of <sup> or <sub>. A raised link is the mark of a footnote."""
    text = _TAG.sub("", html).strip()
    if not text or (tag == "sup" and _READS_INLINE.fullmatch(unescape(text))):
        return html
    sign = "^" if tag == "sup" else "_"
    text = f"[{text}]" if tag == "sup" and "<a" in html else sign + term(text)
    return f"{text} " if html.endswith(" ") else text


def runs_on(script: str, text: str) -> bool:
    """Whether `text` would read as part of the script before it, as the 8 of log_2 8."""
    seam = script[-1:] + text[:1]
    return script.startswith(("^", "_")) and len(seam) == 2 and (seam.isdigit() or seam.isalpha())


def with_fractions(html: str) -> str:
    """A superscript, a slash and a subscript are a fraction: 1 1/2."""
    if "^" not in html:
        return html
    return _FRACTION.sub(
        lambda it: f"{it[1]}{' ' if it[1] or it[0][0] == ' ' else ''}{it[2]}/{it[3]}", html
    )
