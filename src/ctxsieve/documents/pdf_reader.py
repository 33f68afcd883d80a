"""A program that reads a PDF from standard input, and prints JSON.

For each page, that is its bookmark's title, its text and whether it is a scan.
"""

import cmath
import ctypes
import itertools
import json
import math
import re
import statistics
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

_LOCKED = (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)
_BEFORE_DIGIT = re.compile(r"[\w).]\0*(?=[-−]?\d)")
_BREAK_AT_DIGIT = re.compile(r"(?<=\S)\r\n(?=[-−]?\d)|(?<=\d)\r\n(?=\S)")
_NUMBER = re.compile(r"[-−]?\d+")
# Exponents, indices and footnote marks are set at about 0.7 of the text's size, and off its line.
_SMALLER = 0.85
_SHIFTED = 0.08
_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
_LETTERS = re.compile(r"\w+")
# PDFium writes U+FFFE for a hyphen at the end of a line.
_BROKEN_WORD = re.compile(r"(?<!\w)(\w*+)\ufffe(\w*)")
_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_WORD = re.compile(r"[^\s\0]+")
# These distances are in units of the font's size.
_LETTER_WIDTH = 0.55
_WIDE_LETTER = 0.65
_GAP = 1.0
_SAME_LINE = 0.6
_MAX_COLUMN = 200
_STAMP_CHARACTERS = 200  # A page number or a court's stamp on a scan is shorter than this.
_LABEL_WORDS = 8
_ALEF_LAM = re.compile("[اأإآ]ل")
_BUTTONS = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_FILLED_IN = (pdfium.FPDF_FORMFIELD_TEXTFIELD, pdfium.FPDF_FORMFIELD_COMBOBOX)
_REMARKS = (pdfium.FPDF_ANNOT_TEXT, pdfium.FPDF_ANNOT_FREETEXT, pdfium.FPDF_ANNOT_HIGHLIGHT)


class _Glyph(NamedTuple):
    x: float
    y: float
    size: float

    def is_script_of(self, base: "_Glyph") -> bool:
        return self.size < base.size * _SMALLER and abs(self.y - base.y) >= base.size * _SHIFTED

    def is_far_from(self, later: "_Glyph", letters: int) -> bool:
        """Whether so many letters and a space cannot fill the way there."""
        return 0 < self.size * (letters * _WIDE_LETTER + _GAP) < later.x - self.x


def _pages(data: bytes) -> list[tuple[str, str, bool]]:
    document = pypdfium2.PdfDocument(data)
    document.init_forms()
    bookmarks: dict[int, str] = {}
    for bookmark in document.get_toc():
        if destination := bookmark.get_dest():
            bookmarks.setdefault(destination.get_index(), " ".join(bookmark.get_title().split()))
    pages = []
    for index, page in enumerate(document):
        text = _text(text_page := page.get_textpage())
        is_scan = len("".join(text.split())) < _STAMP_CHARACTERS and _is_mostly_picture(page)
        text = "\n".join([text, *dict.fromkeys(_annotations(page, text_page, document.formenv))])
        pages.append((bookmarks.get(index, ""), text, is_scan))
        page.close()
    words = {word for _, text, _ in pages for word in _LETTERS.findall(text.lower())}

    def mended(broken: re.Match[str]) -> str:
        """The hyphen may belong to the word, unless that stands elsewhere without it."""
        return ("" if "".join(broken.groups()).lower() in words else "-").join(broken.groups())

    return [(title, _BROKEN_WORD.sub(mended, text), is_scan) for title, text, is_scan in pages]


def _is_mostly_picture(page: Any) -> bool:
    boxes = (image.get_bounds() for image in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]))
    area: float = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(area > math.prod(page.get_size()) / 3)


def _annotations(page: Any, text_page: Any, form: Any) -> Iterator[str]:
    """A form's answers and readers' comments lie over the page, and are no part of its text."""
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        kind = pdfium.FPDFAnnot_GetSubtype(annotation)
        if kind == pdfium.FPDF_ANNOT_WIDGET:
            name = _string(pdfium.FPDFAnnot_GetFormFieldAlternateName, form, annotation)
            name = name or _string(pdfium.FPDFAnnot_GetFormFieldName, form, annotation)
            value = _string(pdfium.FPDFAnnot_GetFormFieldValue, form, annotation)
            value = value or _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"V")
            name = name or _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"T")
            # Each button of a group gives the group's value, so its own label would mislead.
            field = pdfium.FPDFAnnot_GetFormFieldType(form, annotation)
            label = "" if field in _BUTTONS else _label(text_page, annotation)
            if value or field in _FILLED_IN:
                yield f"Form field {name}{label}: {value or '[empty]'}"
        elif kind in _REMARKS and (
            remark := _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents")
        ):
            yield f"Comment: {remark}"
        pdfium.FPDFPage_CloseAnnot(annotation)


