"""The Markdown that the formats share."""

import re
from collections.abc import Iterable, Sequence

from ctxsieve.documents.errors import TooLarge
from ctxsieve.text.plain import MAX_BYTES

_ONE_TERM = re.compile(r"[-+−–]?(?:\d+(?:[.,]\d+)*|[^\W\d_]+|\S)|\([^()]*\)")


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Merged cells and shared strings repeat their text, so the size is checked as it grows."""
    lines = [_row(header), _row(["---"] * len(header))]
    size = 0
    for row in rows:
        TooLarge.check(size := size + sum(map(len, row)) + len(" | ") * len(row), MAX_BYTES)
        lines.append(_row(row))
    return "\n".join(lines)


def _row(cells: Sequence[str]) -> str:
    escaped = (" ".join(cell.split()).replace("\\|", "|").replace("|", "\\|") for cell in cells)
    return f"| {' | '.join(escaped)} |"


def fenced(code: str, language: str = "") -> str:
    fence = "`" + max(re.findall("`{3,}", code), default="``")
    return f"{fence}{language}\n{code.rstrip()}\n{fence}"


def term(text: str) -> str:
    """`text` as an exponent, an index or half of a fraction: 2^32, but 2^(n+1)."""
    return text if _ONE_TERM.fullmatch(text) else f"({text})"
