"""How text is cut into words. Chunks and queries go through the same functions."""

import re
import unicodedata
from collections.abc import Sequence

_CJK = r"\u1100-\u11ff\u3040-\u30ff\u3130-\u318f\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
CJK_RUN = re.compile(f"[{_CJK}]+")
_WORD = re.compile(r"[^\W_]+")
_ADDRESS = re.compile(rb"""\(?https?://[^\s"'<>)\\]*\)?""")
_ESCAPE = rb"\\u(?!00[0-7]|[dD][89a-fA-F])([0-9a-fA-F]{4})"  # It leaves out ASCII and surrogates.
_SEPARATOR = b"\xff"  # This byte never occurs in UTF-8.

ONLY_LETTERS = bytes(byte if byte > 127 or chr(byte).isalpha() else 32 for byte in range(256))
"""This table for `bytes.translate` turns all ASCII characters but letters into spaces."""

ONLY_WORDS = bytes(
    byte if byte > 127 or chr(byte).isalnum() or byte == 10 else 32 for byte in range(256)
)
"""This one also keeps digits and line breaks."""

STOP_WORDS = frozenset(
    """a about all also am an and any are as at be because been being but by can could did do does
    for from had has have how i if in into is it its me my of on or our should so some such than
    that the their them then there these they this those to us was we were what when where which
    while who whom whose why will with would you your s t""".split()  # noqa: SIM905
)


def split_identifiers(texts: Sequence[bytes]) -> list[bytes]:
    """Split camel case, so that `parseHTTPHeader` becomes `parse HTTP Header`.

    It works on arrays, because a regular expression would take longer than FTS5's indexing.
    """
    import numpy as np  # Hooks import this module, and must not wait for NumPy.

    joined = _SEPARATOR.join(texts)
    codes = np.frombuffer(joined + b"  ", np.uint8)
    upper = codes - np.uint8(ord("A")) < 26
    lower = codes - np.uint8(ord("a")) < 26
    # Two small letters after a capital tell `HTTPHeader` from the plural `URLs`.
    humps = upper[1:-2] & (lower[:-3] | (upper[:-3] & lower[2:-1] & lower[3:]))
    if not texts or not humps.any():
        return list(texts)
    return np.insert(codes[:-2], np.flatnonzero(humps) + 1, ord(" ")).tobytes().split(_SEPARATOR)


def composed(text: bytes) -> bytes:
    """Normalise to NFC, since macOS stores an accent or a Hangul syllable in several pieces."""
    text = unescaped(text)
    return text if text.isascii() else unicodedata.normalize("NFC", text.decode()).encode()


def unescaped(text: bytes) -> bytes:
    """Decode the letters that JSON writes as escapes, so that they are found as they are typed."""
    if b"\\u" not in text:
        return text
    return re.sub(_ESCAPE, lambda found: chr(int(found[1], 16)).encode(), text)


def with_bigrams(text: bytes) -> bytes:
    """CJK text has no spaces to go by, so each run becomes its overlapping pairs."""
    return text if text.isascii() else CJK_RUN.sub(_bigrams, composed(text).decode()).encode()


def words(text: str) -> list[str]:
    """Return the words of `text` as the index knows them, before stemming."""
    [split] = split_identifiers([text.encode("utf-8", "replace")])
    return _WORD.findall(with_bigrams(split).decode().lower())


def without_addresses(text: bytes) -> bytes:
    """Remove URLs, which cost a model many tokens and mean little."""
    return _ADDRESS.sub(b"", text) if b"://" in text else text


def template(line: bytes) -> bytes:
    """Remove numbers, hex ids and padding, so that a line equals its repeats."""
    return line.translate(None, b"0123456789abcdef \t.,-")


def _bigrams(run: re.Match[str]) -> str:
    return f" {' '.join(map(str.__add__, run[0], run[0][1:])) or run[0]} "
