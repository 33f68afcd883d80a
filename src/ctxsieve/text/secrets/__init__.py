"""Masks credentials, and text marked as private, before either reaches the disk.

A hook runs this on every call, and loading a module or compiling a pattern costs it more than
reading its text. So one pass finds the signs of a secret, and only a sign that is there has its
finder loaded and its pattern compiled.
"""

import os
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ctxsieve.text.secrets.scan import signs_in
from ctxsieve.text.secrets.signs import LAYOUTS, PRIVATE, STEMS

if TYPE_CHECKING:
    from ctxsieve.text.secrets.spans import Span

MARK = b"[masked"
MASKING_NOTE = (
    "[masked:TAG] hides a credential here only: never write it back. "
    "Compare tags only within one output."
)

_TAG_BYTES = 5  # so that no two of a text's secrets share a tag by chance
# Without this key, which is never stored, a tag cannot confirm a guess at the secret.
_TAG_KEY = os.urandom(16)
_LONGEST_SECRET = 16_384  # an 8192-bit RSA key is 6,400 B, before indentation or log prefixes
_FIELD_END_BYTES = 20  # for the quote, colon and spaces after a name
_LAYOUT_STARTS = (b"-----BEGIN", b"apiVersion", b"machine ")  # of those that take several lines


def mask(text: bytes) -> bytes:
    """`text` with each secret replaced, and with as many lines as before."""
    signs = signs_in(text)
    if PRIVATE in signs:
        from ctxsieve.text.secrets.private import without_private

        signs = signs_in(text := without_private(text))
        signs.pop(PRIVATE, None)
    if not signs:
        return text
    from ctxsieve.text.secrets.spans import replaced

    spans = (span for sign, places in signs.items() for span in _secrets_at(text, sign, places))
    return replaced(text, spans, _marker_at)


def _secrets_at(text: bytes, sign: bytes, places: "list[Span]") -> "Iterable[Span]":
    if sign in STEMS:
        from ctxsieve.text.secrets import named

        return named.find(text, places)
    if sign in LAYOUTS:
        from ctxsieve.text.secrets import layouts

        return layouts.FINDERS[LAYOUTS[sign]](text, places)
    from ctxsieve.text.secrets import forms

    return forms.find(text, sign, places)


def _marker_at(text: bytes, span: "Span") -> bytes:
    """In place of a number in JSON it is a string, so that the JSON can still be parsed."""
    start, end = span
    before = text[max(0, start - _FIELD_END_BYTES) : start]
    field = re.search(rb'(\\*") ?:\s*$', before) if text[end - 1 : end].isdigit() else None
    quote = field[1] if field else b""
    return quote + marker(text[start:end]) + quote


def marker(secret: bytes) -> bytes:
    return b"%s:%s]" % (MARK, tag_of(secret).encode())


def tag_of(secret: bytes) -> str:
    from _blake2 import blake2b  # what hashlib offers, without loading OpenSSL

    return blake2b(secret, key=_TAG_KEY, digest_size=_TAG_BYTES).hexdigest()


def masking_note(reply: str) -> str:
    """What to tell the reader of `reply`. Nothing if it shows no tag."""
    return MASKING_NOTE if f"{MARK.decode()}:" in reply else ""


def untagged(text: str) -> str:
    """For comparing texts that different processes have masked, since each has its own tags."""
    return re.sub(r"(?<=\[masked):[0-9a-f]+(?=\])", "", text) if MARK.decode() in text else text


def unfinished(text: bytes) -> int:
    """Where to cut `text`, of which more is to come, so that no secret is parted from its sign."""
    from ctxsieve.text.secrets.private import recent_opening

    floor = max(0, len(text) - _LONGEST_SECRET)
    starts = (text.rfind(sign, floor) for sign in _LAYOUT_STARTS)
    end = min((start for start in starts if start >= 0), default=len(text) - 1)
    cuts = (text.rfind(separator, 0, end) + 1 for separator in (b"\n", b"\r", b",", b" ", b'"'))
    return min(next((cut for cut in cuts if cut > 1), end), recent_opening(text))
