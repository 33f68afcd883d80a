"""The values under a heading, in CSV or in a table that a database has printed."""

from collections.abc import Iterator

from ctxsieve.text.secrets.spans import Span, compiled, line_after, line_before

_SEPARATORS = (b"\t", b"|", b",", b";")
_HEADINGS = rb'(?!\s.*[,;])[\w "\t|,;.-]++'  # an indented line with commas is code
_CELLS_BEFORE = rb'(?:(?:"[^"\n]*+"|[^%s\n])*+[%s]){%d}[ "]*+([^%s\s"]++)'


def cells_below(text: bytes, at: int) -> Iterator[Span]:
    """Of the column whose name ends at `at`. Nothing if its line is no row of headings."""
    before, after = line_before(text, at), line_after(text, at)
    headings = before + after
    separator = next(filter(headings.__contains__, _SEPARATORS), None)
    if not separator or not compiled(_HEADINGS).fullmatch(headings):
        return
    width = headings.count(separator)
    cell = compiled(_CELLS_BEFORE % (separator, separator, before.count(separator), separator))
    for row in compiled(rb"\n(.*)").finditer(text, at):
        if row[1].count(separator) < width and row[1].strip(b"-+= "):  # nor a rule, nor blank
            return
        if found := cell.match(text, row.start(1)):
            yield found.span(1)
