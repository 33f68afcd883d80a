"""The digest of a document or of source code: its headings or definitions, then its start."""

import re
from functools import partial

from ctxsieve.digest.data.sample import MAX_BYTES
from ctxsieve.digest.data.sheet import Shape, Sheet, numbered
from ctxsieve.digest.lines import Lines
from ctxsieve_retrieval.outline import definitions, headings

_LINE_NUMBER = re.compile(rb"(?m)^ *\d+\t")  # as `cat -n` writes it
_DIAGNOSTIC = rb"(?m)^(?:(?: *(?:-->|Location:) )?[\w./-]++:\d+:\d*+(?:[: ]|$)|warning: |error: )"
_LEAST, _FRONT_MATTER_LINES = 3, 50
_LINES_PER_DEFINITION = 80  # With fewer definitions, they are lines that happen to look like one.
_ENTRY_BYTES = 100
_START_BYTES = 600


def _write(lines: Lines, noun: str, levels: dict[int, int], sheet: Sheet) -> None:
    """`levels` has the level of each heading or definition by its line. The top is the lowest."""
    ranked = sorted(levels, key=levels.__getitem__)
    entries = (numbered(lines, number, _ENTRY_BYTES) for number in ranked)
    count = Sheet(sheet.room - _START_BYTES).extend(entries)
    which = "" if count == len(ranked) else f"the outermost {count:,} of {len(ranked):,} "
    sheet.add(f"[{which}{noun}s by line number, then the start]")
    sheet.extend(numbered(lines, number, _ENTRY_BYTES) for number in sorted(ranked[:count]))
    sheet.quote(lines, 1, lines.total, keep=max(sheet.room - _START_BYTES, 0))


def outline(lines: Lines) -> Shape | None:
    # A linter's report quotes definitions too.
    if len(lines.data) > MAX_BYTES // 5 or len(re.findall(_DIAGNOSTIC, lines.data)) >= _LEAST:
        return None
    text = _LINE_NUMBER.sub(b"", lines.data)
    titles = _by_line(text, [(heading.start, heading.level) for heading in headings(text)])
    if min(titles, default=0) > _FRONT_MATTER_LINES:  # A program's output has stray headings too.
        titles = {}
    # Comments in code start as top headings do, so only lower headings are a sure sign.
    if 2 * sum(level > 1 for level in titles.values()) > max(len(titles), _LEAST):
        return partial(_write, lines, "heading", titles)
    defined = _by_line(text, [(found.signature, found.indent) for found in definitions(text)])
    if len(defined) >= max(_LEAST, lines.total // _LINES_PER_DEFINITION):
        return partial(_write, lines, "definition", defined)
    apart = sum(number == 1 or not lines[number - 1].strip() for number in titles)
    is_document = apart >= max(_LEAST, len(titles) - 1)
    return partial(_write, lines, "heading", titles) if is_document else None


def _by_line(text: bytes, levels: list[tuple[int, int]]) -> dict[int, int]:
    """Turns offsets into line numbers."""
    found, number, done = {}, 1, 0
    for offset, level in levels:
        number, done = number + text.count(b"\n", done, offset), offset
        found[number] = level
    return found
