"""Finds a token inside longer words: `useEff` finds `useEffect`."""

import re

import apsw

from ctxsieve_retrieval.query.parsing import Query, Term, Token, look_up
from ctxsieve_retrieval.storage.scan import chunks_holding
from ctxsieve_retrieval.storage.scope import Extent
from ctxsieve_retrieval.storage.vocabulary import words_in
from ctxsieve_retrieval.terms import words

_MAX_COMPLETIONS = 8
_LETTERS = re.compile(r"[^\W\d_]+")
_MAX_SCANS = 3  # each may read all text in scope


def completions(db: apsw.Connection, scope: Extent, query: Query) -> dict[Token, list[Term]]:
    """The stored words that hold each token. In a sentence, only tokens that are not words."""
    found = {}
    for token in query.tokens:
        is_fragment = len(token.text) >= 3 and _LETTERS.fullmatch(token.text) and not token.is_cjk
        is_proper_name = token.is_plain and not query.is_ordinary(token)
        if is_fragment and (query.is_short or not (token.found or is_proper_name)):
            longer = sorted(words_in(db, scope, token.text.lower()), key=len)
            known = token.terms[0].words
            forms = [
                form for form in dict.fromkeys(map(tuple, map(words, longer[:40]))) if form != known
            ]
            terms = [look_up(db, scope, form) for form in forms[:_MAX_COMPLETIONS]]
            if terms := [term for term in terms if term.matches]:
                found[token] = terms
    return found


def verbatim(
    db: apsw.Connection, scope: Extent, query: Query, completed: set[Token], most: int
) -> dict[Token, list[int]]:
    """The chunks that hold what no word index can: `=>`, `C#`, `9f3a` in a hash, one ideograph."""

    def needs_scan(token: Token) -> bool:
        if token.is_cjk:
            return len(token.text) == 1 and query.is_short
        if not (token.text[0].isalnum() and token.text[-1].isalnum()):
            return query.is_short or not token.found
        is_word = token.is_plain and not (query.is_short and "-" in token.text)
        return not (token.found or is_word or token in completed)

    scanned = [*filter(needs_scan, query.tokens)][:_MAX_SCANS]
    return {token: ids for token in scanned if (ids := chunks_holding(db, scope, token.text, most))}
