"""Turns output, files and strings into the text that is stored.

That text is UTF-8 with LF line ends, without terminal escapes or credentials. It stays `bytes`
because budgets are counted in bytes, and because one emoji quadruples the memory of a `str`.
"""

import codecs
import io
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from ctxsieve.base.errors import UserError
from ctxsieve.text.capture import BLOCK, Capture, trim
from ctxsieve.text.secrets import mask, unfinished

MAX_BYTES = 64 << 20
"""A longer file is refused."""

_ESCAPE = re.compile(rb"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(?:\a|\x1b\\)|[ -/]*[0-~])?")
_TERMINAL = re.compile(rb"\x1b\[|%[^\r\n%,;]*\r[^\r\n%,;]*%")  # an escape, or progress frames
_PDF = b"%PDF-"  # binary, though some are all ASCII
_ENCODINGS = (
    *("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp949", "cp932", "gb18030"),
)


class NotText(UserError):
    """Binary data. The message gives its kind and size."""


def from_string(string: str, *, output: bool = False) -> bytes:
    """In a program's `output` a lone CR redraws its line. In other text it ends one."""
    pieces = (string[at : at + BLOCK] for at in range(0, len(string), BLOCK))
    chunks = (piece.encode("utf-8", "replace") for piece in pieces)
    return _joined(_cleaned(chunks if output else _with_lf(chunks)))


def from_output(stream: BinaryIO) -> bytes:
    """What a program wrote to `stream`."""
    capture = Capture()
    for chunk in _chunks(stream):
        capture.write(chunk)
        trim([capture])
    return _joined(from_capture(capture, release=True))


def from_capture(capture: Capture, *, release: bool) -> Iterator[bytes]:
    return _cleaned(_as_utf8(capture.chunks(release=release), "the output", capture.size))


def from_file(path: Path) -> bytes:
    require_file(path)
    if (size := path.stat().st_size) > MAX_BYTES:
        raise UserError(f"{path} is {size:,} B; the limit is {MAX_BYTES >> 20} MiB")
    return _joined(_cleaned(read_utf8(path)))


def require_file(path: Path) -> None:
    if not os.path.isfile(path):
        raise UserError(f"{path} {'is not a file' if os.path.exists(path) else 'does not exist'}")


def read_utf8(path: Path) -> Iterator[bytes]:
    """A file's content, unmasked, in UTF-8 with LF line ends, whatever it was saved in."""
    with path.open("rb") as file:
        yield from _with_lf(_as_utf8(_chunks(file), str(path), path.stat().st_size))


def decode(data: bytes, name: str, declared: str | None) -> str:
    """A byte order mark overrules the `declared` encoding, as it does in a browser."""
    if declared and not data.startswith((codecs.BOM_UTF8, codecs.BOM_LE, codecs.BOM_BE, _PDF)):
        return data.decode(declared, "replace")
    return _joined(_as_utf8(_chunks(io.BytesIO(data)), name, len(data))).decode()


def _chunks(stream: BinaryIO) -> Iterator[bytes]:
    """Short enough that no one call over a chunk keeps other threads waiting."""
    return iter(lambda: stream.read(BLOCK), b"")


def _joined(chunks: Iterable[bytes]) -> bytes:
    """Unlike `join`, this never holds the text twice."""
    whole = io.BytesIO()
    whole.writelines(chunks)
    return whole.getvalue()


def _as_utf8(chunks: Iterable[bytes], name: str, size: int) -> Iterator[bytes]:
    """The first chunk that is not plain ASCII settles the encoding."""
    decoder = None
    for number, chunk in enumerate(chunks):
        if not decoder and (not chunk.isascii() or b"\0" in chunk or chunk.startswith(_PDF)):
            encoding, kind = _detect(chunk)
            if not (encoding or number):
                raise NotText(f"{name} is binary ({kind}), {size:,} B")
            decoder = codecs.getincrementaldecoder(encoding or "utf-8")("replace")
        yield decoder.decode(chunk).encode() if decoder else chunk
    if decoder:
        yield decoder.decode(b"", final=True).encode()


def _detect(sample: bytes) -> tuple[str | None, str | None]:
    """The encoding, if it is text, and the media type."""
    if sample.startswith(_PDF):
        return None, "application/pdf"
    # chardet takes UTF-8 for something else if it has one stray byte or a few control codes, as
    # logs do. So it is asked only where invalid bytes outnumber valid characters beyond ASCII.
    valid = codecs.getincrementaldecoder("utf-8")("ignore").decode(sample)
    invalid = len(sample) - len(valid.encode())
    nuls = sample.count(0)
    if invalid <= len(valid) - len(valid.encode("ascii", "ignore")) and nuls * 4 <= len(sample):
        return "utf-8-sig", None

    import chardet

    found = chardet.detect(
        sample.replace(b"\x1b", b" "), max_bytes=len(sample), include_encodings=_ENCODINGS
    )
    mostly_text = (invalid + nuls) * 10 < len(sample)
    return found["encoding"] or ("utf-8" if mostly_text else None), found["mime_type"]


def _with_lf(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """A lone CR ends a line, except in saved terminal output, where it redraws one."""
    after_cr = False
    for chunk in chunks:
        rest = chunk.removeprefix(b"\n") if after_cr else chunk
        after_cr = chunk.endswith(b"\r")
        if b"\r" in rest:
            rest = rest.replace(b"\r\n", b"\n").removesuffix(b"\r")
            redraws = b"\r" in rest and b"\n" in rest and _TERMINAL.search(rest)
            rest = (rest if redraws else rest.replace(b"\r", b"\n")) + b"\n" * after_cr
        yield rest


def _cleaned(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Cleans block by block, cutting where no escape, frame or credential is split."""
    pending = b""
    for chunk in chunks:
        if b"\n" not in pending:
            pending = pending[pending.rstrip(b"\r").rfind(b"\r") + 1 :]  # frames drawn over
        if len(pending) >= BLOCK:
            cut = unfinished(pending)
            yield _clean(pending[:cut])
            pending = pending[cut:]
        pending += chunk
    yield _clean(pending)


def _clean(block: bytes) -> bytes:
    block = block.removeprefix(codecs.BOM_UTF8)
    if b"\x1b" in block:
        block = _ESCAPE.sub(b"", block)
    if b"\r" in block:
        block = b"\n".join(map(_last_frame, block.split(b"\n")))
    return mask(block)


def _last_frame(line: bytes) -> bytes:
    """What a terminal shows of a line that carriage returns have redrawn."""
    return line.rstrip(b"\r").rpartition(b"\r")[2]
