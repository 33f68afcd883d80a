"""Finds the keywords that may announce a secret, in one pass however many there are.

A keyword with a capital letter counts only as it is written. Others count in any case.
"""

from collections import defaultdict
from functools import cache
from typing import TYPE_CHECKING

from ctxsieve.text.secrets import forms, layouts, names, private
from ctxsieve.text.secrets.spans import WORD_CHARACTERS, Span

if TYPE_CHECKING:
    from ahocorasick_rs import BytesAhoCorasick

_KEYWORDS = (private.CLOSING_TAG, *names.KEYWORDS, *layouts.FINDERS, *forms.AFTER, *forms.BEFORE)
_LOWERED = [keyword.lower() for keyword in _KEYWORDS]
_SHORT_BYTES = 8000  # Up to here, a search for each keyword costs less than loading the library.
_LONG_BYTES = 100_000  # From here, the faster automaton repays the time to build it.
_NEAR_BYTES = 120
_SHORT_VALUE_END = 38  # A key in base64 ends later.
_ESCAPED_SEPARATORS = (rb"\n", rb"\t", rb"\u0026", b"%20", b"%3D")


def keywords_in(text: bytes) -> dict[bytes, list[Span]]:
    lowered = text.lower()
    places: dict[bytes, list[Span]] = defaultdict(list)
    if len(text) <= _SHORT_BYTES and not any(map(lowered.__contains__, _LOWERED)):
        return places
    automaton = _automaton(is_fast=len(text) >= _LONG_BYTES)
    for number, start, end in automaton.find_matches_as_indexes(lowered, overlapping=True):
        keyword = _KEYWORDS[number]
        if keyword == b"key" and _is_field(text, start):
            continue
        if keyword in names.KEYWORDS:
            counts = _ends_word(text, end) and _may_have_value(text, start, end)
        else:
            is_as_written = keyword == _LOWERED[number] or text.startswith(keyword, start)
            counts = is_as_written and (keyword not in forms.AFTER or _starts_word(text, start))
        if counts:
            places[keyword].append((start, end))
    return places


@cache
def _automaton(*, is_fast: bool) -> "BytesAhoCorasick":
    from ahocorasick_rs import BytesAhoCorasick, Implementation

    kind = Implementation.DFA if is_fast else Implementation.ContiguousNFA
    return BytesAhoCorasick(_LOWERED, implementation=kind)


def _starts_word(text: bytes, at: int) -> bool:
    pair = text[at - 1 : at + 1] if at else b""
    return not pair.isalnum() or text.endswith(_ESCAPED_SEPARATORS, 0, at)


def _ends_word(text: bytes, at: int) -> bool:
    """A word ends after the `pass` of `pass=` and `passValue`, but not of `passed` or `PASSED`."""
    following = text[at : at + 1]
    return not following.isalpha() or (following.isupper() and text[at - 1 : at].islower())


def _is_field(text: bytes, at: int) -> bool:
    """Whether it is `"key"` with a short value, which some data has in each record."""
    is_quoted = text[at - 1 : at + 4].lower() == b'"key"'
    return is_quoted and b'"' in text[at + len(b'key": "') : at + _SHORT_VALUE_END]


def _may_have_value(text: bytes, start: int, end: int) -> bool:
    """Most such words in a log are followed by another, as in "token expired" or "password for"."""
    after = text[end : end + _NEAR_BYTES].partition(b"\n")[0].lstrip(WORD_CHARACTERS)
    if not after.startswith(b" "):
        return after[:1] in b"=:?,;|()`*%<>]\\\"'\t"
    word, _, rest = after[1:].partition(b" ")
    word = word.partition(b"=")[0].strip(b"`-")  # It may name a log's next field, or an option.
    if not word.isalpha() or word == b"is" or not (word.islower() or word.isupper()):
        return True
    before = text[max(0, start - _NEAR_BYTES) : start]
    is_option = before.startswith(b"-", len(before.rstrip(WORD_CHARACTERS)))
    return is_option or rest.startswith(b"=") or b": " in rest + b" "
