"""How text is cut into words. Chunks and queries go through the same functions."""

import re
import unicodedata
from collections.abc import Sequence

_CJK = r"\u1100-\u11ff\u3040-\u30ff\u3130-\u318f\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
CJK_RUN = re.compile(f"[{_CJK}]+")
_WORD = re.compile(r"[^\W_]+")
_ADDRESS = re.compile(rb"""\(?https?://[^\s"'<>)\\]*\)?""")
_SEPARATOR = b"\xff"  # never part of UTF-8

ONLY_WORDS = bytes(
    byte if byte > 127 or chr(byte).isalnum() or byte == 10 else 32 for byte in range(256)
)
"""For `bytes.translate`: ASCII punctuation becomes spaces, and line breaks stay."""

STOP_WORDS = frozenset(
    """a about all also am an and any are as at be because been being but by can could did do does
    for from had has have how i if in into is it its me my of on or our should so some such than
    that the their them then there these they this those to us was we were what when where which
    while who whom whose why will with would you your s t""".split()  # noqa: SIM905
)


def split_identifiers(texts: Sequence[bytes]) -> list[bytes]:
    """A space at each hump: `parseHTTPHeader` becomes `parse HTTP Header`.

    Done on arrays, because a regular expression takes longer than the whole of FTS5's indexing.
    """
    import numpy as np  # here, because reading stored lines imports this module too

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
    """An accent or a Hangul syllable can be stored in one piece or several; macOS uses several."""
    return text if text.isascii() else unicodedata.normalize("NFC", text.decode()).encode()


def with_bigrams(text: bytes) -> bytes:
    """CJK text has no spaces to go by, so each run becomes its overlapping pairs."""
    return text if text.isascii() else CJK_RUN.sub(_bigrams, composed(text).decode()).encode()


def words(text: str) -> list[str]:
    """The words of `text` as the index knows them, before stemming."""
    [split] = split_identifiers([text.encode("utf-8", "replace")])
    return _WORD.findall(with_bigrams(split).decode().lower())


def without_addresses(text: bytes) -> bytes:
    """URLs are many tokens, and mean little."""
    return _ADDRESS.sub(b"", text) if b"://" in text else text


def template(line: bytes) -> bytes:
    """What a line has in common with its repeats: all but numbers, hex ids and padding."""
    return line.translate(None, b"0123456789abcdef \t.,-")


def _bigrams(run: re.Match[str]) -> str:
    return f" {' '.join(map(str.__add__, run[0], run[0][1:])) or run[0]} "
