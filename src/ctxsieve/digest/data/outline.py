"""The digest of a document or of source code: its headings or definitions, then its start."""

import re
from typing import NamedTuple

from ctxsieve.digest.data.sample import MAX_BYTES
from ctxsieve.digest.data.sheet import NOTE_BYTES, Sheet, numbered
from ctxsieve.digest.lines import Lines
from ctxsieve_retrieval.outline import definitions, headings

_LINE_NUMBER = re.compile(rb"(?m)^ *\d+\t")  # as `cat -n` writes it
_DIAGNOSTIC = re.compile(rb"(?m)^(?: *(?:-->|Location:) )?[\w./-]++:\d+:\d*+(?:[: ]|$)")
_LEAST = 3
_LINES_PER_DEFINITION = 80  # With fewer definitions, they are lines that happen to look like one.
_ENTRY_BYTES = 100
_START_BYTES = 600


class Outline(NamedTuple):
    lines: Lines
    noun: str
    levels: dict[int, int]
    """The level of each heading or definition by its line's number. The top level is the lowest."""

    def write(self, sheet: Sheet) -> None:
        ranked = sorted(self.levels, key=self.levels.__getitem__)
        entries = (numbered(self.lines, number, _ENTRY_BYTES) for number in ranked)
        count = Sheet(sheet.room - _START_BYTES).extend(entries)
        which = "" if count == len(ranked) else f"{count:,} of {len(ranked):,} outermost "
        sheet.add(f"[{which}{self.noun}s, by line number]")
        sheet.extend(numbered(self.lines, x, _ENTRY_BYTES) for x in sorted(ranked[:count]))
        sheet.add("[the start]")
        sheet.quote(self.lines, 1, self.lines.total, keep=max(sheet.room - _START_BYTES, 0))


class Start(NamedTuple):
    """A text that is read from the top, such as a list with the newest entry first."""

    lines: Lines

    def write(self, sheet: Sheet) -> None:
        sheet.quote(self.lines, 1, self.lines.total - 1, keep=4 * NOTE_BYTES)
        sheet.quote(self.lines, self.lines.total, self.lines.total)


def outline(lines: Lines) -> Outline | None:
    # A linter's report quotes definitions too.
    if len(lines.data) > MAX_BYTES // 5 or len(_DIAGNOSTIC.findall(lines.data)) >= _LEAST:
        return None
    text = _LINE_NUMBER.sub(b"", lines.data)
    titles = _by_line(text, [(heading.start, heading.level) for heading in headings(text)])
    # Comments in code start as top headings do, so only lower headings are a sure sign.
    if 2 * sum(level > 1 for level in titles.values()) > max(len(titles), _LEAST):
        return Outline(lines, "heading", titles)
    defined = _by_line(text, [(found.signature, found.indent) for found in definitions(text)])
    if len(defined) >= max(_LEAST, lines.total // _LINES_PER_DEFINITION):
        return Outline(lines, "definition", defined)
    apart = sum(number == 1 or not lines[number - 1].strip() for number in titles)
    return Outline(lines, "heading", titles) if apart >= max(_LEAST, len(titles) - 1) else None


def _by_line(text: bytes, levels: list[tuple[int, int]]) -> dict[int, int]:
    """Turns offsets into line numbers."""
    found, number, done = {}, 1, 0
    for offset, level in levels:
        number, done = number + text.count(b"\n", done, offset), offset
        found[number] = level
    return found
