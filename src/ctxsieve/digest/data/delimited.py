"""Recognises CSV, TSV and the tables of SQL clients and Markdown, and finds their header."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice

from ctxsieve.digest.data.column import BLANKS
from ctxsieve.digest.data.sample import decoded, spread
from ctxsieve.digest.data.table import (
    Reader,
    Row,
    Table,
    is_figure,
    is_header,
    is_rule,
    typed_columns,
)
from ctxsieve.digest.lines import Lines

_OPENING_BYTES = 1 << 19
_SAMPLE_ROWS, _LEAST_ROWS, _TITLE_ROWS = 40, 5, 10
_REGULAR_SHARE = 0.85
_SENTENCE_CHARS = 60
_YEAR = re.compile(r"(?:18|19|20)\d\d")


def delimited(lines: Lines) -> Table | None:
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
            if table.header or delimiter == "\t" or not is_spaced:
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
    rows = list(islice(filled, _SAMPLE_ROWS))
    if len(rows) < _LEAST_ROWS:
        return None
    [(usual, _)] = Counter(len(row.cells) for row in rows).most_common(1)
    titles = next(place for place, row in enumerate(rows) if len(row.cells) >= usual)
    regular = [
        row.cells for row in rows[min(_TITLE_ROWS, len(rows) // 2) :] if len(row.cells) == usual
    ]
    if titles > _TITLE_ROWS or sum(map(any, zip(*regular, strict=True))) < 2:
        return None
    heads = _head_rows(rows[titles:], regular)
    body = rows[titles + len(heads) :]
    header = max(heads, key=lambda row: len(set(row.cells) - {""}), default=None)
    if header and not _can_name(header.cells):
        header = None
    names = header.cells if header else [""] * usual
    widths = {usual, len(names), len(names) - 1} - {1} if header else {usual}
    if not body or sum(len(row.cells) in widths for row in body) < _REGULAR_SHARE * len(body):
        return None
    if 2 * sum(any("   " in cell for cell in cells) for cells in regular) > len(regular):
        return None  # These are aligned columns that happen to hold the delimiter.
    if all(row.first == row.last for row in body) and not _holds_throughout(lines, read, widths):
        return None
    if not header and not typed_columns(regular):
        return None
    if not names[-1] and not any(cells[-1] for cells in regular):
        names = names[:-1]  # Each line ends in a delimiter.
    names = [name or f"column {place}" for place, name in enumerate(names, 1)]
    return Table(lines, read, names, header.first if header else 0, body[0].first)


def _holds_throughout(lines: Lines, read: Reader, widths: set[int]) -> bool:
    """Whether most lines further down have as many cells. A sampled line may be cut short."""
    rows = [(line, row.cells) for line in spread(lines) for row in read([line])]
    fitting = sum(len(x) in widths or is_rule([line]) or len(line) > 1000 for line, x in rows)
    return 3 * fitting >= 2 * len(rows)


def _head_rows(rows: list[Row], body: list[list[str]]) -> list[Row]:
    """The first rows, as far as they hold titles, names or units rather than data."""
    columns = list(zip(*body, strict=True))
    typed = typed_columns(body)
    heads: list[Row] = []
    for row in rows[:_TITLE_ROWS]:
        cells = dict(zip(range(len(columns)), row.cells, strict=False))
        filled = [place for place in typed if cells.get(place, "") not in BLANKS]
        names = [place for place in filled if _is_name(cells[place], columns[place])]
        recurs = any(x and x in columns[place] for place, x in cells.items() if place not in typed)
        is_named = any(_can_name(head.cells) for head in heads)
        if recurs and (is_named or len(names) < 2):
            break
        if filled:
            is_head = 2 * len(names) > len(filled)
        elif len(set(row.cells) - {""}) <= max(1, len(row.cells) // 3):
            is_head = not is_named or bool(typed)  # a title, or a heading over several columns
        else:
            is_head = not is_named and (bool(typed) or is_header(row.cells))
        if not is_head:
            break
        heads.append(row)
    return heads


def _is_name(cell: str, figures: tuple[str, ...]) -> bool:
    """Whether a cell above these figures names them. A year does, unless they are years too."""
    if _YEAR.fullmatch(cell):
        return not any(map(_YEAR.fullmatch, figures))
    return not is_figure(cell)


def _can_name(cells: list[str]) -> bool:
    """A title fills one cell, and a sentence with commas in it makes a few long ones."""
    is_prose = len(cells) < 6 and 2 * sum(len(x) > _SENTENCE_CHARS for x in cells) >= len(cells)
    return len(set(cells) - {""}) >= max(min(2, len(cells) - 1), 1) and not is_prose
