"""Writes a formula of MathML on one line."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from ctxsieve.documents.markup import term

_MAX_DEPTH = 50  # Each level copies the text below it.
# {0} is the first part as it is, and {a} the same in brackets unless it is a single term.
_FORMS = {
    **dict.fromkeys(("msup", "mover"), "{a}^{b}"),
    **dict.fromkeys(("msub", "munder"), "{a}_{b}"),
    **dict.fromkeys(("msubsup", "munderover"), "{a}_{b}^{c}"),
    "mfrac": "({a}/{b})",
    "msqrt": "√({all})",
    "mroot": "root({1}, {0})",
    "mfenced": "({list})",
    "mtable": "[{rows}]",
    "mtr": "{list}",
    **dict.fromkeys(("annotation", "annotation-xml", "mphantom"), ""),
    "mspace": " ",
}


class _Element(NamedTuple):
    tag: str
    attributes: Mapping[str, str]
    parts: list[str]


class Formula:
    """Receives the parser's events for the elements within one formula."""

    def __init__(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._open: list[_Element] = []
        self._source = attributes.get("alttext", "")
        """The TeX that the author wrote, which says it best."""
        self.start(tag, attributes)

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._open.append(_Element(tag.rpartition(":")[2], attributes, []))

    def data(self, text: str) -> None:
        element = self._open[-1]
        if text.strip() or element.tag in ("mtext", "script"):
            element.parts.append(text)

    def end(self) -> str | None:
        """The formula, once its outermost element has ended."""
        element = self._open.pop()
        if element.tag == "annotation" and "tex" in element.attributes.get("encoding", "").lower():
            self._source = "".join(element.parts)
        text = _written(element) if len(self._open) < _MAX_DEPTH else "".join(element.parts)
        if self._open:
            self._open[-1].parts.append(text)
            return None
        source = " ".join(self._source.split())
        if source.startswith("{\\displaystyle "):
            source = source.removeprefix("{\\displaystyle ").removesuffix("}")
        return source or " ".join(text.split())


def _written(element: _Element) -> str:
    parts = element.parts
    if (form := _FORMS.get(element.tag)) is None:
        return "".join(parts)
    if element.tag == "mfrac" and re.fullmatch(
        r"[0.]+[a-z]*", element.attributes.get("linethickness", "")
    ):
        form = "{a} choose {b}"
    first = [*parts, "", "", ""][:3]
    return form.format(
        *first,
        **dict(zip("abc", map(term, first), strict=True)),
        all="".join(parts),
        list=", ".join(parts),
        rows="; ".join(parts),
    )
