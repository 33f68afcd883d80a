"""Masks credentials, and text marked as private, before either reaches the disk.

A hook runs this on every call, and compiling a pattern costs it more than reading its text. So one
pass finds the keywords of a secret, and only a keyword that is there has its pattern compiled.
"""

import os
import re
from _blake2 import blake2b  # hashlib offers the same, but loads OpenSSL.
from collections import OrderedDict

from ctxsieve.text.secrets import forms, layouts, named, names
from ctxsieve.text.secrets.private import CLOSING_TAG, recent_opening, without_private
from ctxsieve.text.secrets.scan import keywords_in
from ctxsieve.text.secrets.spans import Span, replaced

MARK = b"[masked"
MASKING_NOTE = (
    "[masked:TAG] stands for a credential: never write it back. "
    "If ctx_execute printed it, ctx_read with reveal=true shows it while this server lives."
)

_TAG_BYTES = 5  # This is enough that no two of a text's secrets share a tag by chance.
# Without this key, which is never stored, a tag cannot confirm a guess at the secret.
_TAG_KEY = os.urandom(16)
_MAX_REMEMBERED = 100_000
_FIELD_END_BYTES = 20  # This is room for the quote, colon and spaces after a name.
_LAYOUT_STARTS = (b"-----BEGIN", b"apiVersion", b"machine ")

_remembered: OrderedDict[str, bytes] = OrderedDict()
"""This holds the values that were masked in programs' output, by tag. It is never written down."""


def mask(text: bytes) -> bytes:
    """Returns `text` with each secret replaced, and with as many lines as before."""
    return mask_block(text)[0]


def mask_block(
    block: bytes, heading: bytes = b"", *, remember: bool = False
) -> tuple[bytes, bytes]:
    """Masks part of a stream, and also returns the `heading` to pass with the next part.

    That is the header of a table with secrets, if its rows go on to the end of the block.
    With `remember`, `revealed` can put the secrets back for as long as this process lives.
    """
    keywords = keywords_in(text := heading + block)
    if CLOSING_TAG in keywords:
        keywords = keywords_in(text := without_private(text))
        keywords.pop(CLOSING_TAG, None)
    open_headings: list[bytes] = []
    spans: list[Span] = []
    for keyword, stretches in keywords.items():
        if keyword in names.KEYWORDS:
            spans += named.find(text, stretches, open_headings)
        elif keyword in layouts.FINDERS:
            spans += layouts.FINDERS[keyword](text, stretches)
        else:
            spans += forms.find(text, keyword, stretches)

    def replacement(text: bytes, span: Span) -> bytes:
        secret = text[slice(*span)]
        if remember:
            _remembered[tag_of(secret)] = secret
            if len(_remembered) > _MAX_REMEMBERED:
                _remembered.popitem(last=False)
        quote = _quote_for_number(text, span)
        return quote + marker(secret) + quote

    masked = replaced(text, (span for span in spans if span[0] >= len(heading)), replacement)
    return masked[len(heading) :], open_headings[0] if open_headings else b""


def revealed(text: str) -> str:
    """Returns `text` with the values that this process remembers in place of their masks."""

    def value(found: re.Match[str]) -> str:
        if not (secret := _remembered.get(found[1])):
            return found[0]
        # The line ends of a secret, such as a private key, were kept after its mask.
        return secret.decode("utf-8", "replace") + found[2][secret.count(b"\n") :]

    return re.sub(r"\[masked:([0-9a-f]+)\](\n*)", value, text) if _remembered else text


def forget_values() -> None:
    _remembered.clear()


def _quote_for_number(text: bytes, span: Span) -> bytes:
    """The mask of a number in JSON is quoted, so that the JSON can still be parsed."""
    start, end = span
    before = text[max(0, start - _FIELD_END_BYTES) : start]
    field = re.search(rb'(\\*") ?:\s*$', before) if text[end - 1 : end].isdigit() else None
    return field[1] if field else b""


def marker(secret: bytes) -> bytes:
    return b"%s:%s]" % (MARK, tag_of(secret).encode())


def tag_of(secret: bytes) -> str:
    return blake2b(secret, key=_TAG_KEY, digest_size=_TAG_BYTES).hexdigest()


def masking_note(reply: str) -> str:
    """Returns what to tell the reader of `reply`, which is nothing if it shows no tag."""
    return MASKING_NOTE if f"{MARK.decode()}:" in reply else ""


def untagged(text: str) -> str:
    """Removes the tags, which differ between processes, so that masked texts can be compared."""
    return re.sub(r"(?<=\[masked):[0-9a-f]+(?=\])", "", text) if MARK.decode() in text else text


def safe_cut(text: bytes) -> int:
    """Returns where to cut an unfinished `text` so that no secret is parted from its keyword."""
    floor = max(0, len(text) - layouts.LONGEST_KEY)
    starts = (text.rfind(keyword, floor) for keyword in _LAYOUT_STARTS)
    end = min((start for start in starts if start >= 0), default=len(text) - 1)
    while end > floor and 0x80 <= text[end] < 0xC0:  # The cut would split a character of UTF-8.
        end -= 1
    cuts = (text.rfind(separator, 0, end) + 1 for separator in (b"\n", b"\r", b",", b" ", b'"'))
    return min(next((cut for cut in cuts if cut > 1), end), recent_opening(text))
