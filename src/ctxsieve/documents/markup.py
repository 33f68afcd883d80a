"""The Markdown that the formats share."""

import re
from collections.abc import Iterable, Sequence

from ctxsieve.documents.errors import TooLarge
from ctxsieve.text.plain import MAX_BYTES

_ONE_TERM = re.compile(r"[-+−–]?(?:\d+(?:[.,]\d+)*|[^\W\d_]+|\S)|\([^()]*\)")
_LINE_BETWEEN_NUMBERS = re.compile(r"(?<=\d)[ \t]*\n\s*(?=\d)")
_ROMAN_NUMERALS = ("m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i")
_ROMAN_VALUES = (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1)
_MOST_LETTERED = 4000  # past this, letters and Roman numerals only grow longer


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Merged cells and shared strings repeat their text, so the size is checked as it grows."""
    lines = [_row(header), _row(["---"] * len(header))]
    size = 0
    for row in rows:
        TooLarge.check(size := size + sum(map(len, row)) + len(" | ") * len(row), MAX_BYTES)
        lines.append(_row(row))
    return "\n".join(lines)


def _row(cells: Sequence[str]) -> str:
    lines = (" ".join(_LINE_BETWEEN_NUMBERS.sub("; ", cell).split()) for cell in cells)
    escaped = (line.replace("\\|", "|").replace("|", "\\|") for line in lines)
    return f"| {' | '.join(escaped)} |"


def fenced(code: str, language: str = "") -> str:
    fence = "`" + max(re.findall("`{3,}", code), default="``")
    return f"{fence}{language}\n{code.rstrip()}\n{fence}"


def term(text: str) -> str:
    """`text` as an exponent, an index or half of a fraction: 2^32, but 2^(n+1)."""
    return text if _ONE_TERM.fullmatch(text) else f"({text})"


def ordinal(number: int, form: str) -> str:
    """`form` is one of Word's names, such as "lowerLetter" or "upperRoman"."""
    if form == "none":
        return ""
    if not (form.endswith(("Letter", "Roman")) and 0 < number < _MOST_LETTERED):
        return f"{number:02}" if form == "decimalZero" else str(number)
    text = ""
    if form.endswith("Letter"):  # after z comes aa, then bb
        repeats, letter = divmod(number - 1, 26)
        text = chr(ord("a") + letter) * (repeats + 1)
    else:
        for numeral, value in zip(_ROMAN_NUMERALS, _ROMAN_VALUES, strict=True):
            repeats, number = divmod(number, value)
            text += numeral * repeats
    return text.upper() if form.startswith("upper") else text
