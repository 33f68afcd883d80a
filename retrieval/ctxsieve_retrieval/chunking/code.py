"""Source code: by definition, with the comments and decorators above it.

Definitions are told by their first line and end where the indentation says, which holds for
nearly all languages, for files joined together and for text whose language nobody has named.
"""

import re
from collections.abc import Iterator
from itertools import chain, groupby, pairwise
from typing import NamedTuple

from ctxsieve_retrieval.chunking.cuts import Cut, Kind, caption, every, path_title
from ctxsieve_retrieval.config import Chunking

_MODIFIER = (
    rb"(?:export|default|async|pub(?:\([\w ]+\))?|static|public|private|protected|internal|override"
    rb"|abstract|final|open|data|sealed|suspend|inline|const|unsafe|local|partial|enum|case) "
)
_BY_KEYWORD = (  # pub fn parse(, class Reader:, func (r *Reader) Next(
    rb"(?:%s)*(?:def[pm]?|class|fn|fun|func|function|struct|enum|trait|impl|interface|module|object"
    rb"|sub|type|record)\b\*? *+(?:\([^)\n]*\) |<[^>\n]*> )?([\w.$?!]++(?:::\w++)*+)"
    rb"(?= *+(?:[(<:{=\[\n]|(?:extends|implements|for|struct|interface|do|\w* ?constructor)\b))"
) % _MODIFIER
_BY_ASSIGNMENT = (  # const parse = (text) =>, app.use = function
    rb"(?:(?:export|const|let|var) )*+(?:\w++\.)*+(\w++)(?:: [^=\n]{1,60})? ?[=:] (?:async )?"
    rb"(?:function\b|(?:\([^()]{0,300}+\)[^=\n]{0,60}|\w+ )=>)"
)
_BY_SHAPE = (  # static int parse(char *text) {
    rb"(?!(?:[gs]et\(\)|if|for|foreach|while|switch|return|else|catch|new|when|synchronized|using)\b)"
    rb"(?:[\w<>\[\],*&:~?]++ ++){0,8}+[*&~]*+(?:\w++::)*+(\w++)"
    rb"""\([^;{}"']{0,600}\)(?:\s++throws)?[^;{}()=\n]{0,80}+\s*+\{[ \t]*+\n"""
)
_SQL = rb'CREATE (?:OR REPLACE |UNIQUE )?[A-Z]++ (?:IF NOT EXISTS )?"?([\w.]++)'
_DEFINITION = re.compile(
    rb"^([ \t]*+)(?=\w)(?:%s)" % b"|".join((_BY_KEYWORD, _BY_ASSIGNMENT, _BY_SHAPE, _SQL)),
    re.MULTILINE,
)
_COMMENT_OR_DECORATOR = re.compile(rb"[ \t]*+(?:[@*\[]|#(?!include|endif)|//|/\*|--|template\b)")
# A line that starts something, as a closing bracket, a label or a comment does not.
_STATEMENT = re.compile(rb"\n([ \t]*+)(?!end\b|where\b|\w++:\n)(?=\w)")
_PARAGRAPH = re.compile(rb"\n[ \t*/#]*+\n")
_TINY = 100  # bytes; neighbours smaller than this share a chunk
_MAX_SIGNATURE = 120
_MAX_DEPTH = 24


class Definition(NamedTuple):
    start: int
    """Where its comments and decorators start."""
    signature: int
    """Where its own first line starts."""
    indent: int
    name: str


def definitions(text: bytes) -> Iterator[Definition]:
    for found in _DEFINITION.finditer(text):
        start = _with_preamble(text, found.start())
        yield Definition(start, found.start(), len(found[1]), caption(found[found.lastindex or 0]))


def cuts(text: bytes, sizes: Chunking) -> Iterator[Cut]:
    stretches = pairwise(chain(_stretches(text), [(len(text), [])]))
    for is_tiny, run in groupby(stretches, lambda pair: pair[1][0] - pair[0][0] < _TINY):
        spans = [(start, end, around) for (start, around), (end, _) in run if start < end]
        if is_tiny and len(spans) > 1:  # together, under the definition that they all are in
            outer = min((around for *_, around in spans), key=len)
            shared = [one for one in outer if all(one in around for *_, around in spans)]
            spans = [(spans[0][0], spans[-1][1], shared)]
        for start, end, around in spans:
            yield from _pieces(text, start, end, around, sizes.code)


def _pieces(
    text: bytes, start: int, end: int, around: list[Definition], most: int
) -> Iterator[Cut]:
    """Cut between paragraphs, never leaving a stub. A later piece notes the signature."""
    title = path_title([definition.name for definition in around])
    later = every(most * 2 // 3, _PARAGRAPH, text, start, end - most // 3)
    for at, stop in pairwise([*dict.fromkeys([start, *later]), end]):
        is_apart = around and not at <= around[-1].signature < stop
        yield Cut(at, Kind.CODE, title, _signature(text, around[-1]) if is_apart else "")


def _stretches(text: bytes) -> Iterator[tuple[int, list[Definition]]]:
    """Each offset at which a definition starts or ends, with those open there, outermost first."""
    around: list[Definition] = []
    yield 0, around
    for definition in chain(definitions(text), [Definition(len(text), len(text), 0, "")]):
        if around:
            for line in _STATEMENT.finditer(text, around[-1].signature, definition.start):
                if around and len(line[1]) <= around[-1].indent:
                    around = [outer for outer in around if outer.indent < len(line[1])]
                    yield _with_preamble(text, line.start() + 1), around
        outers = [outer for outer in around[:_MAX_DEPTH] if outer.indent < definition.indent]
        around = [*outers, definition]
        yield definition.start, around


def _with_preamble(text: bytes, start: int) -> int:
    """Where the comments and decorators above the line at `start` begin."""
    while start and _COMMENT_OR_DECORATOR.match(text, above := text.rfind(b"\n", 0, start - 1) + 1):
        start = above
    return start


def _signature(text: bytes, definition: Definition) -> str:
    line = text[definition.signature : definition.signature + 4 * _MAX_SIGNATURE]
    return caption(line.partition(b"\n")[0], _MAX_SIGNATURE)
