"""PDF: the text of each page, under the page's number.

PDFium reads the file in a process of its own. It is native code that cannot share threads, and
only from outside can it be stopped when a small file unpacks to gigabytes.
"""

import json
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from ctxsieve.digest.wording import listing
from ctxsieve.documents.errors import NoText, TooLarge, Unreadable
from ctxsieve.documents.forms import MISSING, Markdown, Saved

MAX_MEMORY_BYTES = 512 << 20
MAX_SECONDS = 120

_READER = Path(__file__).with_name("pdf_reader.py")
_LISTED_BYTES = 60
_CHECK_SECONDS = 0.05
_READS_AS_MARKDOWN = re.compile(r"(?m)^(?=#+ |[-=]{3,}$)|^(?= *(?:```|~~~))")


def convert(saved: Saved) -> Markdown:
    result = json.loads(_read(saved.data))
    if result == "encrypted":
        raise Unreadable("is encrypted: save a copy without the password")
    if isinstance(result, str):
        raise ValueError(result)
    if not any(text.strip() for _, text in result):
        raise NoText("has no text: its pages are scans or drawings. Run OCR on it first")
    parts = []
    if empty := [str(number) for number, (_, text) in enumerate(result, 1) if not text.strip()]:
        pages = listing(empty, _LISTED_BYTES)
        parts.append(f"[{MISSING}{len(empty):,} of {len(result):,} pages, blank or scans: {pages}]")
    for number, (bookmark, text) in enumerate(result, 1):
        # A comment in a listing must not become a heading, and take the page number's place.
        text = _READS_AS_MARKDOWN.sub(r"\\", text.strip("\n"))
        heading = f"# Page {number}: {bookmark}" if bookmark else f"# Page {number}"
        parts += [
            heading,
            text if text.strip() else "[No text: this page is blank, a scan or a drawing.]",
        ]
    return Markdown("\n\n".join(parts) + "\n")


def _read(data: bytes) -> bytes:
    deadline = time.monotonic() + MAX_SECONDS
    with tempfile.TemporaryFile() as file:
        file.write(data)
        file.seek(0)
        command = [sys.executable, "-P", str(_READER)]
        with subprocess.Popen(
            command, stdin=file, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as reader:
            try:
                while time.monotonic() < deadline:
                    with suppress(subprocess.TimeoutExpired):
                        return reader.communicate(timeout=_CHECK_SECONDS)[0] or b'"PDFium crashed"'
                    TooLarge.check(_memory(reader.pid), MAX_MEMORY_BYTES)
            finally:
                reader.kill()
    raise TooLarge(f"takes more than the limit of {MAX_SECONDS} s to read")


def _memory(pid: int) -> int:
    with suppress(psutil.Error):
        process = psutil.Process(pid)  # on Windows, a launcher that has the real Python as a child
        return sum(each.memory_info().rss for each in (process, *process.children()))
    return 0
