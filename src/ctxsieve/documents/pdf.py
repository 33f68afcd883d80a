"""PDF: the text of each page, under the page's number."""

import re
import textwrap
from pathlib import Path

from ctxsieve.documents.conversion import NoText, Saved
from ctxsieve.documents.isolation import run_reader
from ctxsieve.documents.markup import MISSING
from ctxsieve.text.encoding import Decoded

MAX_MEMORY_BYTES = 512 << 20

_READER = Path(__file__).with_name("pdf_reader.py")
_READS_AS_MARKDOWN = re.compile(r"(?m)^(?=#+ |[-=]{3,}$)|^(?= *(?:```|~~~))")


def convert(saved: Saved) -> Decoded:
    pages = run_reader(_READER, saved.data, MAX_MEMORY_BYTES)
    if not any(text.strip() for _, text, _ in pages):
        raise NoText("has no text: its pages are scans or drawings. Run OCR on it first")
    parts, blank, scans = [], [], []
    for number, (bookmark, text, is_scan) in enumerate(pages, 1):
        parts.append(f"# Page {number}: {bookmark}" if bookmark else f"# Page {number}")
        if not text.strip():
            blank.append(number)
            parts.append("[No text: this page is blank, a scan or a drawing.]")
            continue
        if is_scan:
            scans.append(number)
            parts.append("[No text from the scan or picture that fills this page.]")
        # A comment in a listing must not become a heading, and take the page number's place.
        parts.append(_READS_AS_MARKDOWN.sub(r"\\", text.strip("\n")))
    notes = [
        f"{MISSING}{wording.format(f'{len(numbers):,} of {len(pages):,} pages')}: "
        + textwrap.shorten(", ".join(map(str, numbers)), 60, placeholder=" …")
        for numbers, wording in (
            (blank, "on {}, blank or scans"),
            (scans, "from the scans or pictures that fill {}"),
        )
        if numbers
    ]
    return Decoded("\n\n".join([f"[{'; '.join(notes)}]", *parts] if notes else parts) + "\n")
