"""Turns output, files and strings into the text that is stored.

That text is UTF-8 with LF line ends, without terminal escapes or credentials. It stays `bytes`
because budgets are counted in bytes, and because one emoji quadruples the memory of a `str`.
"""

import codecs
import io
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.errors import UserError
from ctxsieve.text.encoding import decode
from ctxsieve.text.long import BLOCK
from ctxsieve.text.secrets import mask_block, safe_cut, untagged
from ctxsieve.text.terminal import as_lines

MAX_BYTES = 64 << 20
"""No longer text is held in memory. A longer file is refused, and longer output is a `LongText`."""


class Text(NamedTuple):
    content: bytes
    encoding: str


class Cleaner:
    """Cleans a stream block by block, and cuts where no escape, frame or credential is split."""

    def __init__(self, *, output: bool) -> None:
        """In a program's `output`, frames that redraw one another leave only the last."""
        self._output = output
        self._pending = bytearray()
        self._due = BLOCK
        self._heading = b""

    def feed(self, data: bytes) -> bytes:
        """Returns the text that has become final, which is often none."""
        self._pending += data
        if len(self._pending) < self._due:
            return b""
        pending = bytes(self._pending)
        cut = safe_cut(pending)
        # A display that is cut between two frames goes on with a carriage return in front.
        is_display = self._output and pending[:1] == pending[cut - 1 : cut] == b"\r"
        del self._pending[: cut - 1 if is_display else cut]
        self._due = len(self._pending) + BLOCK
        cleaned, self._heading = self._clean(pending[:cut])
        return cleaned

    def rest(self) -> bytes:
        """Returns the remaining text, if the stream were to end here."""
        return self._clean(bytes(self._pending))[0]

    def _clean(self, block: bytes) -> tuple[bytes, bytes]:
        if not block.isascii():
            block = block.removeprefix(codecs.BOM_UTF8).decode("utf-8", "replace").encode()
        # A file may be saved output, but not one whose only line ends are carriage returns.
        lines = as_lines(block, redraws=self._output or b"\n" in block)
        return mask_block(lines, self._heading, remember=self._output)


def from_string(string: str, *, output: bool = False) -> bytes:
    def pieces() -> Iterator[bytes]:
        cleaner = Cleaner(output=output)
        for at in range(0, len(string), BLOCK):
            yield cleaner.feed(string[at : at + BLOCK].encode("utf-8", "replace"))
        yield cleaner.rest()

    return joined(pieces())


def as_name(string: str) -> str:
    """Masks a label or a command alike in every process, so that it can be compared later."""
    return untagged(from_string(string).decode())


def read_file(path: Path) -> Text:
    text, encoding = decode(read_bytes(path), str(path))
    return Text(from_string(text), encoding)


def read_bytes(path: Path) -> bytes:
    require_file(path)
    if (size := path.stat().st_size) > MAX_BYTES:
        raise UserError(f"{path} is {size:,} B; the limit is {MAX_BYTES >> 20} MiB")
    return path.read_bytes()


def require_file(path: Path) -> None:
    if not os.path.isfile(path):
        raise UserError(f"{path} {'is not a file' if os.path.exists(path) else 'does not exist'}")


def joined(chunks: Iterable[bytes]) -> bytes:
    """Unlike `bytes.join`, this never holds the text twice."""
    whole = io.BytesIO()
    whole.writelines(chunks)
    return whole.getvalue()
