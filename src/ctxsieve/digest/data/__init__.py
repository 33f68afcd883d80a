"""Data and text: tables, JSON, diffs, documents, and whatever else was itself asked for.

Each form's module is imported only when a text has that form, because hooks pay for every import.
"""

import re
from typing import TYPE_CHECKING

from ctxsieve.digest.kind import Writer
from ctxsieve.digest.lines import Lines

if TYPE_CHECKING:
    from ctxsieve.digest.data.layout import Layout

_OPENING_BYTES = 4000  # a form shows itself within these, after a commit message or a tool's banner
_JSON_START = rb'(?m)^(?:\{\s*"|\[\s*(?:[\[{"]|-?[\d.]+\s*,))'
_LOG_FIELD = rb'(?i)[{,] ?"(?:log[._]?)?(?:level(?:name)?|lvl|severity)":'
_MESSAGE_FIELD = rb'(?i)[{,] ?"(?:msg|message|event)":'
_DIFF_START = rb"(?m)^(?:diff --git |--- .*\n\+\+\+ .*\n@@ -)"
_MATCH = rb"[\w./@-]*[./]\w+(?::\d+:|:\S|-\d+-)"
_PATH = rb"[^\s:]*/[^\s:]*$"
_PROBES = 20


def recognise(lines: Lines, *, failed: bool) -> Writer | None:
    """A form that leaves no doubt that the text is data, whatever words it holds."""
    opening = lines.data[:_OPENING_BYTES]
    if re.match(rb"commit [0-9a-f]{7}.*\n(?:Merge:.*\n)?Author: ", opening):
        return _commits(lines)
    if _starts_as_diff(lines, opening):
        from ctxsieve.digest.data.patch import Patch

        return Patch(lines)
    records = [
        x for x in map(bytes.strip, _probes(lines)) if x.startswith(b'{"') and x.endswith(b"}")
    ]
    if len(records) * 2 > _PROBES and lines.total > 2:
        is_log = re.search(_LOG_FIELD, records[0]) and re.search(_MESSAGE_FIELD, records[0])
        if failed or is_log:
            return None
        from ctxsieve.digest.data.records import JsonLines

        return JsonLines(lines)
    if start := re.search(_JSON_START, opening):
        from ctxsieve.digest.data.records import Json

        if (json := Json(lines, start.start())).is_most_of_the_text():
            return json
    from ctxsieve.digest.data.aligned import aligned
    from ctxsieve.digest.data.layout import delimited

    layout = delimited(lines)
    return _table(lines, layout if layout and layout.header else aligned(lines))


def plain(lines: Lines) -> Writer:
    """For a text that is no run, no log and none of the forms of `recognise`."""
    from ctxsieve.digest.data import text
    from ctxsieve.digest.data.layout import delimited
    from ctxsieve.digest.data.outline import outline_of

    if table := _table(lines, delimited(lines)):
        return table
    for pattern in (_MATCH, _PATH):
        if sum(bool(re.match(pattern, line[:400])) for line in _probes(lines)) * 4 > _PROBES * 3:
            return text.Listing(lines, of_matches=pattern is _MATCH)
    if outline := outline_of(lines):
        return text.Outlined(lines, *outline)
    return text.Patterned(lines) if text.is_patterned(lines) else text.Prose(lines)


def _probes(lines: Lines) -> list[bytes]:
    return [lines[1 + at * lines.total // _PROBES] for at in range(_PROBES) if lines.total]


def _table(lines: Lines, layout: "Layout | None") -> Writer | None:
    if not layout:
        return None
    from ctxsieve.digest.data.table import Table

    return Table(lines, layout)


def _commits(lines: Lines) -> Writer:
    """One commit with its diff is a diff."""
    if b"\ncommit " not in lines.data and b"\ndiff --git " in lines.data:
        from ctxsieve.digest.data.patch import Patch

        return Patch(lines)
    from ctxsieve.digest.data.history import History

    return History(lines)


def _starts_as_diff(lines: Lines, opening: bytes) -> bool:
    """A failed test may print a diff too, but not as its first lines and its last."""
    start = re.search(_DIFF_START, opening)
    if not start or (opening.count(b"\n", 0, start.start()) > 2 and b" changed, " not in opening):
        return False
    ending = lines.between(lines.total - _PROBES, lines.total)
    return sum(line[:1] in b"+- @\\dinB" for line in ending) * 5 > len(ending) * 4
