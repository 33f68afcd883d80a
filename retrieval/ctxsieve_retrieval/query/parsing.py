"""Turns what was asked into terms, and finds out which of them the scope holds."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import apsw

from ctxsieve_retrieval.storage.scope import Extent
from ctxsieve_retrieval.terms import CJK_RUN, STOP_WORDS, composed, words

MAX_CHARACTERS = 2000
MAX_TERMS = 64
COMMON = 4000
"""Matches are counted up to here. A term with this many says little and costs much."""

_EDGE_PUNCTUATION = "\"'`,.;:?!()[]{}“”‘’…。？、"
_PLAIN = re.compile(r"[^\W\d_][^\W\d_A-Z]*(?:['’-][a-z]+)*|I|OK")
_ASKS_FOR_CODE = re.compile(
    r"(?i)^where (?:is|are|does|do)\b|\b(?:function|method|class|implement)"
)
_KIND_OF_ANSWER = re.compile(r"(?i)^(?:(?:which |what )(?:\w+ )?(function|method)|how (many))\b")
_UNSPACED_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{4}")  # Japanese and Chinese


class Term(NamedTuple):
    words: tuple[str, ...]
    """One word, or the words of an identifier, which match in that order."""
    matches: int
    """Chunks in scope that hold it."""

    @property
    def phrase(self) -> str:
        return phrase(self.words)


class Token(NamedTuple):
    """One piece of the query between spaces."""

    text: str
    terms: tuple[Term, ...]
    """The whole first, then its parts. Empty for punctuation."""

    @property
    def found(self) -> bool:
        if self.is_cjk:  # its terms are pairs of characters, and those of its ending vary
            return sum(term.matches > 0 for term in self.terms) * 2 >= max(1, len(self.terms))
        return bool(self.terms) and self.terms[0].matches > 0

    @property
    def is_plain(self) -> bool:
        """An ordinary word, as opposed to an identifier, a number or an operator."""
        return bool(_PLAIN.fullmatch(self.text))

    @property
    def is_name(self) -> bool:
        """Such as `useEffect`, `E0502` or `dry-run`: likely to stand in the text as it is."""
        is_small_number = self.text.isdecimal() and len(self.text) < 3  # found anywhere by chance
        return not (self.is_cjk or is_small_number) and (not self.is_plain or "-" in self.text)

    @property
    def is_cjk(self) -> bool:
        return bool(CJK_RUN.search(self.text))


class Query(NamedTuple):
    text: str
    tokens: tuple[Token, ...]
    """Without stop words, unless there is nothing else."""

    @property
    def terms(self) -> list[Term]:
        return list(dict.fromkeys(term for token in self.tokens for term in token.terms))

    @property
    def length(self) -> int:
        """In words."""
        return len(self.text.split()) + len(_UNSPACED_WORD.findall(self.text))

    def is_ordinary(self, token: Token) -> bool:
        """A plain word, and no name such as `Redis`."""
        return token.is_plain and (not token.text[0].isupper() or self.text.startswith(token.text))

    @property
    def asks_for_code(self) -> bool:
        return bool(_ASKS_FOR_CODE.search(self.text))

    @property
    def asks_for_count(self) -> bool:
        return self.text.lower().startswith("how many ")

    @property
    def is_short(self) -> bool:
        return len(self.tokens) <= 2


def phrase(parts: Iterable[str]) -> str:
    """The only way text enters an FTS5 query. `words` leaves no character that could end it."""
    return f'"{" ".join(parts)}"'


def look_up(db: apsw.Connection, scope: Extent, parts: Iterable[str]) -> Term:
    parts = tuple(parts)
    matches = f"SELECT 1 FROM terms(?) WHERE {scope.on_index('terms')} LIMIT {COMMON}"
    return Term(parts, db.execute(f"SELECT count(*) FROM ({matches})", (phrase(parts),)).get)


def parse(db: apsw.Connection, scope: Extent, text: str) -> Query:
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"the query has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    text = " ".join(composed(text.encode("utf-8", "replace")).decode().replace("\0", " ").split())
    if not text:
        raise ValueError("the query is blank")
    pieces = dict.fromkeys(map(bare, text.split()))
    if question := _KIND_OF_ANSWER.search(text):
        pieces.pop(question[1] or question[2], None)  # which says what is wanted, not what it holds
    telling = [piece for piece in pieces if piece and not _is_stop_word(piece)]
    tokens, room = [], MAX_TERMS
    for piece in telling or [piece for piece in pieces if piece] or [text]:
        groups = _word_groups(piece)[:room]
        tokens.append(Token(piece, tuple(look_up(db, scope, group) for group in groups)))
        if (room := room - max(1, len(groups))) == 0:
            break
    return Query(text, tuple(tokens))


def bare(piece: str) -> str:
    return piece.strip(_EDGE_PUNCTUATION).removesuffix("'s")


def _is_stop_word(piece: str) -> bool:
    """In capitals it is probably a name or a keyword: `WHO`, `IN`."""
    return piece.lower() in STOP_WORDS and not (piece.isupper() and len(piece) > 1)


def _word_groups(piece: str) -> list[tuple[str, ...]]:
    parts = words(piece)
    if len(parts) < 2 or CJK_RUN.search(piece):  # CJK endings vary, so the whole seldom recurs
        return [(part,) for part in parts]
    return [tuple(parts), *((part,) for part in dict.fromkeys(parts) if part not in STOP_WORDS)]
