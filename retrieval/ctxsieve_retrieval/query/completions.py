"""Finds a token inside longer words, so that `useEff` finds `useEffect`."""

import re

import apsw

from ctxsieve_retrieval.query.parsing import Term, Token, look_up
from ctxsieve_retrieval.storage.scope import Extent
from ctxsieve_retrieval.storage.vocabulary import words_in
from ctxsieve_retrieval.terms import words

_MAX_COMPLETIONS = 8
_FRAGMENT = re.compile(r"[^\W\d_]{3,}")


def completions(db: apsw.Connection, scope: Extent, token: Token) -> list[Term]:
    """The shortest stored words that hold the token, from the trigram index."""
    if token.is_cjk or not _FRAGMENT.fullmatch(token.text):
        return []
    longer = sorted(words_in(db, scope, token.text.lower()), key=len)[: 5 * _MAX_COMPLETIONS]
    forms = dict.fromkeys(tuple(words(word)) for word in longer)
    forms.pop(token.terms[0].words, None)
    terms = (look_up(db, scope, form) for form in list(forms)[:_MAX_COMPLETIONS])
    return [term for term in terms if term.matches]


def needs_scan(token: Token, is_short_query: bool) -> bool:
    """Whether no word index can find it: `=>`, `C#`, `9f3a` in a hash, or one ideograph."""
    if token.is_cjk:
        return len(token.text) == 1 and is_short_query
    if not (token.text[0].isalnum() and token.text[-1].isalnum()):
        return is_short_query or not token.found
    is_word = token.is_plain and not (is_short_query and "-" in token.text)
    return not (token.found or is_word)
