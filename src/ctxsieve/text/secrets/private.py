"""Text between `<private>` and `</private>`."""

import re

PLACEHOLDER = b"[private]"

_TAG = rb"(?i)<(/?)private>"
_LONGEST = 1 << 20  # of a stream, so much is held back for the closing tag
_ABOUT_TAGS = r"(?:\\[sS]|\W)*+"  # as in documentation or a pattern, where nothing is private


def without_private(text: bytes) -> bytes:
    """An opening tag alone hides nothing, since macOS logs are full of them."""
    if b"</" not in text or b"</private>" not in text.lower():
        return text
    openings: list[re.Match[bytes]] = []
    spans: list[tuple[int, int]] = []
    for tag in re.finditer(_TAG, text):
        if not tag[1]:
            openings.append(tag)
        elif openings:
            opening = openings.pop()
            if not re.fullmatch(
                _ABOUT_TAGS, text[opening.end() : tag.start()].decode("utf-8", "replace")
            ):
                while spans and spans[-1][0] > opening.start():  # nested in this one
                    spans.pop()
                spans.append((opening.start(), tag.end()))
    parts, done = [], 0
    for start, end in spans:
        parts += text[done:start], PLACEHOLDER, b"\n" * text.count(b"\n", start, end)
        done = end
    return b"".join((*parts, text[done:]))


def last_opening(text: bytes) -> int:
    """Where a private passage starts whose end may be yet to come, or -1."""
    return text.rfind(b"<private>", max(0, len(text) - _LONGEST))
