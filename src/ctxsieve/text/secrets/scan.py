"""Finds the keywords that may announce a secret, in one pass however many there are.

A keyword with a capital letter counts only as it is written. Others count in any case.
"""

from collections import defaultdict
from functools import cache
from typing import TYPE_CHECKING

from ctxsieve.text.secrets import forms, layouts, names, private
from ctxsieve.text.secrets.spans import WORD_CHARACTERS, Span, compiled, line_before

if TYPE_CHECKING:
    from ahocorasick_rs import BytesAhoCorasick

_KEYWORDS = (private.CLOSING_TAG, *names.KEYWORDS, *layouts.FINDERS, *forms.FORMS)
_LOWERED = [keyword.lower() for keyword in _KEYWORDS]
_LITTLE_BYTES = 8000  # Up to here, a search for each keyword costs less than loading the library.
_MUCH_BYTES = 100_000  # From here, the faster automaton repays the time to build it.
_REPEATS = 8
_ESCAPED_SEPARATORS = (rb"\n", rb"\t", rb"\u0026", b"%20", b"%3D")
_REST_OF_NAME = rb"""(?x)
    (?! (?<="(?i:key)) (?= "(?s:...) [^"]{0,30}+ " ) )  # Some data has a short "key" in each row.
    [\w-]{0,120}+ (?! [^ \n\t=:?,;|()`*%<>\]\\"'] )
    # A plain word follows, as in "token expired", and no `=` or `: ` comes after that.
    (?P<prose> [ ] [`-]*+ (?!is\b) (?:[a-z]++|[A-Z]++) [`-]*+ (?:=[^ \n]{0,120}+)?
        (?= \n | [ ] (?! = | .{0,120}?:\s ) ) )?
"""

_scanned = 0
"""This counts all the bytes that this process has masked: few in a hook, and many in a server."""


def keywords_in(text: bytes) -> dict[bytes, list[Span]]:
    """Returns for each keyword the stretches that follow it, in which its secrets may lie.

    A stretch ends where the keyword has come up `_REPEATS` more times. So no byte is read more
    often than that for one keyword, and the time grows no faster than the text.
    """
    global _scanned
    _scanned += len(text)
    lowered = text.lower()
    if _scanned <= _LITTLE_BYTES and not any(map(lowered.__contains__, _LOWERED)):
        return {}
    found: dict[bytes, list[int]] = defaultdict(list)
    automaton = _automaton(is_fast=_scanned >= _MUCH_BYTES)
    for number, _, end in automaton.find_matches_as_indexes(lowered, overlapping=True):
        found[_KEYWORDS[number]].append(end)
    stretches = {}
    for keyword, candidates in found.items():
        if keyword in names.KEYWORDS:
            ends = [end for end in candidates if _may_have_value(text, end)]
        else:
            ends = [end for end in candidates if _stands_at(text, end - len(keyword), keyword)]
        limits = [end - len(keyword) for end in ends[_REPEATS:]] + [len(text)] * _REPEATS
        stretches[keyword] = list(zip(ends, limits, strict=False))
    return {keyword: each for keyword, each in stretches.items() if each}


@cache
def _automaton(*, is_fast: bool) -> "BytesAhoCorasick":
    from ahocorasick_rs import BytesAhoCorasick, Implementation

    kind = Implementation.DFA if is_fast else Implementation.ContiguousNFA
    return BytesAhoCorasick(_LOWERED, implementation=kind)


def _may_have_value(text: bytes, end: int) -> bool:
    """Whether a name that may be given a value, or an option, has its keyword end here."""
    following = text[end : end + 1]
    if following.islower() or (following.isupper() and not text[end - 1 : end].islower()):
        return False  # A word ends after the `pass` of `passValue`, but not of `passed`.
    found = compiled(_REST_OF_NAME).match(text, end)
    if found and found["prose"]:
        line = line_before(text, end)
        return line.startswith(b"-", len(line.rstrip(WORD_CHARACTERS)))
    return bool(found)


def _stands_at(text: bytes, start: int, keyword: bytes) -> bool:
    """Whether the keyword has the right case and, if it opens a form, starts a word."""
    if keyword != keyword.lower() and not text.startswith(keyword, start):
        return False
    is_inside_word = start and keyword in forms.FORMS and text[start - 1 : start + 1].isalnum()
    return not is_inside_word or text.endswith(_ESCAPED_SEPARATORS, 0, start)
