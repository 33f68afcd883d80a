"""How a query is to be understood, given what the scope holds."""

from dataclasses import astuple, replace
from operator import mul
from typing import NamedTuple

import apsw

from ctxsieve_retrieval.config import Config, Fusion, Weights
from ctxsieve_retrieval.models.embedding import Embedder
from ctxsieve_retrieval.query import completions
from ctxsieve_retrieval.query.corrections import Speller
from ctxsieve_retrieval.query.parsing import Query, Term, Token, parse
from ctxsieve_retrieval.storage.scope import Scope

_SENTENCE = 3  # plain words, from which a query counts as wholly descriptive


class Reading(NamedTuple):
    query: Query
    completions: dict[Token, list[Term]]
    verbatim: dict[Token, list[int]]
    corrections: dict[Token, Token]

    def is_met(self, token: Token) -> bool:
        return token.found or any(token in found for found in self[1:])

    @property
    def missing(self) -> list[str]:
        """What the query names in vain. A sentence may well have words that the text has not."""
        tokens = self.query.tokens
        absent = [token for token in tokens if not self.is_met(token)]
        if len(absent) < len(tokens) and len(self.query.text.split()) > 2:
            absent = [token for token in absent if not token.is_plain]
        return [t.text for t in absent if not (t.is_cjk and any(term.matches for term in t.terms))]

    @property
    def described(self) -> float:
        """0 for a query that names what it wants, 1 for one that describes it in English."""
        tokens = self.query.tokens
        names = sum(self.is_met(t) and (not t.is_plain or "-" in t.text) for t in tokens)
        plain = sum(t.is_plain and t.text.isascii() for t in tokens)
        if plain < len(tokens) / 2 or (len(tokens) == 1 and self.is_met(tokens[0])):
            return 0.0
        wordy = 1.0 if self.foreign else min(1.0, len(self.query.text.split()) / _SENTENCE)
        return wordy * plain / (plain + 2 * names)

    @property
    def foreign(self) -> float:
        """The share of the query that is not in the text's own words."""
        tokens = self.query.tokens
        return sum(not (t.found or t in self.corrections) for t in tokens) / len(tokens)

    def weights(self, fusion: Fusion, is_lexical: bool) -> Weights:
        """A blend of the three profiles."""
        described, foreign = self.described, min(1.0, 1.5 * self.foreign)
        shares = (1 - described, described * (1 - foreign), described * foreign)
        by_list = zip(*map(astuple, fusion.profiles), strict=True)
        blend = Weights(*(sum(map(mul, shares, weights)) for weights in by_list))
        if is_lexical and blend.bm25 and described == 1:  # BM25 stands in for the missing lists
            return replace(blend, bm25=blend.bm25 + blend.vector + blend.rescore)
        return blend


def read(
    db: apsw.Connection,
    scope: Scope,
    text: str,
    config: Config,
    embedder: Embedder | None,
    speller: Speller,
) -> Reading:
    query = parse(db, scope, text)
    reading = Reading(query, {}, {}, {})
    if any(weights.trigram for weights in config.fusion.profiles):
        reading.completions.update(completions.completions(db, scope, query))
        completed = set(reading.completions)
        reading.verbatim.update(
            completions.verbatim(db, scope, query, completed, config.ranking.depth)
        )
    if any(weights.fuzzy for weights in config.fusion.profiles):
        unknown = [token for token in query.tokens if not (reading.is_met(token) or token.is_cjk)]
        if embedder and len(query.tokens) > 1:  # among others, a real word is meant as it stands
            unknown = [token for token in unknown if not embedder.knows(token.text)]
        reading.corrections.update(speller.corrections(db, scope, unknown))
    return reading
