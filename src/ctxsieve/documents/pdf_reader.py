"""A program that reads a PDF from standard input, and prints JSON.

That is a bookmark's title and the text for each page, or else one string that names the problem.
"""

import ctypes
import itertools
import json
import re
import statistics
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

_LOCKED = (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)
_BEFORE_DIGIT = re.compile(r"[\w).](?=[-−]?\d)")
_NUMBER = re.compile(r"[-−]?\d+")
# Exponents, indices and footnote marks are set at about 0.7 of the text's size, and off its line.
_SMALLER = 0.85
_SHIFTED = 0.08
_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
_LETTERS = re.compile(r"\w+")
_BROKEN_WORD = re.compile(r"(?<!\w)(\w*+)\ufffe(\w*)")  # PDFium's mark for a hyphen at a line's end
_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_WORD = re.compile(r"\S+")
# In units of the font's size.
_LETTER_WIDTH = 0.55
_WIDE_LETTER = 0.65
_GAP = 1.0
_MAX_COLUMN = 200


class _Glyph(NamedTuple):
    x: float
    y: float
    size: float

    def is_script_of(self, base: "_Glyph") -> bool:
        return self.size < base.size * _SMALLER and abs(self.y - base.y) >= base.size * _SHIFTED

    def is_far_from(self, later: "_Glyph", letters: int) -> bool:
        """Whether so many letters and a space cannot fill the way there."""
        return 0 < self.size * (letters * _WIDE_LETTER + _GAP) < later.x - self.x


def _pages(data: bytes) -> list[tuple[str, str]]:
    document = pypdfium2.PdfDocument(data)
    bookmarks: dict[int, str] = {}
    for bookmark in document.get_toc():
        if destination := bookmark.get_dest():
            bookmarks.setdefault(destination.get_index(), " ".join(bookmark.get_title().split()))
    pages = []
    for index, page in enumerate(document):
        pages.append((bookmarks.get(index, ""), _text(page.get_textpage())))
        page.close()
    words = {word for _, text in pages for word in _LETTERS.findall(text.lower())}

    def mended(broken: re.Match[str]) -> str:
        """The hyphen may belong to the word, unless that stands elsewhere without it."""
        return ("" if "".join(broken.groups()).lower() in words else "-").join(broken.groups())

    return [(bookmark, _BROKEN_WORD.sub(mended, text)) for bookmark, text in pages]


def _text(page: Any) -> str:
    text: str = page.get_text_range()
    insertions = sorted([*_scripts(page, text), *_columns(page, text)])
    parts, done = [], 0
    for at, inserted in insertions:
        parts += [text[done:at], inserted]
        done = at
    text = "".join([*parts, text[done:]])
    return text.translate(str.maketrans({**_LIGATURES, "\r": ""}))


def _scripts(page: Any, text: str) -> Iterator[tuple[int, str]]:
    """Marks for exponents and indices, without which 2 to the 32nd would read as 232."""
    end = 0
    for found in _BEFORE_DIGIT.finditer(text):
        if found.end() <= end:
            continue
        start = end = found.end()
        base = _glyph(page, start - 1)
        while end < len(text) and not text[end].isspace() and _glyph(page, end).is_script_of(base):
            end += 1
        if end > start:
            sign = "^" if _glyph(page, start).y > base.y else "_"
            is_number = _NUMBER.fullmatch(text, start, end)
            yield from [(start, sign)] if is_number else [(start, f"{sign}("), (end, ")")]


def _columns(page: Any, text: str) -> Iterator[tuple[int, str]]:
    """Spaces that keep a table's cells under one another, so that an empty one shifts no others."""
    lines = [(each, _glyph(page, each.start())) for each in _LINE.finditer(text)]
    sparse = sum(first.is_far_from(_glyph(page, it.end() - 1), len(it[0])) for it, first in lines)
    if sparse < 2:  # looking at each word would make a book five times as slow to read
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
            spaces = max(column - (at - line.start()) - added, at > line.start())
            added += spaces
            yield at, " " * spaces


def _glyph(page: Any, at: int) -> _Glyph:
    index = pdfium.FPDFText_GetCharIndexFromTextIndex(page, at)
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), pdfium.FS_MATRIX()
    pdfium.FPDFText_GetCharOrigin(page, index, x, y)
    pdfium.FPDFText_GetMatrix(page, index, matrix)  # some programs scale a font of size 1
    return _Glyph(x.value, y.value, pdfium.FPDFText_GetFontSize(page, index) * abs(matrix.d))


if __name__ == "__main__":
    try:
        print(json.dumps(_pages(sys.stdin.buffer.read())))
    except pypdfium2.PdfiumError as error:
        print(json.dumps("encrypted" if error.err_code in _LOCKED else str(error)))
