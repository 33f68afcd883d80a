"""Collects a program's output in bounded memory. Nothing reaches the disk before it is masked."""

import io
import threading
from collections.abc import Iterator
from typing import IO

from ctxsieve.text.long import BLOCK, LongText
from ctxsieve.text.plain import MAX_BYTES, Cleaner, joined


class Capture:
    """Keeps one stream, of which all but the last megabyte or two is in a temporary file.

    Other threads may read it while one writes.
    """

    def __init__(self) -> None:
        self.received = 0
        """This counts the bytes as they were written, before cleaning."""
        self._cleaner = Cleaner(output=True)
        self._file: IO[bytes] = io.BytesIO()
        self._stored = 0
        self._lock = threading.Lock()

    def __del__(self) -> None:
        self._file.close()

    def write(self, data: bytes) -> None:
        with self._lock:
            self.received += len(data)
            if cleaned := self._cleaner.feed(data):
                self._store(cleaned)

    def parts(self) -> tuple[LongText, bytes]:
        """Returns the cleaned text so far: the part in the file, and the part in memory."""
        with self._lock:
            size = self._stored
            return LongText(lambda: self._chunks(size), size), self._cleaner.rest()

    def _store(self, cleaned: bytes) -> None:
        if not self._stored:
            import tempfile  # It takes 4 ms, and a hook seldom needs it.

            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._file.seek(self._stored)
        while cleaned:  # On a full disk a write is first cut short, and the next one fails.
            written = self._file.write(cleaned)
            self._stored, cleaned = self._stored + written, cleaned[written:]

    def _chunks(self, size: int) -> Iterator[bytes]:
        for start in range(0, size, BLOCK):
            with self._lock:
                self._file.seek(start)
                chunk = self._file.read(min(BLOCK, size - start))
            yield chunk


def chunks_of(*parts: bytes | LongText) -> Iterator[bytes]:
    for part in parts:
        yield from LongText.of(part)


def text_of(*parts: bytes | LongText) -> bytes | LongText:
    """Returns the parts as one text, which is in memory if it fits there."""
    size = sum(map(len, parts))
    if size > MAX_BYTES:
        return LongText(lambda: chunks_of(*parts), size)
    return joined(chunks_of(*parts))


def read_output(stream: IO[bytes]) -> bytes | LongText:
    """Returns the cleaned text of what a program wrote to `stream`."""
    capture = Capture()
    while chunk := stream.read(BLOCK):
        capture.write(chunk)
    return text_of(*capture.parts())
