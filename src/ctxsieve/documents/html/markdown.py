"""Writes simplified HTML as Markdown, with the numbers or letters that a browser gives a list."""

import re
from typing import Any

from markdownify import MarkdownConverter

from ctxsieve.documents.html.notation import with_fractions

_CODE_LANGUAGE = re.compile(r"\blang(?:uage)?-([\w+#-]+)")
_ROMAN_NUMERALS = ("m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i")
_ROMAN_VALUES = (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1)
_MOST_LETTERED = 4000  # Past this number, letters and Roman numerals only grow longer.


class _Converter(MarkdownConverter):
    def convert_li(self, item: Any, text: str, parent_tags: set[str]) -> str:
        """markdownify's own version counts only upwards, in digits, and in quadratic time."""
        label = f"{_label(item)} " if item.parent.name == "ol" else "- "
        indented = re.sub(r"\n(?=.)", "\n" + " " * (label.index(" ") + 1), text.strip())
        return f"{label}{indented}\n" if indented else "\n"


def markdown(html: str) -> str:
    html = with_fractions(html)
    if "<" not in html and "&" not in html and "\n" not in html:
        return html.strip()  # Most cells of a table need no parsing.
    return _CONVERTER.convert(f"<div>{html}</div>")


def _label(item: Any) -> str:
    """Markdown has only lists that count up in digits, so any other gets a bullet as well."""
    form, is_reversed = item.parent.get("type", ""), item.parent.has_attr("reversed")
    if previous := item.find_previous_sibling("li"):
        number = int(previous["value"]) + (-1 if is_reversed else 1)
    else:
        first = len(item.parent.find_all("li", recursive=False)) if is_reversed else 1
        number = _number(item.parent.get("start", ""), first)
    number = _number(item.get("value", ""), number)
    item["value"] = str(number)
    if form.lower() not in ("a", "i") or not 0 < number < _MOST_LETTERED:
        return f"- {number}." if is_reversed else f"{number}."
    text = ""
    if form.lower() == "a":  # After z comes aa, and then bb.
        repeats, letter = divmod(number - 1, 26)
        text = chr(ord("a") + letter) * (repeats + 1)
    else:
        for numeral, value in zip(_ROMAN_NUMERALS, _ROMAN_VALUES, strict=True):
            repeats, number = divmod(number, value)
            text += numeral * repeats
    return f"- {text.upper() if form.isupper() else text}."


def _number(text: str, default: int) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else default


def _code_language(pre: Any) -> str:
    classes = [*pre.get("class", ()), *(pre.code.get("class", ()) if pre.code else ())]
    named = _CODE_LANGUAGE.search(" ".join(classes))
    return named[1] if named else ""


_CONVERTER = _Converter(
    bs4_options="lxml",
    heading_style="atx",
    escape_asterisks=False,
    escape_underscores=False,
    code_language_callback=_code_language,
)
