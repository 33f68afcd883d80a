"""Exponents, indices, footnote marks and fractions, whose digits must not run together."""

import re
from html import unescape

from ctxsieve.documents.markup import term

_TAG = re.compile(r"<[^>]*>")
_READS_INLINE = re.compile(r"\[.*\]|st|nd|rd|th|er|re|ème|TM|[®™©ºª°*†‡§]*")
_FRACTION = re.compile(r"(\d?) ?\^(\d+) ?[/⁄] ?_(\d+)")


def superscript(html: str) -> str:
    text = _TAG.sub("", html).strip()
    if _READS_INLINE.fullmatch(unescape(text)):
        return html
    return _around(html, f"[{text}]" if "<a" in html else f"^{term(text)}")


def subscript(html: str) -> str:
    text = _TAG.sub("", html).strip()
    return _around(html, f"_{term(text)}") if text else html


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


def _around(html: str, text: str) -> str:
    return f"{text} " if html.endswith(" ") else text
