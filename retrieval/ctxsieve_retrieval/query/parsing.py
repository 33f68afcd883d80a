"""Cuts a query into tokens and terms, and counts the chunks that hold each."""

import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import NamedTuple

import apsw

from ctxsieve_retrieval.storage.scope import Extent, names_of, newest_sources
from ctxsieve_retrieval.terms import CJK_RUN, STOP_WORDS, composed, words

MAX_CHARACTERS = 2000
MAX_TERMS = 64
COMMON = 4000
"""Matches are counted up to here. A term with this many says little and costs much."""

_ENOUGH_WORDS = 4  # A shorter query needs all the words that it has.
_EDGE_PUNCTUATION = "\"'`,.;:?!()[]{}“”‘’…。？、"
_PLAIN = re.compile(r"[^\W\d_][^\W\d_A-Z]*(?:['’-][a-z]+)*|I|OK")


class Term(NamedTuple):
    words: tuple[str, ...]
    """One word, or the words of an identifier, which match in that order."""
    matches: int
    """How many chunks in scope hold it."""

    @property
    def phrase(self) -> str:
        return phrase(self.words)


class Token(NamedTuple):
    """One piece of the query between spaces."""

    text: str
    terms: tuple[Term, ...]
    """The whole comes first, then its parts. Punctuation has none."""

    @property
    def found(self) -> bool:
        if self.is_cjk:  # Its terms are pairs of characters, and those of its ending vary.
            return sum(term.matches > 0 for term in self.terms) * 2 >= max(1, len(self.terms))
        return bool(self.terms) and self.terms[0].matches > 0

    @property
    def is_plain(self) -> bool:
        """Whether it is a word, as opposed to an identifier, a number or an operator."""
        return bool(_PLAIN.fullmatch(self.text))

    @property
    def is_cjk(self) -> bool:
        return bool(CJK_RUN.search(self.text))


def phrase(parts: Iterable[str]) -> str:
    """Quote words for an FTS5 query. They come from `words`, so none holds a quotation mark."""
    return f'"{" ".join(parts)}"'


def look_up(db: apsw.Connection, scope: Extent, parts: Iterable[str]) -> Term:
    parts = tuple(parts)
    matches = f"SELECT 1 FROM terms(?) WHERE {scope.on_index('terms')} LIMIT {COMMON}"
    return Term(parts, db.execute(f"SELECT count(*) FROM ({matches})", (phrase(parts),)).get)


def normalised(text: str) -> str:
    """Raises ValueError for a blank or overlong query."""
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"the query has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    text = " ".join(composed(text.encode("utf-8", "replace")).decode().replace("\0", " ").split())
    if not text:
        raise ValueError("the query is blank")
    return text


def without_scope_name(db: apsw.Connection, scope: Extent, text: str) -> str:
    """Drop the project's or the source's own name, which says nothing of where to look in it."""
    if len(pieces := text.split()) <= _ENOUGH_WORDS:
        return text
    names = set()
    for source in newest_sources(db, scope, 5):
        if source.origin:
            names.add(PurePath(source.origin.removesuffix(source.name)).name.lower())
        if scope.is_one_source:
            names.update(word for word in words(names_of(source)) if len(word) > 2)
    kept = [piece for piece in pieces if _bare(piece) not in names]
    return " ".join(kept) if len(kept) >= _ENOUGH_WORDS else text


def tokens_of(db: apsw.Connection, scope: Extent, text: str) -> list[Token]:
    """Stop words are left out, unless there is nothing else."""
    pieces = dict.fromkeys(map(_bare, text.split()))
    telling = [piece for piece in pieces if piece and not _is_stop_word(piece)]
    tokens, room = [], MAX_TERMS
    for piece in telling or [piece for piece in pieces if piece] or [text]:
        groups = _word_groups(piece)[:room]
        tokens.append(Token(piece, tuple(look_up(db, scope, group) for group in groups)))
        if (room := room - max(1, len(groups))) == 0:
            break
    return tokens


def _bare(piece: str) -> str:
    return piece.strip(_EDGE_PUNCTUATION).removesuffix("'s")


def _is_stop_word(piece: str) -> bool:
    """A word in capitals, such as `WHO` or `IN`, is taken for a name or a keyword."""
    return piece.lower() in STOP_WORDS and not (piece.isupper() and len(piece) > 1)


def _word_groups(piece: str) -> list[tuple[str, ...]]:
    parts = words(piece)
    if len(parts) < 2 or CJK_RUN.search(piece):  # CJK endings vary, so the whole seldom recurs.
        return [(part,) for part in parts]
    return [tuple(parts), *((part,) for part in dict.fromkeys(parts) if part not in STOP_WORDS)]
