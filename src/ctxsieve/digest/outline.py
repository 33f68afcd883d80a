"""The outline of a document: headings, the definitions of source code, or the parts of a patch."""

import re
from collections.abc import Iterator

from ctxsieve.digest.blocks import blocks, count_line_feeds
from ctxsieve.digest.structure import Form, Structure

_LEAST = 3
_MOST = 400
_LINES_PER_DEFINITION = 200  # fewer, and they are lines of a log that happen to start so
_PATCH_START = 2000  # bytes, within which a patch names its first file
_CHANGE_LEVEL = 3
_TOP = 1.0
_DEEPER = 0.7  # what remains of a heading's worth one level down
_OPENING = 0.2  # the share of its heading's worth that the first text of a section has

# Each starts with a line feed, which lets the regex engine skip from line to line.
_HEADING = (
    rb"\n(?:(?P<fence>```|~~~)|(?<=\n\n)"
    rb"(?:(?P<level>#{1,6}) \S|(?P<title>\w.{2,99})\n(?P<rule>={3,}|-{3,})(?=\n)))"
)
_PATCH = rb"\n(?:(?P<file>diff --git |commit \w{40})|[-+](?![-+]{2})[ \t]*+\S)"
_DEFINITION = (
    rb"\n(?P<indent>[ \t]{0,4}+)"
    rb"(?:(?:export|default|pub(?:\(\w+\))?|public|static|abstract|async) )*"
    rb"(?:def|class|function|func|fn|interface|struct|enum|impl|trait|module|CREATE TABLE) [\w(<]"
)


def of_document(text: bytes, end: int) -> Structure | None:
    if text.find(b"diff --git ", 0, _PATCH_START) >= 0:
        found = _matches(_PATCH, text, end)
        if parts := {number: 1 if match["file"] else _CHANGE_LEVEL for number, match in found}:
            return Structure(Form.DOCUMENT, [], _marks(parts))
    headings = _headings(text, end)
    if len(headings) >= _LEAST and len(set(headings.values()) - {1}):
        marks = _marks(headings)
        # The text of a section starts on the next line or, after a blank one, the line after.
        opening = {at + step: worth * _OPENING for at, worth in marks.items() for step in (1, 2)}
        return Structure(Form.DOCUMENT, [], opening | marks)
    found = _matches(_DEFINITION, text, end)
    definitions = {number: 1 + bool(match["indent"]) for number, match in found}
    enough = max(_LEAST, min(count_line_feeds(text, end) // _LINES_PER_DEFINITION, _MOST))
    if 1 in definitions.values() and len(definitions) >= enough:
        return Structure(Form.DOCUMENT, [], _marks(definitions))
    return None


def _headings(text: bytes, end: int) -> dict[int, int]:
    levels, fenced = {}, False
    for number, match in _matches(_HEADING, text, end):
        if match["fence"]:
            fenced = not fenced
        elif match["level"] and not fenced:
            levels[number] = len(match["level"])
        elif match["rule"] and not fenced and len(match["rule"]) == len(match["title"]):
            levels[number] = 1 if match["rule"].startswith(b"=") else 2
    return levels


def _matches(pattern: bytes, text: bytes, end: int) -> Iterator[tuple[int, re.Match[bytes]]]:
    number, found = 1, 0
    for _, block in blocks(text, end):
        block, at = b"\n\n" + block + b"\n", 2
        for match in re.finditer(pattern, block):
            number += block.count(b"\n", at, match.start() + 1)
            at = max(at, match.start() + 1)
            yield number, match
            if (found := found + 1) > 50 * _MOST:
                return
        number += block.count(b"\n", at)


def _marks(levels: dict[int, int]) -> dict[int, float]:
    """Upper levels first and, within a level, earlier lines first."""
    ranked = sorted(levels, key=levels.__getitem__)[:_MOST]
    top = levels[ranked[0]]
    return {at: _TOP * _DEEPER ** (levels[at] - top) - rank / 1e4 for rank, at in enumerate(ranked)}
