"""What a line must hold to answer a query, and how much each part matters."""

import math
from collections.abc import Sequence
from itertools import takewhile
from typing import Any, NamedTuple, cast

import apsw

from ctxsieve_retrieval.query.parsing import Term
from ctxsieve_retrieval.query.reading import Reading

_SHORTEST_STEM = 4  # a shorter one starts too many other words


class Need(NamedTuple):
    weight: float
    word: str = ""
    """Met by this word, and in part by a word of like meaning."""
    stem: str = ""
    """Met by any word that starts with this."""
    verbatim: Sequence[tuple[str, float]] = ()
    """Met by any of these texts, each to its own share."""
    is_count: bool = False
    """Met by a number before any of the query's words."""
    is_required: bool = True
    """If not, it tells good lines apart, but a line that lacks it is no poor match."""


def needs_of(db: apsw.Connection, reading: Reading) -> list[Need]:
    stemmer = db.fts5_tokenizer("porter", ["ascii"])
    query = reading.query
    # In a sentence, a stored word that merely contains or resembles a word is often chance.
    trust = 1 - reading.described / 2

    def rarity(matches: int) -> float:
        return math.log(1 + reading.scope.chunks / max(matches, 1))

    def word_need(term: Term, share: float) -> Need:
        [word] = term.words
        stem = ""
        if word.isascii() and word.isalpha():
            [(_, _, stemmed)] = cast(Any, stemmer(word.encode(), apsw.FTS5_TOKENIZE_QUERY, None))
            shared = takewhile(lambda pair: pair[0] == pair[1], zip(word, stemmed, strict=False))
            stem = "".join(letter for letter, _ in shared).removesuffix("i")  # retri: retry
        return Need(rarity(term.matches) * share, word, stem * (len(stem) >= _SHORTEST_STEM))

    needs = []
    for token in query.tokens:
        forms = []
        if token in reading.completions:
            forms.append((token.text, trust * (0.8 if token.found else 1)))
        if token in reading.corrections:
            forms.append((reading.corrections[token].text, 1.0))
        words = [term for term in token.terms if len(term.words) == 1]
        if token.is_plain and len(token.terms) == 1 and words:
            needs.append(word_need(words[0], 1)._replace(verbatim=forms))
            continue
        needs += (word_need(term, len(words) ** -0.5) for term in words)
        if not token.is_cjk or query.is_short:
            weight = rarity(token.terms[0].matches if token.terms else 1)
            needs.append(Need(weight, verbatim=[*forms, (token.text, 1.0)]))
    if query.asks_for_count:
        needs.append(Need(rarity(1), is_count=True, is_required=False))
    return [*needs, Need(rarity(1) / 2, verbatim=[(query.text, 1.0)], is_required=False)]
