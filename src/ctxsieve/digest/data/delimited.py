"""Recognises CSV, TSV and the tables of SQL clients and Markdown, and finds their header."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice

from ctxsieve.digest.data.column import BLANKS, holds_figures, is_figure
from ctxsieve.digest.data.sample import decoded
from ctxsieve.digest.data.table import Reader, Row, Table, is_header, is_rule
from ctxsieve.digest.lines import Lines

_OPENING_BYTES = 1 << 19
_SAMPLE_ROWS, _LEAST_ROWS, _TITLE_ROWS = 40, 5, 10
_REGULAR_SHARE = 0.85
_LONG_LINE = 1000  # A sampled line of this length may have been cut.
_YEAR = re.compile(r"(?:18|19|20)\d\d")


def delimited(lines: Lines, *, needs_header: bool = False) -> Table | None:
    """Without a header, rows of figures may just as well be a log or a run."""
    text = decoded(lines, _OPENING_BYTES)
    opening = "\n".join(text[:_SAMPLE_ROWS])
    # Semicolons come before commas, which may then be decimal commas.
    readers: list[tuple[str, Reader]] = [
        ("\t", partial(_read_csv, "\t")),
        ("\t", partial(_read_split, r"\t")),
        (";", partial(_read_csv, ";")),
        ("|", partial(_read_split, r"(?<!\S)\|(?!\S)")),  # In psql, `a || b` is one cell.
        ("|", partial(_read_split, r"\|")),
        (",", partial(_read_csv, ",")),
        ("│", partial(_read_split, "[│┃]")),
    ]
    for delimiter, read in readers:
        if opening.count(delimiter) >= _LEAST_ROWS and (table := _table(lines, text, read)):
            # Sentences and logs hold commas and bars too, but with spaces around them.
            is_spaced = 2 * opening.count(f"{delimiter} ") >= opening.count(delimiter)
            if table.header or (not needs_header and (delimiter == "\t" or not is_spaced)):
                return table._replace(may_be_ragged=delimiter in "\t,;" and bool(table.header))
    return None


def _read_csv(delimiter: str, lines: Iterable[str]) -> Iterator[Row]:
    """A row that breaks the rules of quoting has no cells."""
    ended = (line + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        first = reader.line_num + 1
        try:
            cells = list(map(str.strip, next(reader))) or [""]
        except csv.Error:
            cells = []
        except StopIteration:
            return
        yield Row(first, reader.line_num, cells)


def _read_split(delimiter: str, lines: Iterable[str]) -> Iterator[Row]:
    split = re.compile(delimiter).split
    for number, line in enumerate(lines, 1):
        is_framed = line.startswith(("|", "│", "┃")) and line.endswith(line[0])
        yield Row(number, number, list(map(str.strip, split(line[1:-1] if is_framed else line))))


def _table(lines: Lines, text: list[str], read: Reader) -> Table | None:
    """None unless `read` divides nearly all lines into the same number of cells."""
    filled = (row for row in read(text) if not (row.cells and is_rule(row.cells)))
    if len(rows := list(islice(filled, _SAMPLE_ROWS))) < _LEAST_ROWS:
        return None
    [(usual, _)] = Counter(len(row.cells) for row in rows).most_common(1)
    titles = next(place for place, row in enumerate(rows) if len(row.cells) >= usual)
    lower = rows[min(_TITLE_ROWS, len(rows) // 2) :]
    columns = list(zip(*(row.cells for row in lower if len(row.cells) == usual), strict=True))
    if titles > _TITLE_ROWS or sum(map(any, columns)) < 2:
        return None
    heads = _head_rows(rows[titles:], columns)
    header = max(heads, key=lambda row: _distinct(row.cells), default=None)
    names = header.cells if header and _distinct(header.cells) >= min(2, usual - 1) else []
    widths, body = {usual, len(names), len(names) - 1} - {1, 0}, rows[titles + len(heads) :]
    if not body or sum(len(row.cells) in widths for row in body) < _REGULAR_SHARE * len(body):
        return None
    # Lines further down must agree, unless a cell with line breaks makes them unlike rows.
    further = [line for line in lines.sample if 0 < len(line) < _LONG_LINE]
    agreeing = [len(row.cells) in widths for line in further for row in read([line])]
    if all(row.first == row.last for row in body) and 2 * sum(agreeing) < len(agreeing):
        return None
    if not names and not any(map(holds_figures, columns)):
        return None
    width = len(names or columns) - (names[-1:] == [""] and not any(columns[-1]))
    named = [name or f"column {n}" for n, name in enumerate((names or [""] * width)[:width], 1)]
    return Table(lines, read, named, header.first if header and names else 0, body[0].first)


def _head_rows(rows: list[Row], columns: list[tuple[str, ...]]) -> list[Row]:
    """The first rows, as far as they hold titles, names or units rather than data."""
    typed = list(map(holds_figures, columns))
    heads: list[Row] = []
    for row in rows[:_TITLE_ROWS]:
        pairs = list(zip(row.cells, columns, typed, strict=False))
        # Above figures stands a word, or a year if the figures are no years.
        are_names = [
            not any(map(_YEAR.fullmatch, below)) if _YEAR.fullmatch(cell) else not is_figure(cell)
            for cell, below, is_typed in pairs
            if is_typed and cell not in BLANKS
        ]
        recurs = any(cell and cell in below for cell, below, is_typed in pairs if not is_typed)
        is_named = any(_distinct(head.cells) > 1 for head in heads)
        if are_names:
            is_head = 2 * sum(are_names) > len(are_names)
        elif _distinct(row.cells) <= max(1, len(row.cells) // 3):
            is_head = not is_named or any(typed)  # This is a title, or it spans several columns.
        else:
            is_head = not is_named and (any(typed) or is_header(row.cells))
        if not is_head or (recurs and (is_named or sum(are_names) < 2)):
            break
        heads.append(row)
    return heads


def _distinct(cells: list[str]) -> int:
    return len(set(cells) - {""})
