"""Data and text: tables, JSON, diffs, documents, and whatever else was itself asked for.

A form's module is imported only when a text has that form, because hooks pay for every import.
"""

import re

from ctxsieve.digest.data.excerpts import Prose, probes
from ctxsieve.digest.kind import Writer
from ctxsieve.digest.lines import Lines

_OPENING_BYTES = 4000  # a form shows itself within these, after a commit message or a tool's banner
_COMMIT = rb"(?:\* +)?commit [0-9a-f]{7}.*\n(?:.*Merge:.*\n)?[|\\ ]*Author: "
_UNIFIED_DIFF = rb"(?m)^(?:diff --git |--- .*\n\+\+\+ .*\n@@ -)"
_OLDER_DIFF = rb"(?:(?:diff|Only in) .*\n)*+(?:[\d,]+[acd][\d,]+\n[<>]|\*\*\* .*\n--- .*\n\*{15})"
_DIFF_LINES = ("", "+", "-", " ", "@", "\\", "d", "i", "n", "B", "O")  # how they start
_JSON_START = rb'(?m)^ *(?:\{\s*"|\[\s*(?:[\[{"]|-?[\d.]+\s*,))'
_HTML = rb"(?i)<(?:!doctype html|html|div|p)\b"
_JSON_LOG = r'(?i)(?=.*"(?:msg|message|event)":).*"(?:log[._]?)?(?:level(?:name)?|lvl|severity)":'
_MATCH = r"[\w./@-]*[./]\w+(?::\d+:|:(?!\d+$)(?:\S|\t|  )|-\d+-)"
_NUMBERED = r" +\d+\t"  # by cat -n or nl
_PATH = r"[^\s:]*/[^\s:]*$"
_MAX_ROW_BYTES = 1 << 18  # on average; cells take many times the memory of their text
_MOST = 0.75  # of the lines


def recognise(lines: Lines, *, failed: bool) -> Writer | None:
    """A form that leaves no doubt that the text is data, whatever words it holds."""
    opening, sample = lines.data[:_OPENING_BYTES], probes(lines)
    if changes := _changes(lines, opening, failed):
        return changes
    if _most(sample, r'\s*\{"') and (failed or _most(sample, _JSON_LOG)) and lines.total > 2:
        return None  # a run or a service that reports in JSON
    if start := re.search(_JSON_START, opening):
        from ctxsieve.digest.data.records import of_json

        if writer := of_json(lines, start.start()):
            return writer
    if opening.lstrip().startswith(b"<") and not re.search(_HTML, opening):
        from ctxsieve.digest.data.records import of_xml

        if writer := of_xml(lines):
            return writer
    return _table(lines, needs_header=True)


def plain(lines: Lines) -> Writer:
    """For a text that is no run, no log and none of the forms of `recognise`."""
    sample = [line for line in probes(lines) if line != "--"]
    from ctxsieve.digest.data.outline import outlined

    if _most(sample, _NUMBERED) and (outline := outlined(lines, is_numbered=True)):
        return outline
    are_matches = _most(sample, _MATCH)
    if not are_matches and (table := _table(lines, needs_header=False)):
        return table
    if are_matches or _most(sample, _PATH):
        from ctxsieve.digest.data.paths import Matches, Paths

        return Matches(lines) if are_matches else Paths(lines)
    if outline := outlined(lines):
        return outline
    from ctxsieve.digest.data.patterned import Patterned, is_patterned

    return Patterned(lines) if is_patterned(lines) else Prose(lines)


def _most(sample: list[str], pattern: str) -> bool:
    return sum(bool(re.match(pattern, line)) for line in sample) > _MOST * len(sample)


def _changes(lines: Lines, opening: bytes, failed: bool) -> Writer | None:
    is_commit = bool(re.match(_COMMIT, opening))
    if is_commit and (
        b"\ncommit " in lines.data or opening[:1] == b"*" or b"\ndiff --git " not in lines.data
    ):
        from ctxsieve.digest.data.history import GitLog

        return GitLog(lines)
    if is_commit or _is_unified_diff(lines, opening, failed):
        from ctxsieve.digest.data.patch import Patch

        return Patch(lines)
    return Prose(lines) if re.match(_OLDER_DIFF, opening) else None


def _is_unified_diff(lines: Lines, opening: bytes, failed: bool) -> bool:
    """A failed test may print a diff too, but not as its first lines and its last."""
    if not (start := re.search(_UNIFIED_DIFF, opening)):
        return False
    if failed and not re.fullmatch(
        rb"(?:(?:diff|Only in|Index:|===+).*\n)*", opening[: start.start()]
    ):
        return False
    ending = [line[:1].decode("latin-1") for line in lines.between(lines.total - 20, lines.total)]
    return sum(map(_DIFF_LINES.__contains__, ending)) > _MOST * len(ending)


def _table(lines: Lines, *, needs_header: bool) -> Writer | None:
    """Without a header, rows of figures may just as well be a log or a run."""
    if len(lines.data) > lines.total * _MAX_ROW_BYTES:
        return None
    from ctxsieve.digest.data.aligned import aligned
    from ctxsieve.digest.data.layout import delimited
    from ctxsieve.digest.data.listings import listed

    if not (layout := listed(lines, only_sure=needs_header)):
        layout = delimited(lines)
        if needs_header and not (layout and layout.header):
            layout = aligned(lines)
    if not layout:
        return None
    from ctxsieve.digest.data.table import Table

    return Table(lines, layout)
