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
_DIGIT_BEFORE_DIGIT = re.compile(r"\d(?=[-−]?\d)")
_SMALLER = 0.85  # exponents and footnote marks are set at about 0.7 of the text's size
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
    def mark_script(digit: re.Match[str]) -> str:
        """2 to the 32nd would read as 232."""
        first, second = (pdfium.FPDFText_GetCharIndexFromTextIndex(page, at) for at in digit.span())
        size = pdfium.FPDFText_GetFontSize
        if not 0 < size(page, second) < size(page, first) * _SMALLER:
            return digit[0]
        return digit[0] + ("^" if _baseline(page, second) > _baseline(page, first) else "_")

    text: str = _DIGIT_BEFORE_DIGIT.sub(mark_script, page.get_text_range())
    return text.translate(str.maketrans({**_LIGATURES, _HYPHEN_AT_LINE_END: "-", "\r": ""}))


def _baseline(page: Any, index: int) -> float:
    x, y = ctypes.c_double(), ctypes.c_double()
    pdfium.FPDFText_GetCharOrigin(page, index, x, y)
    return y.value


if __name__ == "__main__":
    try:
        print(json.dumps(_pages(sys.stdin.buffer.read())))
    except pypdfium2.PdfiumError as error:
        print(json.dumps("encrypted" if error.err_code in _LOCKED else str(error)))