def _label(text_page: Any, field: Any) -> str:
    """Returns the words to the left of a field, whose own name is often one such as "Text7"."""
    pdfium.FPDFAnnot_GetRect(field, box := pdfium.FS_RECTF())
    middle = (box.top + box.bottom) / 2
    words = text_page.get_text_bounded(0, middle - 3, box.left, middle + 3).split()
    label = " ".join([word for word in words if word.strip("._")][-_LABEL_WORDS:])
    return f' (after "{label}")' if label else ""


def _string(getter: Any, *arguments: Any) -> str:
    """Call one of PDFium's getters twice, first for the size of its UTF-16 result."""
    buffer = (ctypes.c_ushort * (getter(*arguments, None, 0) // 2))()
    getter(*arguments, buffer, ctypes.sizeof(buffer))
    return " ".join(bytes(buffer).decode("utf-16-le", "replace").rstrip("\0").split())


def _text(page: Any) -> str:
    def in_order(pair: re.Match[str]) -> str:
        """PDFium reverses the two letters of the lam-alef ligature, which share one glyph."""
        is_ligature = _glyph(page, pair.start()) == _glyph(page, pair.start() + 1)
        return pair[0][::-1] if is_ligature else pair[0]

    def joined(line_break: re.Match[str]) -> str:
        """PDFium breaks some lines at an exponent. The filler keeps every character's index."""
        last, first = _glyph(page, line_break.start() - 1), _glyph(page, line_break.end())
        if first.x <= last.x or abs(first.y - last.y) > max(first.size, last.size) * _SAME_LINE:
            return line_break[0]
        if first.is_script_of(last) and not last.is_far_from(first, 0):
            return "\0\0"
        return "\0 " if last.is_script_of(first) else line_break[0]

    text = _BREAK_AT_DIGIT.sub(joined, _ALEF_LAM.sub(in_order, page.get_text_range()))
    insertions = sorted([*_scripts(page, text), *_columns(page, text)])
    parts, done = [], 0
    for at, inserted in insertions:
        parts += [text[done:at], inserted]
        done = at
    text = "".join([*parts, text[done:]])
    return text.translate(str.maketrans({**_LIGATURES, "\r": "", "\0": ""}))


def _scripts(page: Any, text: str) -> Iterator[tuple[int, str]]:
    """Marks for exponents and indices, without which 2 to the 32nd would read as 232."""
    end = 0
    for found in _BEFORE_DIGIT.finditer(text):
        if found.end() <= end:
            continue
        start = end = found.end()
        base = _glyph(page, found.start())
        while (
            end < len(text) and text[end] not in " \r\n\0" and _glyph(page, end).is_script_of(base)
        ):
            end += 1
        if end > start:
            sign = "^" if _glyph(page, start).y > base.y else "_"
            is_number = _NUMBER.fullmatch(text, start, end)
            yield from [(start, sign)] if is_number else [(start, f"{sign}("), (end, ")")]


def _columns(page: Any, text: str) -> Iterator[tuple[int, str]]:
    """Spaces that keep a table's cells under one another, so that an empty one shifts no others."""
    lines = [(each, _glyph(page, each.start())) for each in _LINE.finditer(text)]
    sparse = sum(first.is_far_from(_glyph(page, it.end() - 1), len(it[0])) for it, first in lines)
    if sparse < 2:  # Looking at each word would make a book five times as slow to read.
        return
    margin = min(first.x for _, first in lines)
    unit = statistics.median(first.size for _, first in lines) * _LETTER_WIDTH or 1
    for line, first in lines:
        words = _WORD.finditer(text, *line.span())
        cells = [
            (word.start(), glyph)
            for before, word in itertools.pairwise(words)
            if _glyph(page, before.end() - 1).is_far_from(glyph := _glyph(page, word.start()), 1)
        ]
        added = 0
        for at, glyph in [(line.start(), first), *cells] if cells else []:
            column = min(round((glyph.x - margin) / unit), _MAX_COLUMN)
            spaces = max(column - (at - line.start()) - added, 1 if at > line.start() else 0)
            added += spaces
            yield at, " " * spaces


def _glyph(page: Any, at: int) -> _Glyph:
    index = pdfium.FPDFText_GetCharIndexFromTextIndex(page, at)
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), pdfium.FS_MATRIX()
    pdfium.FPDFText_GetCharOrigin(page, index, x, y)
    pdfium.FPDFText_GetMatrix(page, index, matrix)
    # Positions are measured along the line of writing, so that a rotated table reads as any other.
    at_angle = complex(x.value, y.value) * cmath.rect(1, -math.atan2(matrix.b, matrix.a))
    scale = math.hypot(matrix.c, matrix.d)  # Some programs scale a font of size 1.
    return _Glyph(at_angle.real, at_angle.imag, pdfium.FPDFText_GetFontSize(page, index) * scale)


if __name__ == "__main__":
    try:
        print(json.dumps(_pages(sys.stdin.buffer.read())))
    except pypdfium2.PdfiumError as error:
        print(json.dumps("encrypted" if error.err_code in _LOCKED else str(error)))
