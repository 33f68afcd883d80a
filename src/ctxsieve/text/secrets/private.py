"""Text between `<private>` and `</private>`."""

import re
from collections.abc import Iterator

from ctxsieve.text.secrets.spans import Span, replaced

PLACEHOLDER = b"[private]"
CLOSING_TAG = b"</private>"

_TAG = rb"(?i)<(/?)private>"
_LONGEST = 1 << 20  # So much of a stream is held back for a closing tag.
_ABOUT_TAGS = r"(?:\\[sS]|\W)*+"  # A manual or a pattern may have only this between the tags.
_LONGEST_ABOUT_TAGS = 12


def without_private(text: bytes) -> bytes:
    return replaced(text, _passages(text), _placeholder)


def _placeholder(text: bytes, passage: Span) -> bytes:
    lines = text.count(b"\n", *passage) + 1
    if lines == 1:
        return PLACEHOLDER
    return b"%s [%d lines between private tags are not kept]" % (PLACEHOLDER, lines)


def recent_opening(text: bytes) -> int:
    """Returns where a passage starts whose end may be yet to come, or the length of `text`."""
    opening = re.compile(rb"<(?i:private)>").search(text, max(0, len(text) - _LONGEST))
    return opening.start() if opening else len(text)


def _passages(text: bytes) -> Iterator[Span]:
    """An opening tag alone hides nothing, since macOS logs are full of them."""
    openings: list[re.Match[bytes]] = []
    for tag in re.finditer(_TAG, text):
        if not tag[1]:
            openings.append(tag)
        elif openings:
            opening = openings.pop()
            is_short = tag.start() - opening.end() <= _LONGEST_ABOUT_TAGS
            inside = text[opening.end() : tag.start()] if is_short else b""
            if not (is_short and re.fullmatch(_ABOUT_TAGS, inside.decode("utf-8", "replace"))):
                yield opening.start(), tag.end()
