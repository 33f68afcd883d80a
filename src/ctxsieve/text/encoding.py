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
    """The text of `data`, which an error calls `name`. Undecodable bytes become U+FFFD."""
    # As in a browser, a byte order mark overrules what a header or a page declares.
    encoding = declared if declared and not data.startswith(_MARKS) else _detect(data, name)
    text = data.decode(encoding or UTF8, "replace").removeprefix("\ufeff")
    return Decoded(text, encoding and codecs.lookup(encoding).name)


def encoding_note(encoding: str) -> str:
    """What a reply says of a text's encoding, which may be a wrong guess. Nothing for UTF-8."""
    if not encoding:
        return "looks binary; read as utf-8"
    return "" if encoding.startswith((UTF8, "ascii")) else f"read as {encoding}"


def _detect(data: bytes, name: str) -> str:
    import chardet  # it takes 30 ms, and hooks never need it

    found = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        encoding_era=chardet.EncodingEra.MODERN_WEB,  # or else a lone é may be DOS's or a Mac's
        exclude_encodings=("cp1257", "cp1258"),  # more often a misread cp1252 than themselves
        prefer_superset=False,
    )
    if not found["encoding"] and found["mime_type"] != "application/octet-stream":
        raise NotText(f"{name} is binary ({found['mime_type']}), {len(data):,} B")
    return found["encoding"] or ""
