"""Digests of what was itself asked for: tables, JSON, diffs, listings and documents.

They give the shape that a script needs, and the rows that stand out.
"""

from typing import NamedTuple

from ctxsieve.digest.data.aligned import LIKELY_LISTINGS, UNMISTAKABLE_LISTINGS, aligned, listing
from ctxsieve.digest.data.delimited import delimited
from ctxsieve.digest.data.diff import diff
from ctxsieve.digest.data.history import history
from ctxsieve.digest.data.paths import matches, paths
from ctxsieve.digest.data.records import records
from ctxsieve.digest.data.sample import mostly
from ctxsieve.digest.data.sheet import Shape, Sheet
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.page import Page

_JSON_LOG = r'(?i)(?=.*"(?:msg|message|event)":).*"(?:log[._]?)?(?:level(?:name)?|lvl|severity)":'
_ONE_LINE_COMMIT = r"(?:\d{4}-\S+ \S+ [-+]\d{4}\W+)?(?=\d*[a-f])[0-9a-f]{7,40}\b(?!:)"
_NUMBERED = r" +\d+\t"  # This is how `cat -n` starts a line.


class DataWriter(NamedTuple):
    shape: Shape
    is_text: bool
    """Whether it is there to be read, as source and listings are, and not to be computed on."""

    def write(self, page: Page, *, essentials: bool) -> None:
        sheet = Sheet(page.room)
        self.shape(sheet)
        entry = sheet.entry(essentials=essentials)
        page.put((0,), entry.text, [(number, number) for number in entry.lines])


def recognise(lines: Lines, *, failed: bool) -> DataWriter | None:
    """A writer for a text whose shape leaves no doubt that it is data, whatever words it holds."""
    sample = lines.sample
    if lines.total > 2 and mostly(sample, r'\s*\{"') and (failed or mostly(sample, _JSON_LOG)):
        return None  # This is a run or a service that reports in JSON.
    if shape := history(lines):
        return DataWriter(shape, is_text=True)
    if shape := diff(lines, sample, failed=failed) or records(lines):
        return DataWriter(shape, is_text=False)
    if table := listing(lines, UNMISTAKABLE_LISTINGS, 0.6):
        return DataWriter(table.write, is_text=True)
    if table := delimited(lines, needs_header=True) or aligned(lines):
        return DataWriter(table.write, is_text=False)
    if not failed and mostly(sample, _ONE_LINE_COMMIT):  # The newest commits come first.
        return DataWriter(lambda sheet: sheet.quote(lines, 1, lines.total), is_text=True)
    return None


def plain(lines: Lines) -> DataWriter | None:
    """A writer for a text that is known to be no run and no log, if it has a shape."""
    sample = [line for line in lines.sample if line]
    if shape := matches(lines, sample):
        return DataWriter(shape, is_text=True)
    table = listing(lines, LIKELY_LISTINGS, 0.9)
    if table := table or (None if mostly(sample, _NUMBERED) else delimited(lines)):
        return DataWriter(table.write, is_text=False)
    from ctxsieve.digest.data.outline import outline  # Its patterns take long to compile.

    shape = paths(lines, sample) or outline(lines)
    return DataWriter(shape, is_text=True) if shape else None
