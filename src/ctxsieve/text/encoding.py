"""Bytes to UTF-8, whatever they were saved in. chardet names the encoding."""

import codecs
import re
from collections.abc import Iterable, Iterator

from ctxsieve.base.errors import UserError

UTF8 = "utf-8"

# A lone £ is as good a Cyrillic letter. Where the sample leaves a tie, these words make it Western.
_TIE_BREAKER = b"this is the line that we "
_SAMPLED_BYTES = 1 << 16
_ASCII = bytes(range(128))
_UNREADABLE_SHARE = 0.25  # compressed data has twice that, and names parted by NULs half of it


class NotText(UserError):
    """Binary data. The message gives its kind and size."""


class Decoder:
    """Decodes one stream, which errors call `name`."""

    def __init__(self, name: str, size: int, declared: str | None = None) -> None:
        self._name, self._size, self._declared = name, size, declared
        self._kind = ""
        self.encoding = UTF8
        """Known once the stream has been read."""

    def utf8(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """A byte that the encoding cannot explain becomes U+FFFD."""
        decoder, chunks = None, iter(chunks)
        for number, chunk in enumerate(chunks):
            if not decoder and (not chunk.isascii() or b"\0" in chunk):
                chunk += next(chunks, b"")  # the telling line may go on there
                self.encoding = codecs.lookup(self._declared or self._detect(chunk)).name
                decoder = codecs.getincrementaldecoder(self.encoding)("replace")
            if decoder:
                text = decoder.decode(chunk)
                if number == 0:
                    self._require_text(text[:_SAMPLED_BYTES])
                chunk = text.removeprefix("\ufeff").encode()
            yield chunk
        if decoder:
            yield decoder.decode(b"", final=True).encode()

    def _detect(self, chunk: bytes) -> str:
        import chardet

        found = chardet.detect(
            _sample(chunk),
            encoding_era=chardet.EncodingEra.MODERN_WEB,  # else a lone é may be DOS's or a Mac's
            exclude_encodings=("cp1257", "cp1258"),  # more often a misread cp1252 than themselves
            prefer_superset=True,
        )
        self._kind = f" ({found['mime_type']})"
        return found["encoding"] or UTF8

    def _require_text(self, text: str) -> None:
        if "\0" in text and text.count("\0") + text.count("\ufffd") > _UNREADABLE_SHARE * len(text):
            raise NotText(f"{self._name} is binary{self._kind}, {self._size:,} B")


def encoding_note(encoding: str) -> str:
    """What a reply says of a text's encoding, which may be a wrong guess. Nothing for UTF-8."""
    return "" if encoding.startswith(UTF8) else f"read as {encoding}"


def _sample(chunk: bytes) -> bytes:
    """The line that has most to tell, since ASCII tells nothing and a large sample is slow."""
    if b"\0" in chunk:  # it has no lines until it is decoded
        return chunk[:_SAMPLED_BYTES]
    start = next(re.finditer(rb"[\x80-\xff]", chunk)).start()
    start = max(chunk.rfind(b"\n", 0, start) + 1, start - _SAMPLED_BYTES // 2)
    lines = re.split(rb"[\x00-\x1f]+", chunk[start : start + _SAMPLED_BYTES])
    return _TIE_BREAKER + max(lines, key=lambda line: len(line.translate(None, _ASCII)))
