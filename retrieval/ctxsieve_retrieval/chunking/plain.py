"""Cuts manual pages and other prose without markup by heading or entry, and then by paragraph.

An entry is a term, such as `--flag` or `HISTFILE`, with its description indented below or beside
it. Each entry is a section, whether or not a blank line comes before it.
"""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from ctxsieve_retrieval.chunking.cuts import Cut, Kind, caption, path_title
from ctxsieve_retrieval.config import Chunking

# The groups are a line's indentation, its text, and the indentation of the line below, if any.
_LINE = re.compile(rb"^( *+)(\S[^\n]*+)(?=\n( *+)\S|)", re.MULTILINE)
_LIST_ITEM = re.compile(rb"(?:[-*o+]|\xe2\x80\xa2|\xc2\xb7|\d+\.) ")
# A title is short and is no sentence. A page's running head is none, nor is a word like "Note".
_TITLE_LIKE = re.compile(rb"(?![A-Z][a-z]+\Z|.*   ).{1,70}(?<![.,:;!?])(?<!\xe3\x80\x82)")


class _Paragraph(NamedTuple):
    start: int
    indent: int
    term: str
    """The term that the paragraph describes, if it is an entry."""
    lone_line: bytes
    """The paragraph's text, if that is a single line."""


def cuts(text: bytes, sizes: Chunking) -> Iterator[Cut]:
    path: list[tuple[int, str]] = []  # A section lasts while the text keeps its indentation.
    last, title, has_body, depth = -1, "", False, 0
    for paragraph, following in pairwise(
        chain(_paragraphs(text), [_Paragraph(len(text), 0, "", b"")])
    ):
        start, indent, term, lone_line = paragraph
        is_heading = not term and indent <= depth and _TITLE_LIKE.fullmatch(lone_line)
        path = [(n, name) for n, name in path if n < indent or (n == indent and not is_heading)]
        depth = indent + 1 if term else indent
        if term or is_heading:
            path.append((depth, term or _name(lone_line)))
        now = path_title([name for _, name in path])
        is_full = (
            following.start - last > sizes.prose and following.start - start > sizes.prose // 4
        )
        follows_lead_in = text.endswith(b":\n\n", 0, start)
        if last < 0 or (has_body and (now != title or (is_full and not follows_lead_in))):
            yield Cut(start, Kind.PROSE, now)
            last, title, has_body = start, now, False
        has_body = has_body or not is_heading or start - last > sizes.prose


def _paragraphs(text: bytes) -> Iterator[_Paragraph]:
    """A paragraph starts after a blank line, at a term, or where an entry's indentation ends."""
    above, above_indent, column = b"", 0, 0
    for match in _LINE.finditer(text):
        indent, line, below = len(match[1]), match[2], match[3]
        is_first = not above or text.endswith(b"\n\n", 0, match.start())
        is_outdented = indent < above_indent and indent < column
        if is_first or indent != above_indent or above.endswith((b".", b":")):
            term = ""
            if below and len(below) > indent + 1 and not _LIST_ITEM.match(line):
                column = len(below)
                term = _term_before(line, column - indent) or _name(line)
            elif line.endswith(b"."):  # An entry of one line uses the column of the entry above.
                term = _term_before(line, column - indent)
            if is_first or is_outdented or term:
                yield _Paragraph(match.start(), indent, term, line if below is None else b"")
        above, above_indent = line, indent


def _term_before(line: bytes, column: int) -> str:
    """Return the start of the line, if a description begins beside it at `column`."""
    is_beside = column > 0 and line[column - 1 : column] == b" " and line[column:][:1].isupper()
    return caption(line[:column], 60) if is_beside else ""


def _name(line: bytes) -> str:
    return caption(line.partition(b"  ")[0], 60)
