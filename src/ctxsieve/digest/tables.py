"""The columns, counts and unusual rows of a table, whatever its delimiter."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from ctxsieve.digest.blocks import BLOCK, blocks
from ctxsieve.digest.columns import (
    BATCH_BYTES,
    SAMPLE,
    SHAPE,
    UNUSUAL,
    Column,
    Oddity,
    clip,
    is_exception,
    marks,
    shape_note,
)
from ctxsieve.digest.structure import TITLE, Form, Note, Structure

_BATCH_CELLS = 30_000
_MAX_COLUMNS = 200


def of_table(text: bytes, end: int, sample: list[bytes]) -> Structure | None:
    """None unless the `sample` lines are rows of one width."""
    if not (layout := _layout([line.decode("utf-8", "replace") for line in sample])):
        return None
    delimiter, width = layout
    if delimiter == " " and end > BLOCK and b'"' not in sample[1]:
        return None  # more likely a log whose lines happen to align, and slow to sum up
    columns = [Column() for _ in range(min(width, _MAX_COLUMNS))]
    ragged: list[int] = []
    rows = _rows(text, end, delimiter, width, ragged)
    try:
        opening = list(islice(rows, 2))
        (header_at, header), (second_at, second) = opening
        has_header = _is_header(header, second)
        rows = chain(opening[has_header:], rows)
        while batch := list(islice(rows, _BATCH_CELLS // width + 1)):
            numbers, cells = zip(*batch, strict=True)
            for column, values in zip(columns, zip(*cells, strict=True), strict=False):
                column.add(values, numbers)
    except (csv.Error, ValueError):
        return None
    names = [clip(name) for name in header] if has_header else []
    names = names or [f"field {at}" for at in range(1, width + 1)]
    shape = [
        shape_note(rank, f"{name}: {column.describe()}")
        for rank, (name, column) in enumerate(zip(names, columns, strict=False))
        if has_header or not column.is_constant()
    ]
    count = columns[0].count
    odd = [oddity for column in columns for oddity in column.oddities()]
    if is_exception(len(ragged), count):
        odd += [Oddity(UNUSUAL / (1 + rank / 2), at, None) for rank, at in enumerate(ragged)]
    rows_to_show = marks(odd) | {header_at: SHAPE, second_at: SAMPLE}
    return Structure(
        Form.ROWS, [Note(TITLE, f"[table: {count:,} rows of {width}]"), *shape], rows_to_show
    )


def _layout(lines: list[str]) -> tuple[str, int] | None:
    """The delimiter that gives nearly all `lines` the same number of cells, and that number."""
    # One comma or a few spaces in each line are no sign of a table. Semicolons come before
    # commas, which may then be decimal ones.
    for delimiter, least in (("\t", 2), (";", 3), (",", 3), ("|", 3), (",", 2), (" ", 4)):
        if least == 2 and delimiter == "," and lines[0].count(" ") > 1:
            continue
        try:
            widths = Counter(map(len, _reader(lines, delimiter)))
        except csv.Error:
            continue
        width, count = widths.most_common(1)[0]
        if width >= least and count >= max(5, 0.9 * widths.total()):
            return delimiter, width
    return None


def _reader(lines: Iterable[str], delimiter: str) -> Any:
    quote = None if delimiter in "\t|" else '"'
    return csv.reader(
        lines, delimiter=delimiter, skipinitialspace=True, quotechar=quote, strict=True
    )


def _rows(
    text: bytes, end: int, delimiter: str, width: int, ragged: list[int]
) -> Iterator[tuple[int, list[str]]]:
    """Rows with the line that each starts on. The lines of other widths go to `ragged`."""
    decoded = (block.decode("utf-8", "replace") for _, block in blocks(text, end, BATCH_BYTES))
    reader = _reader(chain.from_iterable(block.split("\n") for block in decoded), delimiter)
    number = 1
    for row in reader:
        if len(row) == width:
            yield number, row
        elif row and len(ragged) < _BATCH_CELLS:
            ragged.append(number)
        number = reader.line_num + 1


def _is_header(row: list[str], following: list[str]) -> bool:
    numbered = sum(cell[:1].isdigit() for cell in row)
    return numbered * 4 < len(row) and not any(
        a and a == b for a, b in zip(row, following, strict=True)
    )
