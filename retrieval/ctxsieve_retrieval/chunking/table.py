"""Cuts CSV and aligned tables between rows, which are shown with their header."""

import re
from collections.abc import Iterator

from ctxsieve_retrieval.chunking.cuts import Cut, Kind, caption, every
from ctxsieve_retrieval.config import Chunking

_MAX_HEADER = 400
_TITLE_ROWS = 5  # People put a title and a blank line or two above the header.
_QUOTED = re.compile(rb'"[^"]*"')
_SEPARATORS = tuple(map(re.compile, (rb"\t", rb"\|", rb";", rb",")))
_RULE = re.compile(rb" ?[-=+|]{2}[-=+| ]{6,}")
_CAPITALS = re.compile(rb" *(?:[A-Z%][A-Z%/_()-]* +){2,}[A-Z%][A-Z%/_()-]* *")
_CELL_OF_DATA = re.compile(rb"(?:^|[\t|;,]) *[\[{]?\d|\d:\d\d|\.\w+:\d")
_ROW = re.compile(rb"\n")


def header_row(sample: bytes) -> int | None:
    """Return the index of the line that names the columns, if `sample` starts a table."""
    lines = sample.split(b"\n")
    for index, line in enumerate(lines[:_TITLE_ROWS]):
        if not line.strip(b"-=+|,;\t ") or _CELL_OF_DATA.search(line) or len(lines) < index + 4:
            continue
        if _CAPITALS.fullmatch(line) or (b"  " in line and _RULE.fullmatch(lines[index + 1])):
            return index
        header, *rows = _QUOTED.sub(b"x", b"\n".join(lines[index:-1])).split(b"\n")
        rows = [row for row in rows if row]
        for separator in _SEPARATORS:
            cells = separator.split(header)
            alike = sum(len(separator.findall(row)) == len(cells) - 1 for row in rows)
            named = sum(bool(cell.strip()) for cell in cells)
            if named > 1 and max(map(len, cells)) <= 60 and alike >= max(2, 0.8 * len(rows)):
                return index
    return None


def cuts(text: bytes, sizes: Chunking) -> Iterator[Cut]:
    sample = text[:8192]
    index = header_row(sample) or 0
    lines = sample.split(b"\n")
    title = caption(b" ".join(line.strip(b"-=+|,;\t ") for line in lines[:index]))
    header = lines[index][:_MAX_HEADER].decode("utf-8", "ignore")
    last = 0
    for at in every(sizes.rows, _ROW, text, 0, len(text)):
        # After an odd number of quotes, this line break lies inside a cell.
        if at - last > sizes.whole_record or text.count(b'"', last, at) % 2 == 0:
            last = at
            yield Cut(at, Kind.ROWS, title, header if at else "")
