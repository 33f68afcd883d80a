"""Finds the definitions of source code and the blocks of Markdown.

A definition is recognised by its first line and ends where the indentation says. That holds for
nearly all languages, for files joined together and for text whose language nobody has named.
Hooks import this module, so it needs only the standard library.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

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
_BY_SHAPE = (  # static int parse(char *text) {, public int Count() => items.Length;
    rb"(?!(?:[gs]et\(\)|if|for|foreach|while|switch|return|else|catch|new|when|synchronized|using"
    rb"|try|lock|match|await|func|function)\b)"
    rb"(?:[\w<>\[\],.*&:~?@]++ ++(?!\()){0,8}+[*&~]*+(?:\w++::)*+(\w++)(?:<[\w, ]++>)? ?"
    rb"""\((?:[^;{}"'()]|\([^()\n]*+\)|""|\{\}){0,600}+\)"""
    rb"(?:(?:\s++(?:throws|where))?[^;{}()=\n]{0,80}+\s*+\{[ \t]*+(?://[^\n]*+)?\n"
    rb"|\s++=>\s++[^\n]*;\n)"
)
_SQL = rb'CREATE (?:OR REPLACE |UNIQUE )?[A-Z]++ (?:IF NOT EXISTS )?"?([\w.]++)'
_DEFINITION = re.compile(
    rb"^([ \t]*+)(?:@\w++ )*+(?=\w)(?:%s)"
    % b"|".join((_BY_KEYWORD, _BY_ASSIGNMENT, _BY_SHAPE, _SQL)),
    re.MULTILINE,
)
_COMMENT_OR_DECORATOR = re.compile(
    rb"[ \t]*+(?:[@*\[]|#(?!include|endif)|//|/\*|--|template\b)|(?<=\*/\n)\n"
)
# The first group skips code, comments and short strings, which may hold a stray quote.
_UP_TO_LONG_STRING = re.compile(
    rb"""((?:[^"'`#/]++|"(?!"")(?:(?:[^"\\\n]++|\\.)*+")?|'(?!'')(?:(?:[^'\\\n]++|\\.)*+')?"""
    rb"|(?:#|//)[^\n]*+|(?<=\S)/|/(?!\*)|(?<![\s\w(=,\[+:])`)*+)"
    rb"""((\"\"\"|'''|`).*?\3|/\*.*?\*/|.*)""",
    re.DOTALL,
)
_MAX_DEPTH = 24

_BLOCK = (
    rb"(?P<level>#{1,6}) +(?P<heading>[^\n]+)"
    rb"|[ \t]{0,8}(?P<fence>`{3,}+(?![^\n`]*`)|~{3,})"
    rb"|(?P<columns>\|[^\n]+)\n\|? *:?--[-:| ]*(?=\n)"
    rb"|(?P<underlined>\w[^\n]{0,100}+)\n(?P<rule>={3,}|-{3,}|~{4,}|\^{3,})(?=\n)"
)
_FIRST_BLOCK, _NEXT_BLOCK = re.compile(_BLOCK), re.compile(rb"\n(?:%s)" % _BLOCK)
_TABLE_END = re.compile(rb"\n(?!\|)")


class Definition(NamedTuple):
    start: int
    """The comments and decorators above it start here."""
    signature: int
    """Its own first line starts here."""
    end: int
    indent: int
    name: str


class Block(NamedTuple):
    kind: Literal["heading", "fence", "table"]
    start: int
    end: int
    name: bytes = b""
    """The text of a heading, or the row that names a table's columns."""
    level: int = 0


def definitions(text: bytes) -> list[Definition]:
    """Return the functions, classes and the like in order, each before those inside it."""
    code = _UP_TO_LONG_STRING.sub(_on_one_line, text)
    found: list[Definition] = []
    unclosed: list[int] = []

    def close_before(limit: int) -> None:
        """Give an end to each open definition whose indentation ends before `limit`."""
        at = found[-1].signature if found else 0
        while unclosed and (line := _dedent(found[unclosed[-1]].indent).search(code, at, limit)):
            at, last = line.start(), unclosed.pop()
            end = _preamble(code, at + 1, found[-1].signature)
            found[last] = found[last]._replace(end=end)

    for match in _DEFINITION.finditer(code):
        close_before(match.end())
        if len(unclosed) < _MAX_DEPTH:
            start = _preamble(code, match.start(), found[-1].signature if found else -1)
            name = match[match.lastindex or 0].decode()
            unclosed.append(len(found))
            found.append(Definition(start, match.start(), len(text), len(match[1]), name))
    close_before(len(code))
    return found


def _on_one_line(match: re.Match[bytes]) -> bytes:
    """The lines of a long string or comment would pass for code, so they are joined."""
    is_closed = match[3] or match[2].endswith(b"*/")
    return match[1] + match[2].replace(b"\n", b" ") if is_closed else match[0]


@lru_cache
def _dedent(indent: int) -> re.Pattern[bytes]:
    """Match the first line after a definition: a statement beside it, or its parent's closer."""
    beside = rb"[ \t]{0,%d}+(?!(?:end|where|rescue|ensure)\b(?!\()|\w++:\n)[\w@]" % indent
    closer = rb"[ \t]{0,%d}+(?:\}|end\b)" % (indent - 1)
    return re.compile(rb"\n(?:%s|%s)" % (beside, closer) if indent else rb"\n" + beside)


def _preamble(code: bytes, start: int, after: int) -> int:
    """Return where the comments and decorators above the line at `start` begin."""
    while start and (above := code.rfind(b"\n", 0, start - 1) + 1) > after:
        if not _COMMENT_OR_DECORATOR.match(code, above):
            break
        start = above
    return start


def blocks(text: bytes) -> Iterator[Block]:
    """Yield the headings, fences and tables of Markdown or reStructuredText."""
    found = _FIRST_BLOCK.match(text) or _NEXT_BLOCK.search(text)
    while found:
        start = found.start() + 1 if found.re is _NEXT_BLOCK else 0
        if fence := found["fence"]:
            closing = re.compile(rb"\n[ \t]*%s+[ \t]*(?:\n|\Z)" % fence)
            block = Block("fence", start, _end_of(closing, text, found.end()))
        elif found["columns"]:
            block = Block("table", start, _end_of(_TABLE_END, text, found.end()), found["columns"])
        else:
            level = len(found["level"] or b"") or 1 + b"=-~^".index(found["rule"][:1])
            name = found["heading"] or found["underlined"]
            block = Block("heading", start, min(found.end() + 1, len(text)), name, level)
        yield block
        found = _NEXT_BLOCK.search(text, block.end - 1)


def headings(text: bytes) -> Iterator[Block]:
    return (block for block in blocks(text) if block.kind == "heading")


def _end_of(pattern: re.Pattern[bytes], text: bytes, start: int) -> int:
    found = pattern.search(text, start)
    return found.end() if found else len(text)
