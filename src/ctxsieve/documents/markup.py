"""The Markdown that the formats share."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from ctxsieve.documents.conversion import TooLarge

MISSING = "no text "
"""This opens the first line, in square brackets, of a document that was read only in part."""

_GAP = re.compile(r"\[not converted: ([a-z ]+)\]")
_ONE_TERM = re.compile(r"[-+−–]?(?:\d+(?:[.,]\d+)*|[^\W\d_]+|\S)|\([^()]*\)")
_LINE_BETWEEN_NUMBERS = re.compile(r"(?<=\d)[ \t]*\n\s*(?=\d)")


def gap(kind: str) -> str:
    """Returns the mark that stands in place of something that cannot be converted."""
    return f"[not converted: {kind}]"


def with_gaps_named(markdown: str, caveat: str = "") -> str:
    """Open the text with a line that counts its gaps, for a reply to repeat."""
    if not _GAP.sub("", markdown).strip():
        return ""
    counts = (f"{kind} ({count:,})" for kind, count in Counter(_GAP.findall(markdown)).items())
    missing = ", ".join(filter(None, [*counts, caveat]))
    return f"[{MISSING}from: {missing}]\n\n{markdown}" if missing else markdown


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Merged cells and shared strings repeat their text, so the size is checked as it grows."""
    lines = [_row(header), _row(["---"] * len(header))]
    size = 0
    for row in rows:
        TooLarge.check(size := size + sum(map(len, row)) + len(" | ") * len(row))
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
    """Brackets an exponent, an index or half of a fraction where needed: 2^32, but 2^(n+1)."""
    return text if _ONE_TERM.fullmatch(text) else f"({text})"
