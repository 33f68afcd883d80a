"""Excel: a table for each sheet, whose row numbers and column letters name every cell.

The sheets are streamed here, because no reader of those compared gives addresses, formulas, units,
merged cells, comments and hidden rows together. openpyxl lends its knowledge of the format.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from lxml import etree
from openpyxl.formula.translate import Translator
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils import column_index_from_string, get_column_letter, range_boundaries

from ctxsieve.documents import markup, office
from ctxsieve.documents.conversion import Saved, TooLarge
from ctxsieve.documents.number_formats import formatted
from ctxsieve.documents.package import Element, Package, attribute
from ctxsieve.text.encoding import Decoded

MAX_UNPACKED_BYTES = 128 << 20
"""This is some three million cells."""

_TITLE_ROWS = 10  # People put a title and notes above the column names.
_TRUE = ("1", "true")
_SHEET_TAGS = ("{*}row", "{*}col", "{*}mergeCell", "{*}hyperlink", "{*}headerFooter")
# In a page's header, these set a font, a size or a colour, or stand for a field such as the date.
_MARGIN_CODE = re.compile(r'(?<!&)&(?:"[^"]*"|\d+|K[\w+-]{6}|[A-Z])')
_ESCAPE = re.compile(r"_x(00[0-9A-Fa-f]{2})_")
# The built-in formats of East Asian dates and times vary by locale.
_FORMATS = BUILTIN_FORMATS | dict.fromkeys((*range(27, 37), *range(50, 59)), "y")

Cells = dict[int, dict[int, str]]
"""This holds the texts by row and column, without the empty ones."""


def convert(saved: Saved) -> Decoded:
    if not saved.data.startswith(b"PK"):  # It is encrypted, or has another format than its name.
        return office.convert(saved)
    workbook = _Workbook(Package(saved.data, MAX_UNPACKED_BYTES))
    parts = []
    for title, name in workbook.sheets():
        if blocks := _Sheet(workbook, name).blocks():
            parts += [f"# Sheet {title}", *blocks]
            TooLarge.check(sum(map(len, parts)))
    return Decoded(markup.with_gaps_named("\n\n".join(parts) + "\n"))


class _Workbook:
    def __init__(self, package: Package) -> None:
        self.package = package
        self._name = package.part("", "/officeDocument")
        self._root = package.xml(self._name)
        if self._root.find("{*}sheets") is None:
            raise ValueError("it has no sheets")
        self.is_1904 = self._is_set("workbookPr", "date1904")
        self.is_uncalculated = self._is_set("calcPr", "fullCalcOnLoad")
        strings = package.part(self._name, "/sharedStrings")
        self.strings = [_string(each) for each in self.stream(strings, "{*}si")] if strings else []
        styles = package.xml(package.part(self._name, "/styles"))
        codes = _FORMATS | {
            int(each.get("numFmtId", 0)): each.get("formatCode", "")
            for each in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        used = {str(n): each for n, each in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))}
        self.formats = {n: codes.get(int(x.get("numFmtId", 0)), "") for n, x in used.items()}
        fonts = {str(n) for n, x in enumerate(styles.iterfind("{*}fonts/{*}font")) if _is_struck(x)}
        self.struck_styles = {n for n, each in used.items() if each.get("fontId") in fonts}

    def sheets(self) -> Iterator[tuple[str, str]]:
        """Returns the title of each sheet, and the name of its part."""
        names = self.package.related(self._name, "sheet")
        for sheet in self._root.iterfind("{*}sheets/{*}sheet"):
            if name := names.get(attribute(sheet, "id")):
                hidden = "" if sheet.get("state", "visible") == "visible" else " (hidden)"
                yield sheet.get("name", "") + hidden, name

    def stream(self, name: str, *tags: str) -> Iterator[Element]:
        if name not in self.package.sizes:
            raise ValueError(f"{name} is missing")
        for _, element in etree.iterparse(
            self.package.open(name), tag=tags, resolve_entities=False
        ):
            yield element
            element.clear()

    def _is_set(self, tag: str, name: str) -> bool:
        return any(each.get(name) in _TRUE for each in self._root.iterfind(f"{{*}}{tag}"))


class _Sheet:
    def __init__(self, workbook: _Workbook, name: str) -> None:
        self._workbook, self._name = workbook, name
        self._cells: Cells = defaultdict(dict)
        self._hidden_rows: set[int] = set()
        self._hidden_columns: list[range] = []
        self._merged: list[str] = []
        self._notes: list[str] = []
        self._shared_formulas: dict[str | None, Translator] = {}
        number = 0
        links = workbook.package.related(name, "/hyperlink")
        for element in workbook.stream(name, *_SHEET_TAGS):
            is_hidden = element.get("hidden") in _TRUE
            match etree.QName(element).localname:
                case "row":
                    self._read_row(element, number := int(element.get("r", number + 1)))
                    if is_hidden:
                        self._hidden_rows.add(number)
                case "col" if is_hidden:
                    first, last = int(element.get("min", 0)), int(element.get("max", 0))
                    self._hidden_columns.append(range(first, last + 1))
                case "mergeCell":
                    self._merged.append(element.get("ref", ""))
                case "hyperlink" if target := links.get(attribute(element, "id")):
                    self._notes.append(f"Link in {element.get('ref')}: {target}")
                case "headerFooter":
                    text = _MARGIN_CODE.sub(" ", " ".join(map(str, element.itertext())))
                    if words := text.replace("&&", "&").split():
                        self._notes.append(f"Page header and footer: {' '.join(words)}")

    def blocks(self) -> list[str]:
        """Returns any cells above the header, the table, and then links, comments and drawings."""
        table = self._table() if self._cells else []
        return list(filter(None, [*table, *self._notes, *self._overlays()]))

    def _read_row(self, row: Element, number: int) -> None:
        column = 0
        for cell in row.iterchildren("{*}c"):
            letters = cell.get("r", "").rstrip("0123456789")
            column = column_index_from_string(letters) if letters else column + 1
            if len(cell) and (text := self._text(cell)):
                is_struck = cell.get("s") in self._workbook.struck_styles and "~~" not in text
                self._cells[number][column] = f"~~{text}~~" if is_struck else text

    def _text(self, cell: Element) -> str:
        children = {str(child.tag).rpartition("}")[2]: child for child in cell}
        kind = cell.get("t", "n")
        value = (children["v"].text or "") if "v" in children else ""
        if (formula := children.get("f")) is not None:
            if formula.text and formula.get("t") == "shared":
                origin = Translator(f"={formula.text}", cell.get("r", "A1"))
                self._shared_formulas[formula.get("si")] = origin
            # A script saves either no result or a zero, and leaves the calculation to Excel.
            is_placeholder = value == "0" and self._workbook.is_uncalculated
            if is_placeholder or not (value or (kind == "str" and "v" in children)):
                shared = self._shared_formulas.get(formula.get("si"))
                own = f"={formula.text or 'TABLE()'}"
                return str(shared.translate_formula(cell.get("r"))) if shared else own
        if "is" in children:
            return _string(children["is"])
        if value and kind == "s":
            return self._workbook.strings[int(value)]
        if value and kind == "b":
            return "TRUE" if value in _TRUE else "FALSE"
        if value and kind == "n":
            code = self._workbook.formats.get(cell.get("s", "0"), "")
            return formatted(value, code, self._workbook.is_1904)
        return _unescaped(value)

    def _table(self) -> list[str]:
        cells, numbers = self._cells, sorted(self._cells)
        widest = max(len(cells[number]) for number in numbers[:_TITLE_ROWS])
        header = next(number for number in numbers if len(cells[number]) * 2 > widest)
        above = [
            f"{get_column_letter(column)}{self._row_name(number)}: {' '.join(text.split())}"
            for number in numbers[: numbers.index(header)]
            for column, text in cells[number].items()
        ]
        numbers = numbers[numbers.index(header) :]
        columns = sorted({column for number in numbers for column in cells[number]})
        self._repeat_merged(header, numbers[-1], columns[-1])
        names = (f"{self._column_name(each)}: {cells[header].get(each, '')}" for each in columns)
        rows = ([self._row_name(n), *(cells[n].get(x, "") for x in columns)] for n in numbers[1:])
        return ["\n".join(above), markup.table([f"Row {header}", *names], rows)]

    def _repeat_merged(self, first_row: int, last_row: int, last_column: int) -> None:
        """A label holds for every cell that it covers. A number is marked, lest it count twice."""
        size = 0
        for left, top, right, bottom in map(range_boundaries, self._merged):
            text = self._cells.get(top, {}).get(left, "")
            is_label = left == 1 or any(map(str.isalpha, text))
            repeated = text if is_label else f"{text} (merged)"
            for number in range(max(top, first_row), min(bottom, last_row) + 1) if text else ():
                columns = range(left, min(right, last_column) + 1)
                TooLarge.check(size := size + (len(columns) + 1) * len(repeated))
                if number > top or len(self._cells[number]) > 1:  # A title is written only once.
                    self._cells[number] = dict.fromkeys(columns, repeated) | self._cells[number]

    def _overlays(self) -> Iterator[str]:
        package = self._workbook.package
        for comment in package.xml(package.part(self._name, "/comments")).iter("{*}comment"):
            text = " ".join(_string(each) for each in comment.iterfind("{*}text"))
            yield f"Comment on {comment.get('ref')}: {' '.join(text.split())}"
        drawing = package.xml(package.part(self._name, "/drawing"))
        for box in drawing.iter("{*}txBody"):
            if text := " ".join(map(_string, box.iterfind("{*}p"))).strip():
                yield f"Text box: {text}"
        yield from (markup.gap("picture") for _ in drawing.iter("{*}pic"))
        yield from (markup.gap("chart") for _ in drawing.iter("{*}chart"))

    def _row_name(self, number: int) -> str:
        return f"{number} (hidden)" if number in self._hidden_rows else str(number)

    def _column_name(self, column: int) -> str:
        is_hidden = any(column in each for each in self._hidden_columns)
        return f"{get_column_letter(column)}{' (hidden)' if is_hidden else ''}"


def _string(item: Element) -> str:
    """Returns the text of a string and of its runs, without the phonetic guides."""
    parts = [text.text or "" for text in item.iterchildren("{*}t")]
    for run in item.iterchildren("{*}r"):
        text = run.findtext("{*}t", "")
        if text.strip() and run.find("{*}rPr/{*}vertAlign[@val='superscript']") is not None:
            text = text.replace(text.strip(), f"^{markup.term(text.strip())}")
        elif any(map(_is_struck, run.iterchildren("{*}rPr"))):
            text = f"~~{text}~~"
        parts.append(text)
    return _unescaped("".join(parts))


def _is_struck(font: Element) -> bool:
    return any(each.get("val", "1") in _TRUE for each in font.iterchildren("{*}strike"))


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
