"""The digest of a document or of source code: its headings or definitions, then its start."""

import re
from collections.abc import Iterator

from ctxsieve.digest.data.excerpts import numbered, quote_ends
from ctxsieve.digest.kind import Wish
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.page import Page

_OUTLINE_SHARE = 0.75
_OUTLINE_WIDTH = 120
_LEAST = 3
_GOLDEN_RATIO = 0.618034
_LINES_PER_DEFINITION = 200  # with fewer definitions, they are lines that happen to start so
_MOST = 20_000  # memory is bounded by this

# Each starts with a line feed, which lets the regex engine skip from line to line.
_HEADING = (
    rb"\n(?:(?P<fence>```|~~~)|(?P<level>#{1,6}) \S"
    rb"|(?P<title>\w.{2,99})\n(?P<rule>={3,}|-{3,}|~{3,})(?=\n))"
)
_MODIFIER = rb"(?:export|default|pub(?:\(\w+\))?|public|private|protected|static|abstract|async) "
_DEFINITION = (
    rb"\n(?P<indent>[ \t]{0,8}+)(?:(?:%b)*+(?:def|class|function|func|fun|fn|interface|struct|enum"
    rb"|impl|trait|module|type(?= \w+ )|CREATE(?: [A-Z]+)+)[ <][\w(\"]"
    rb"|(?:%b)++[^=(\n]*+(?:\(|= (?:async )?\()"  # a method, or an exported arrow function
    rb"|(?:(?:const|let|var) )?[\w.$]++ = (?:async )?(?:function\b|\([^)\n]*+\) =>)"
    rb"|\w++\([^;\n]*\)(?:: [^\n{]++| )\{"  # a bare method
    rb"|(?<=\n)\w[\w *:<>]*+\([^;\n]*\)(?= ?\{|\n\{))"  # a function of C or of the shell
) % (_MODIFIER, _MODIFIER)


class Outlined:
    """`levels` has the level of each `noun`, by its line's number. The top level is the lowest."""

    def __init__(self, lines: Lines, noun: str, levels: dict[int, int]) -> None:
        self._lines, self._noun, self._levels = lines, noun, levels

    def write(self, page: Page, wish: Wish) -> None:
        if wish.essentials:
            return
        page.put((0,), f"[some {self._noun}s, top levels first, by line number]")
        with page.within(_OUTLINE_SHARE):
            # Within a level, in an order that spreads any first few over the whole text.
            spread = {number: at * _GOLDEN_RATIO % 1 for at, number in enumerate(self._levels)}
            ranked = sorted(spread, key=lambda n: (self._levels[n], self._is_bare(n), spread[n]))
            if all(page.put((n,), numbered(self._lines, n, _OUTLINE_WIDTH)) for n in ranked):
                page.put((0,), f"[{self._noun}s, by line number]")
        quote_ends(page, 1, self._lines.total)

    def _is_bare(self, number: int) -> bool:
        """Whether a heading is only a running number, as in `# Page 12`."""
        return bool(re.fullmatch(rb"#+ \w+ \d+", self._lines[number]))


def outlined(text: Lines, *, is_numbered: bool = False) -> Outlined | None:
    lines = Lines(re.sub(rb"(?m)^ *\d+\t", b"", text.data)) if is_numbered else text
    headings, definitions, fenced = {}, {}, False
    for number, match in _matches(_HEADING, lines):
        if match["fence"]:
            fenced = not fenced
        elif match["level"] and not fenced:
            headings[number] = len(match["level"])
        elif match["rule"] and not fenced and len(match["rule"]) >= len(match["title"]):
            headings[number] = 1 + b"=-~".index(match["rule"][:1])
    # Comments in code start as top headings do.
    if sum(level > 1 for level in headings.values()) * 2 > max(len(headings), _LEAST):
        return Outlined(text, "heading", headings)
    for number, match in _matches(_DEFINITION, lines):
        definitions[number] = len(match["indent"])
    if len(definitions) >= max(_LEAST, min(lines.total // _LINES_PER_DEFINITION, _MOST)):
        return Outlined(text, "definition", definitions)
    apart = [number for number in headings if not lines[max(number - 1, 1)].strip()]
    is_document = len(apart) >= max(_LEAST, len(headings) - 1)
    return Outlined(text, "heading", headings) if is_document else None


def is_definition(line: bytes) -> bool:
    return bool(re.match(_DEFINITION, b"\n" + line + b"\n"))


def _matches(pattern: bytes, lines: Lines) -> Iterator[tuple[int, re.Match[bytes]]]:
    found = 0
    for number, block in lines.blocks():
        block, done = b"\n" + block + b"\n", 1
        for match in re.finditer(pattern, block):
            number += block.count(b"\n", done, match.start() + 1)
            done = match.start() + 1
            yield number, match
            found += 1
        if found > _MOST:
            return
