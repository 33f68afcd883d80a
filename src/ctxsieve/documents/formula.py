"""Writes a formula on one line, from MathML or from Word's markup for it."""

from collections.abc import Mapping
from typing import NamedTuple

from ctxsieve.documents.markup import term

_MAX_DEPTH = 50  # each level copies the text below it
# {0} is the first part as it is, and {a} the same in brackets unless it is a single term.
_FORMS = {
    **dict.fromkeys(("msup", "mover", "sSup", "limUpp"), "{a}^{b}"),
    **dict.fromkeys(("msub", "munder", "sSub", "limLow"), "{a}_{b}"),
    **dict.fromkeys(("msubsup", "munderover", "sSubSup"), "{a}_{b}^{c}"),
    **dict.fromkeys(("mfrac", "f"), "({a}/{b})"),
    "msqrt": "√({all})",
    "mroot": "root({1}, {0})",
    "rad": "root({0}, {1})",
    "mfenced": "({list})",
    "d": "{opening}{list}{closing}",
    "nary": "{sign}_{a}^{b} {2}",
    "func": "{0} {1}",
    **dict.fromkeys(("mtable", "m", "eqArr"), "[{rows}]"),
    **dict.fromkeys(("mtr", "mr"), "{list}"),
    **dict.fromkeys(("annotation", "annotation-xml", "mphantom"), ""),
    "mspace": " ",
}
_SIGNS = {"begChr": "opening", "endChr": "closing", "chr": "sign"}


class _Element(NamedTuple):
    tag: str
    attributes: Mapping[str, str]
    parts: list[str]
    signs: dict[str, str]


class Formula:
    """Is told of the elements within one formula, as a parser's target is."""

    def __init__(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._open: list[_Element] = []
        self._source = attributes.get("alttext", "")
        """The TeX that the author wrote, which says it best."""
        self.start(tag, attributes)

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        tag = _local(tag)
        if tag in _SIGNS and len(self._open) > 1:  # within its element's properties
            self._open[-2].signs[_SIGNS[tag]] = next(iter(attributes.values()), "")
        self._open.append(_Element(tag, attributes, [], {}))

    def data(self, text: str) -> None:
        element = self._open[-1]
        if text.strip() or element.tag in ("mtext", "t", "script"):
            element.parts.append(text)

    def end(self) -> str | None:
        """The formula, once its outermost element has ended."""
        element = self._open.pop()
        if element.tag == "annotation" and "tex" in element.attributes.get("encoding", "").lower():
            self._source = "".join(element.parts)
        text = _written(element) if len(self._open) < _MAX_DEPTH else "".join(element.parts)
        if self._open:
            if not element.tag.endswith("Pr"):  # Word's properties are no part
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
    if element.tag == "rad" and parts[:1] == [""]:
        form = _FORMS["msqrt"]
    first = [*parts, "", "", ""][:3]
    return form.format(
        *first,
        **dict(zip("abc", map(term, first), strict=True)),
        **{"opening": "(", "closing": ")", "sign": "∫"} | element.signs,
        all="".join(parts),
        list=", ".join(parts),
        rows="; ".join(parts),
    )


def _local(tag: str) -> str:
    return tag.rpartition("}")[2].rpartition(":")[2]
