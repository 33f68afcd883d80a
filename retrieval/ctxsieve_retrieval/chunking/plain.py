"""Manual pages and other prose without markup: by heading or option, then by paragraph."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from ctxsieve_retrieval.chunking.cuts import Cut, Kind, caption, path_title
from ctxsieve_retrieval.config import Chunking

# A paragraph's first line, and the indentation of its second if it has one.
_OPENING = re.compile(rb"(?:\A|\n\n)\n*+( *+)(\S[^\n]*+)(?=\n( *+)\S|)")
_ITEM = re.compile(rb"(?:[-*o+]|\xe2\x80\xa2|\xc2\xb7|\d+\.) ")
# Short and no sentence. Neither a page's running head nor one ordinary word, as "Note" is.
_TITLE_LIKE = re.compile(rb"(?![A-Z][a-z]+\Z|.*   ).{1,70}(?<![.,:;!?])(?<!\xe3\x80\x82)")


class _Heading(NamedTuple):
    indent: int
    """Its section lasts while the text is indented at least so far."""
    name: str


def cuts(text: bytes, sizes: Chunking) -> Iterator[Cut]:
    path: list[_Heading] = []
    last, indent_before, has_body = 0, 0, False
    title = ""
    for opening, following in pairwise(chain(_OPENING.finditer(text), [None])):
        assert opening
        end = following.start() if following else len(text)
        start, indent, line, second = opening.start(1), len(opening[1]), opening[2], opening[3]
        # A term with its description indented below it, or a short line by itself.
        is_term = second is not None and len(second) > indent + 1 and not _ITEM.match(line)
        is_alone = second is None and indent <= indent_before and _TITLE_LIKE.fullmatch(line)
        path = [above for above in path if above.indent <= indent - bool(is_alone)]
        if is_term or is_alone:
            path.append(_Heading(indent + is_term, _name(line, len(second or b"") - indent)))
        now = path_title([heading.name for heading in path])
        follows_lead_in = text.endswith(b":\n\n", 0, start)
        is_full = (
            end - last > sizes.prose and end - start > sizes.prose // 4 and not follows_lead_in
        )
        if not last or (has_body and (now != title or is_full)):
            yield Cut(start, Kind.PROSE, now)
            last, title, has_body = start or 1, now, False
        has_body = has_body or not is_alone or start - last > sizes.prose
        indent_before = len(second) if is_term else indent


def _name(line: bytes, hanging: int) -> str:
    """A short term's description starts on its line, at the column where it goes on below."""
    starts_there = (
        hanging > 0 and line[hanging - 1 : hanging] == b" " and line[hanging:][:1].isupper()
    )
    return caption(line[:hanging] if starts_there else line.partition(b"  ")[0], 60)
