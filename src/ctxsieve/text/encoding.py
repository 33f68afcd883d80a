"""Decodes a file or a page. chardet names the encoding; a program's output is always UTF-8."""

import codecs
from typing import NamedTuple

from ctxsieve.base.errors import UserError

UTF8 = "utf-8"

_MARKS = (codecs.BOM_UTF8, codecs.BOM_LE, codecs.BOM_BE)


class NotText(UserError):
    """chardet has recognised a binary format, such as PNG. The message gives its type and size."""


class Decoded(NamedTuple):
    text: str
    encoding: str = UTF8
    """This is empty if chardet has found none, as for binary data or a log with many NULs."""


def decode(data: bytes, name: str = "the content", declared: str = "") -> Decoded:
    """Returns the text of `data`, which an error calls `name`. Undecodable bytes become U+FFFD."""
    # As in a browser, a byte order mark overrules what a header or a page declares.
    encoding = declared if declared and not data.startswith(_MARKS) else _detect(data, name)
    text = data.decode(encoding or UTF8, "replace").removeprefix("\ufeff")
    return Decoded(text, encoding and codecs.lookup(encoding).name)


def encoding_note(encoding: str) -> str:
    """Returns what a reply says of an encoding, which may be a wrong guess. UTF-8 needs no note."""
    if not encoding:
        return "looks binary; read as utf-8"
    return "" if encoding.startswith((UTF8, "ascii")) else f"read as {encoding}"


def _detect(data: bytes, name: str) -> str:
    import chardet  # It takes 30 ms, and hooks never need it.

    found = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        encoding_era=chardet.EncodingEra.MODERN_WEB,  # A lone é could pass for DOS or Mac text.
        exclude_encodings=("cp1257", "cp1258"),  # These are mostly cp1252, misread.
        prefer_superset=False,
    )
    if not found["encoding"] and found["mime_type"] != "application/octet-stream":
        raise NotText(f"{name} is binary ({found['mime_type']}), {len(data):,} B")
    return found["encoding"] or ""
