"""A program that reads a PDF from standard input, and prints JSON.

That is a bookmark's title and the text for each page, or else one string that names the problem.
"""

import ctypes
import json
import re
import sys
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

_LOCKED = (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)
_BEFORE_DIGIT = re.compile(r"[\w).](?=[-−]?\d)")
_NUMBER = re.compile(r"[-−]?\d+")
# Exponents, indices and footnote marks are set at about 0.7 of the text's size, and off its line.
_SMALLER = 0.85
_SHIFTED = 0.08
_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
_HYPHEN_AT_LINE_END = "\ufffe"  # PDFium has joined the two lines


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
    return pages


def _text(page: Any) -> str:
    text: str = page.get_text_range()
    parts, done = [], 0
    for found in _BEFORE_DIGIT.finditer(text):  # 2 to the 32nd would read as 232
        start = end = found.end()
        if start <= done:
            continue
        size, line = _setting(page, start - 1)
        while end < len(text) and not text[end].isspace():
            next_size, next_line = _setting(page, end)
            if next_size >= size * _SMALLER or abs(next_line - line) < size * _SHIFTED:
                break
            end += 1
        if script := text[start:end]:
            sign = "^" if _setting(page, start)[1] > line else "_"
            parts += [
                text[done:start],
                sign,
                script if _NUMBER.fullmatch(script) else f"({script})",
            ]
            done = end
    text = "".join([*parts, text[done:]])
    return text.translate(str.maketrans({**_LIGATURES, _HYPHEN_AT_LINE_END: "-", "\r": ""}))


def _setting(page: Any, at: int) -> tuple[float, float]:
    """The size and the baseline of the character at a place in the page's text."""
    index = pdfium.FPDFText_GetCharIndexFromTextIndex(page, at)
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), pdfium.FS_MATRIX()
    pdfium.FPDFText_GetCharOrigin(page, index, x, y)
    pdfium.FPDFText_GetMatrix(page, index, matrix)  # some programs scale a font of size 1
    return pdfium.FPDFText_GetFontSize(page, index) * abs(matrix.d), y.value


if __name__ == "__main__":
    try:
        print(json.dumps(_pages(sys.stdin.buffer.read())))
    except pypdfium2.PdfiumError as error:
        print(json.dumps("encrypted" if error.err_code in _LOCKED else str(error)))
