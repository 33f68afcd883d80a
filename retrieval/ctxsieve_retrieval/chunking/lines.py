"""The lines of a chunk as a reader sees them, and which of them belong together."""

import re
from collections.abc import Sequence
from itertools import accumulate

from ctxsieve_retrieval.chunking import Chunk, Kind

# A longer line is cut. A piece of a row or of an event is hard to read alone, a sentence is not.
_LONGEST = {Kind.PROSE: 400, Kind.CODE: 300, Kind.RECORD: 300, Kind.ROWS: 900, Kind.LOG: 600}
_REST = rb"[^\n]*+(?:\n(?:[ \t]*+\n)*+|\Z)"  # This ends a line, with the blank ones after it.
_WRAPPED = {
    Kind.PROSE: rb"[ \t]*+[^\s#|][^\n]{30,200}+\n(?! *+(?:[-*+] |[#|>\n]|\d+\. |\Z))",
    Kind.CODE: rb"[^\n]{40,130}+(?<=[a-z,])\n(?=[^\n]{0,20}\w)",
}
_LINE = {
    kind: re.compile(rb"(?=.|\n)\n*+(?:%s)*%s" % (_WRAPPED.get(kind, rb"(?!)"), _REST))
    for kind in Kind
}
_PIECE_OF_LONG_LINE = re.compile(
    rb".{1,100}\Z"
    rb"|.{30,500}?(?:[.!?]\s|\xe3\x80\x82|\},)\n*"  # This matches a sentence or a record.
    rb"|.{1,300}\Z|.{60,200}\n|.{60,200}[ ,]|.{1,200}(?![\x80-\xbf])",
    re.DOTALL,
)
_LIST_ITEM = re.compile(rb"\s*(?:[-*+]|\xe2\x80\xa2|\d+[.)]) ")
_HEADING = re.compile(rb"\s*(?:#+ [^\n]+|[^\n]{1,70}(?<![.;!?])(?:\n[=~^-]{3,})?)\s*")
_OPENS_RECORD = re.compile(rb"\s*\{\s*\Z")
_SHORT_FIELD = re.compile(rb'\s*"\w+": [^\[{\n]{1,60}\n')
_NAMING_FIELDS = 2  # A record mostly starts with its name and its id.
_MAX_LIST = 500  # bytes that a lead-in brings along


def lines_of(chunk: Chunk) -> list[bytes]:
    """Split a chunk. A wrapped paragraph counts as one line, and a long one as its sentences."""
    longest = _LONGEST[chunk.kind]
    return [
        piece
        for line in _LINE[chunk.kind].findall(chunk.text)
        for piece in ((line,) if len(line) <= longest else _PIECE_OF_LONG_LINE.findall(line))
    ]


def companions(chunk: Chunk, lines: Sequence[bytes]) -> list[set[int]]:
    """For each line, return its own index and those of the lines that it needs to make sense."""
    needed = [{at} for at in range(len(lines))]
    if chunk.kind == Kind.PROSE:
        _add_lists_and_bodies(needed, lines)
    elif chunk.kind == Kind.RECORD and not chunk.header and _OPENS_RECORD.match(lines[0]):
        first_fields = range(1, min(len(lines), 1 + _NAMING_FIELDS))
        naming = {at for at in first_fields if _SHORT_FIELD.fullmatch(lines[at])}
        needed = [whole | naming for whole in needed]
    elif chunk.kind == Kind.LOG:
        # A long event is cut at any space, so each piece of it brings the pieces beside it.
        for at, line in enumerate(lines[:-1]):
            if not line.endswith(b"\n"):
                needed[at].add(at + 1)
                needed[at + 1].add(at)
    return needed


def _add_lists_and_bodies(needed: list[set[int]], lines: Sequence[bytes]) -> None:
    """A lead-in goes with its list or example, and a heading with what it heads."""
    for at in reversed(range(len(lines) - 1)):
        if lines[at].rstrip().endswith(b":"):
            end = at + 2
            while end < len(lines) and _LIST_ITEM.match(lines[end]):
                end += 1
            sizes = accumulate(map(len, lines[at + 1 : end]), initial=0)
            for item, before in zip(range(at + 1, end), sizes, strict=False):
                needed[item].add(at)
                if before < _MAX_LIST:
                    needed[at].add(item)
        elif _HEADING.fullmatch(lines[at]) and not _LIST_ITEM.match(lines[at]):
            needed[at] |= {at + 1}
