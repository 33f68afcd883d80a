"""Turns output, files and strings into the text that is stored.

That text is UTF-8 with LF line ends, without terminal escapes or credentials. It stays `bytes`
because budgets are counted in bytes, and because one emoji quadruples the memory of a `str`.
"""

import codecs
import io
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ctxsieve.base.errors import UserError
from ctxsieve.text.capture import BLOCK, Capture, trim
from ctxsieve.text.encoding import Decoder
from ctxsieve.text.secrets import mask, unfinished, untagged
from ctxsieve.text.terminal import as_lines

MAX_BYTES = 64 << 20
"""A longer file is refused."""


class Text(NamedTuple):
    content: bytes
    encoding: str
    """What it was read as."""


def from_string(string: str, *, output: bool = False) -> bytes:
    """In a program's `output`, frames that redraw one another leave only the last."""
    pieces = (string[at : at + BLOCK] for at in range(0, len(string), BLOCK))
    return _joined(_cleaned((piece.encode("utf-8", "replace") for piece in pieces), output=output))


def as_name(string: str) -> str:
    """For a label or a command that is compared later: masked alike in every process."""
    return untagged(from_string(string).decode())


def read_output(stream: BinaryIO, declared: str | None = None) -> Text:
    """What a program wrote to `stream`. A `declared` encoding spares the time to detect one."""
    capture = Capture()
    for chunk in _chunks(stream):
        capture.write(chunk)
        trim([capture])
    whole = io.BytesIO()
    encoding = write_output(capture, whole, release=True, declared=declared)
    return Text(whole.getvalue(), encoding)


def write_output(
    capture: Capture, target: BinaryIO, *, release: bool, declared: str | None = None
) -> str:
    """Add the text of `capture` to `target`, and return the encoding that it was read as."""
    decoder = Decoder("the output", capture.size, declared)
    target.writelines(_cleaned(decoder.utf8(capture.chunks(release=release)), output=True))
    return decoder.encoding


def read_file(path: Path) -> Text:
    require_file(path)
    if (size := path.stat().st_size) > MAX_BYTES:
        raise UserError(f"{path} is {size:,} B; the limit is {MAX_BYTES >> 20} MiB")
    decoder = Decoder(str(path), size)
    with path.open("rb") as file:
        content = _joined(_cleaned(decoder.utf8(_chunks(file)), output=False))
    return Text(content, decoder.encoding)


def copy_as_utf8(path: Path, target: BinaryIO) -> str:
    """Write a file to `target` unmasked, in UTF-8 with LF line ends, and return its encoding."""
    decoder = Decoder(str(path), path.stat().st_size)
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    with path.open("rb") as file:
        for chunk in decoder.utf8(_chunks(file)):
            target.write(newlines.decode(chunk.decode()).encode())
    target.write(newlines.decode("", final=True).encode())
    return decoder.encoding


def require_file(path: Path) -> None:
    if not os.path.isfile(path):
        raise UserError(f"{path} {'is not a file' if os.path.exists(path) else 'does not exist'}")


def _chunks(stream: BinaryIO) -> Iterator[bytes]:
    """Short enough that no one call over a chunk keeps other threads waiting."""
    return iter(lambda: stream.read(BLOCK), b"")


def _joined(chunks: Iterable[bytes]) -> bytes:
    """Unlike `join`, this never holds the text twice."""
    whole = io.BytesIO()
    whole.writelines(chunks)
    return whole.getvalue()


def _cleaned(chunks: Iterable[bytes], *, output: bool) -> Iterator[bytes]:
    """Cleans block by block, cutting where no escape, frame or credential is split."""

    def clean(block: bytes) -> bytes:
        # A file may be saved output, but not one whose only line ends are carriage returns.
        lines = as_lines(block.removeprefix(codecs.BOM_UTF8), redraws=output or b"\n" in block)
        return mask(lines)

    pending = b""
    for chunk in chunks:
        if len(pending) >= BLOCK and (cut := unfinished(pending)):
            yield clean(pending[:cut])
            # A display that is cut between two frames goes on with a carriage return in front.
            is_display = output and pending[:1] == pending[cut - 1 : cut] == b"\r"
            pending = pending[cut - is_display :]
        pending += chunk
    yield clean(pending)
