"""Excel: a table for each sheet, whose row numbers and column letters name every cell."""

import datetime
import io
import re
import warnings
import zipfile
from functools import cache
from typing import Any

import openpyxl
from openpyxl.utils import get_column_letter

from ctxsieve.documents import markup
from ctxsieve.documents.errors import TooLarge
from ctxsieve.documents.forms import Markdown, Saved
from ctxsieve.documents.office import checked_archive
from ctxsieve.text.plain import MAX_BYTES

MAX_UNPACKED_BYTES = 128 << 20
"""Some three million cells."""

_TITLE_ROWS = 10  # people put a title and notes above the column names
_LITERALS = re.compile(r'"[^"]*"|\\.')  # in a number format
_STRICT_NAMESPACE = re.compile(rb'"http://purl\.oclc\.org/ooxml/(\w+)/')

Cells = dict[int, dict[int, str]]
"""Text by row and column, without the empty ones."""

# It warns of each feature that it would not write back, and we only read.
warnings.filterwarnings("ignore", module="openpyxl")


def convert(saved: Saved) -> Markdown:
    @cache
    def workbook(*, results: bool) -> Any:
        file = _transitional(checked_archive(saved.data, MAX_UNPACKED_BYTES))
        return openpyxl.load_workbook(file, read_only=True, data_only=results, keep_links=False)

    parts = []
    for sheet in workbook(results=False).worksheets:
        cells = _cells(sheet)
        # A formula is shown where no result is saved, as in a file that a script has written.
        if any(text.startswith("=") for row in cells.values() for text in row.values()):
            for number, row in _cells(workbook(results=True)[sheet.title]).items():
                cells[number] |= row
        if cells:
            hidden = "" if sheet.sheet_state == "visible" else " (hidden)"
            parts += [f"# Sheet {sheet.title}{hidden}", *_blocks(cells)]
            TooLarge.check(sum(map(len, parts)), MAX_BYTES)
    return Markdown("\n\n".join(parts) + "\n")


def _transitional(file: io.BytesIO) -> io.BytesIO:
    """In a workbook that is saved as "Strict Open XML", openpyxl would find no sheets."""
    with zipfile.ZipFile(file) as source:
        names = [name for name in source.namelist() if name.endswith((".xml", ".rels"))]
        if "_rels/.rels" not in names or not _STRICT_NAMESPACE.search(source.read("_rels/.rels")):
            return file
        with zipfile.ZipFile(copy := io.BytesIO(), "w") as target:
            usual = rb'"http://schemas.openxmlformats.org/\1/2006/'
            for name in (name for name in names if "/media/" not in name):
                target.writestr(name, _STRICT_NAMESPACE.sub(usual, source.read(name)))
    return copy


def _cells(sheet: Any) -> Cells:
    sheet.reset_dimensions()  # many programs write a wrong size, which would cut the sheet short
    rows = (
        {cell.column: _text(cell) for cell in row if cell.value is not None or _is_blank(cell)}
        for row in sheet.iter_rows()
    )
    return {number: row for number, row in enumerate(rows, 1) if row}


def _is_blank(cell: Any) -> bool:
    """Whether a formula's saved result is the empty string."""
    return bool(cell.data_type == "str")


def _text(cell: Any) -> str:
    """The value in full, and in the unit that the sheet shows."""
    match cell.value:
        case None:
            return ""
        case bool(value):
            return str(value).upper()
        case int(value) | float(value):
            form = cell.number_format
            if "%" in form and "%" in _LITERALS.sub("", form):
                return f"{value * 100:.15g}%"
            digits = str(value) if isinstance(value, int) else f"{value:.15g}"
            return digits if form.strip("0") else digits.zfill(len(form))  # a postcode: 00000
        case datetime.datetime() as value:
            return str(value).removesuffix(" 00:00:00")
        case datetime.timedelta() as value:
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case value if cell.data_type == "f":
            return value if isinstance(value, str) else getattr(value, "text", None) or "=TABLE()"
        case value:
            return str(value)


def _blocks(cells: Cells) -> list[str]:
    """The cells above the header, each with its address, and then the table."""
    numbers = list(cells)
    widest = max(len(cells[number]) for number in numbers[:_TITLE_ROWS])
    header = next(number for number in numbers if len(cells[number]) * 2 > widest)
    above = [
        f"{get_column_letter(column)}{number}: {' '.join(text.split())}"
        for number in numbers[: numbers.index(header)]
        for column, text in cells[number].items()
    ]
    numbers = numbers[numbers.index(header) :]
    columns = sorted({column for number in numbers for column in cells[number]})
    names = (f"{get_column_letter(each)}: {cells[header].get(each, '')}" for each in columns)
    rows = ([str(n), *(cells[n].get(column, "") for column in columns)] for n in numbers[1:])
    return [*filter(None, ["\n".join(above)]), markup.table([f"Row {header}", *names], rows)]
