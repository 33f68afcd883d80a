"""Digests of what was itself asked for: tables, JSON, diffs, listings and documents.

They give the shape that a script needs, and the rows that stand out.
"""

import re
from typing import NamedTuple

from ctxsieve.digest.data.aligned import LIKELY_LISTINGS, UNMISTAKABLE_LISTINGS, aligned, listing
from ctxsieve.digest.data.delimited import delimited
from ctxsieve.digest.data.diff import Diff
from ctxsieve.digest.data.history import COMMIT, History
from ctxsieve.digest.data.jsontext import Parsed, parse
from ctxsieve.digest.data.outline import Start, outline
from ctxsieve.digest.data.paths import Matches, Paths
from ctxsieve.digest.data.records import Records
from ctxsieve.digest.data.sample import MAX_BYTES, mostly, spread
from ctxsieve.digest.data.sheet import Shape, Sheet
from ctxsieve.digest.data.table import Table
from ctxsieve.digest.data.xmltree import as_json
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.page import Page

_OPENING_BYTES = 4000  # A shape shows itself within these, after a tool's banner.
_UNIFIED_DIFF = rb"(?m)^(?:diff --git |--- .*\n\+\+\+ .*\n@@ -)"
_DIFF_PREAMBLE = rb"(?:(?:diff|Only in|Index:|===+).*\n)*+"
_OLDER_DIFF = _DIFF_PREAMBLE + rb"(?:[\d,]+[acd][\d,]+\n[<>]|\*\*\* .*\n--- .*\n\*{15})"
_DIFF_LINE = r"[-+ @\\]|$|diff |index |new |Binary |Only in "
_JSON_START = rb'(?m)^ *(?:\{\s*"|\[\s*(?:[\[{"]|-?[\d.]+\s*,))'
_JSON_LOG = r'(?i)(?=.*"(?:msg|message|event)":).*"(?:log[._]?)?(?:level(?:name)?|lvl|severity)":'
_HTML = rb"(?i)<(?:!doctype html|html|div|p)\b"
_ONE_LINE_COMMIT = r"(?:\d{4}-\S+ \S+ [-+]\d{4}\W+)?(?=\d*[a-f])[0-9a-f]{7,40}\b"
_MATCH = r"--$|[\w./@-]*[./]\w+(?::\d+:|:(?!\d+$)(?:\S|\t|  )|-\d+-)"
_PATH = r"[^\s:]*/[^\s:]*$"


class DataWriter(NamedTuple):
    shape: Shape
    is_text: bool = False
    """Whether it is there to be read, as source and listings are, and not to be computed on."""

    def write(self, page: Page, *, essentials: bool) -> None:
        sheet = Sheet(page.room)
        self.shape.write(sheet)
        entry = sheet.entry(essentials=essentials)
        page.put((0,), entry.text, [(number, number) for number in entry.lines])


def recognise(lines: Lines, *, failed: bool) -> DataWriter | None:
    """A writer for a text whose shape leaves no doubt that it is data, whatever words it holds."""
    shape = _certain_shape(lines, failed)
    return DataWriter(shape, isinstance(shape, History | Start)) if shape else None


def plain(lines: Lines) -> DataWriter | None:
    """A writer for a text that is known to be no run and no log, if it has a shape."""
    shape = _likely_shape(lines)
    return DataWriter(shape, not isinstance(shape, Table)) if shape else None


def _certain_shape(lines: Lines, failed: bool) -> Shape | None:
    if not lines.total:
        return None
    opening, sample = lines.data[:_OPENING_BYTES], spread(lines)
    if changes := _changes(lines, opening, sample, failed):
        return changes
    if lines.total > 2 and mostly(sample, r'\s*\{"') and (failed or mostly(sample, _JSON_LOG)):
        return None  # This is a run or a service that reports in JSON.
    if records := _json(lines, opening) or _xml(lines, opening):
        return records
    if table := listing(lines, UNMISTAKABLE_LISTINGS, 0.6):
        return table
    table = delimited(lines)
    if table := table if table and table.header else aligned(lines):
        return table
    return Start(lines) if not failed and mostly(sample, _ONE_LINE_COMMIT) else None


def _likely_shape(lines: Lines) -> Shape | None:
    sample = [line for line in spread(lines) if line]
    if mostly(sample, _MATCH):
        return Matches(lines)
    if table := listing(lines, LIKELY_LISTINGS, 0.9):
        return table
    if mostly(sample, _PATH):
        return Paths(lines)
    is_numbered = mostly(sample, r" +\d+\t")
    return (None if is_numbered else delimited(lines)) or outline(lines)


def _changes(lines: Lines, opening: bytes, sample: list[str], failed: bool) -> Shape | None:
    if first := COMMIT.match(opening):
        is_one_diff = b"\ndiff --git " in lines.data and not COMMIT.search(lines.data, first.end())
        return Diff(lines) if is_one_diff else History(lines)
    if start := re.search(_UNIFIED_DIFF, opening):
        # A failed test may print a diff too, but not as its first lines.
        is_first = re.fullmatch(_DIFF_PREAMBLE, opening[: start.start()])
        if (is_first or not failed) and mostly(sample, _DIFF_LINE):
            return Diff(lines)
    if re.match(_OLDER_DIFF, opening):
        return Start(lines)
    return None


def _json(lines: Lines, opening: bytes) -> Records | None:
    if not (start := re.search(_JSON_START, opening)):
        return None
    text = lines.data[:MAX_BYTES].decode("utf-8", "replace")
    try:
        parsed = parse(text, len(opening[: start.start()].decode("utf-8", "replace")))
    except RecursionError:
        return None
    if len(lines.data) > MAX_BYTES:
        parsed = parsed._replace(broken_at=parsed.broken_at or text.count("\n") + 1)
    others = sum(len(lines[number]) for number in parsed.others)
    is_json = parsed.values and 4 * others < len(text)
    breaks_early = 0 < 2 * parsed.broken_at < text.count("\n")
    return Records(lines, parsed, "JSON") if is_json and not breaks_early else None


def _xml(lines: Lines, opening: bytes) -> Records | None:
    is_xml = opening.lstrip().startswith(b"<") and not re.search(_HTML, opening)
    if is_xml and (value := as_json(lines.data)):
        return Records(lines, Parsed([value], [1], []), "XML, shown as JSON")
    return None
