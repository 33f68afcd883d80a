"""The values under a heading: in CSV, in a table that a database has printed, or in SQL."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ctxsieve.text.secrets.spans import Span, compiled

_SEPARATORS = (b"\t", b"|", b",", b";")
_HEADING_BYTES = 1000
_HEADINGS = rb'(?!\s.*[,;])[\w "\t|,;.-]++'  # An indented line with commas is code.
_CELLS_BEFORE = rb'(?:(?:"[^"\n]*+"|[^%s\n])*+[%s]){%d}[ "]*+([^%s\s"]++)'
_SQL_OPENING = rb"""(?i)\b(?:COPY|INTO)\s+[^\s(]+\s*\(([\w\s,"`\[\]]*)$"""
_SQL_CLOSING = rb"""(?i)[\w\s,"`\[\]]{0,1000}+\)\s*(?:(FROM stdin;)|VALUES)"""
_SQL_VALUE = rb"""(?:'(?:[^'\\]|\\.|'')*+'|\([^()]*+\)|[^,'()])*+"""
_SQL_ROW = rb"""(?s)[\s,]*+\((?:%s,){%d}\s*+[NE]?(?:'((?:[^'\\]|\\.|'')*+)')?%s(?:,%s)*+\)"""


class Column(NamedTuple):
    heading: Span
    """Further rows are read as this table's if this text stands before them."""
    cells: list[Span]
    end: int
    is_sql: bool = False


def column_at(text: bytes, at: int) -> Column | None:
    """Returns the column whose name ends at `at`, if that is in a row of headings."""
    floor = max(0, at - _HEADING_BYTES)
    closing = compiled(_SQL_CLOSING).match(text, at)
    if closing and (opening := compiled(_SQL_OPENING).search(text, floor, at)):
        heading, position = (opening.start(), closing.end()), opening[1].count(b",")
        if closing[1]:
            return _in_lines(text, heading, b"\t", position, position)._replace(is_sql=True)
        return _in_tuples(text, heading, position)
    start = text.rfind(b"\n", floor, at) + 1
    end = text.find(b"\n", at, at + _HEADING_BYTES)
    if start < floor or end < 0 or not compiled(_HEADINGS).fullmatch(line := text[start:end]):
        return None
    if not (separator := next(filter(line.__contains__, _SEPARATORS), None)):
        return None
    position = text.count(separator, start, at)
    return _in_lines(text, (start, end), separator, position, line.count(separator))


def _in_lines(text: bytes, heading: Span, separator: bytes, position: int, width: int) -> Column:
    """Reads the cell after `position` separators in each row that has at least `width` of them."""
    cell = compiled(_CELLS_BEFORE % (separator, separator, position, separator))
    cells, end = [], heading[1]
    for row in _successive(rb"\n(.*)", text, end):
        is_rule_or_blank = not row[1].strip(b"-+= ")
        if row[1] == b"\\." or (row[1].count(separator) < width and not is_rule_or_blank):
            break
        if found := cell.match(text, row.start(1)):
            cells.append(found.span(1))
        end = row.end()
    return Column(heading, cells, end)


def _in_tuples(text: bytes, heading: Span, position: int) -> Column:
    pattern = _SQL_ROW % (_SQL_VALUE, position, _SQL_VALUE, _SQL_VALUE)
    rows = list(_successive(pattern, text, heading[1]))
    cells = [row.span(1) for row in rows if row[1]]
    return Column(heading, cells, rows[-1].end() if rows else heading[1], is_sql=True)


def _successive(pattern: bytes, text: bytes, at: int) -> Iterator[re.Match[bytes]]:
    while found := compiled(pattern).match(text, at):
        yield found
        at = found.end()
