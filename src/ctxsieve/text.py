"""Turns output, files and strings into the text that is stored.

That text is UTF-8 with LF line ends, without terminal escapes or credentials. It stays `bytes`
because budgets are counted in bytes, and because one emoji quadruples the memory of a `str`.
"""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from ctxsieve.errors import UserError
from ctxsieve.policy.secrets import mask

MAX_BYTES = 64 << 20
"""Of longer output the head and the tail are kept; a longer file is refused."""

_BLOCK = 1 << 20  # short enough that no one regex call keeps other threads waiting
_ESCAPE = re.compile(rb"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(?:\a|\x1b\\)|[ -/]*[0-~])?")
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp949", "cp932", "gb18030"),
)


class NotText(UserError):
    """Binary data. The message gives its size."""


def from_string(string: str) -> bytes:
    return _clean(io.BytesIO(string.encode("utf-8", "replace")))


def from_output(stream: BinaryIO) -> bytes:
    """What a process wrote to a seekable `stream`."""
    size = stream.seek(0, io.SEEK_END)
    stream.seek(0)
    sample = stream.read(8192)
    # A few NULs or stray bytes are common in logs; one in ten is not.
    if (sample.count(0) + sample.decode("utf-8", "replace").count("\ufffd")) * 10 > len(sample):
        raise NotText(f"binary output, {size:,} B")
    stream.seek(0)
    if size <= MAX_BYTES:
        return _clean(stream)
    half = MAX_BYTES // 2
    note = f"\n[{size - 2 * half:,} B dropped here: {MAX_BYTES >> 20} MiB of output are kept]\n"
    kept = io.BytesIO()
    kept.writelines(_cleaned_blocks(stream, half))
    kept.write(note.encode())
    stream.seek(size - half)
    kept.writelines(_cleaned_blocks(stream, half))
    return kept.getvalue()


def from_file(path: Path) -> bytes:
    return _clean(io.BytesIO(read_utf8(path)))


def read_utf8(path: Path) -> bytes:
    """A text file's content in UTF-8 with LF line ends, whatever it was saved in."""
    import chardet

    if not path.is_file():
        raise UserError(f"{path} is not a file" if path.exists() else f"{path} does not exist")
    if (size := path.stat().st_size) > MAX_BYTES:
        raise UserError(f"{path} is {size:,} B; the limit is {MAX_BYTES >> 20} MiB")
    data = path.read_bytes()
    # Colour codes would make a log look binary.
    found = chardet.detect(
        data.replace(b"\x1b", b" "), max_bytes=MAX_BYTES, include_encodings=_ENCODINGS
    )
    if found["encoding"] is None:
        raise NotText(f"{path} is binary ({found['mime_type']}), {size:,} B")
    return data.decode(found["encoding"], "replace").replace("\r\n", "\n").encode()


def _clean(stream: BinaryIO) -> bytes:
    cleaned = io.BytesIO()
    cleaned.writelines(_cleaned_blocks(stream, MAX_BYTES))
    return cleaned.getvalue()


def _cleaned_blocks(stream: BinaryIO, limit: int) -> Iterator[bytes]:
    while limit > 0 and (block := stream.read(min(_BLOCK, limit)) + stream.readline()):
        limit -= len(block)
        if not block.isascii():
            block = block.decode("utf-8", "replace").removeprefix("\ufeff").encode()
        if b"\x1b" in block:
            block = _ESCAPE.sub(b"", block)
        if b"\r" in block:
            block = b"\n".join(map(_last_frame, block.split(b"\n")))
        yield mask(block)


def _last_frame(line: bytes) -> bytes:
    """What a terminal shows of a line that carriage returns have redrawn."""
    return line.rstrip(b"\r").rpartition(b"\r")[2]
