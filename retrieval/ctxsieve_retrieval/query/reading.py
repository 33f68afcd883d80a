"""How a query is to be understood, given what the scope holds."""

from dataclasses import astuple, dataclass, field
from functools import cached_property
from operator import mul

import apsw

from ctxsieve_retrieval.config import Config, Fusion, Weights
from ctxsieve_retrieval.models.bridge import as_static
from ctxsieve_retrieval.models.embedding import Embedder, Vectors
from ctxsieve_retrieval.models.encoder import Encoder, unit
from ctxsieve_retrieval.query import completions
from ctxsieve_retrieval.query.corrections import Speller
from ctxsieve_retrieval.query.language import is_english
from ctxsieve_retrieval.query.parsing import Query, Term, Token, parse
from ctxsieve_retrieval.storage.scope import Extent
from ctxsieve_retrieval.storage.vectors import embed
from ctxsieve_retrieval.terms import split_identifiers

_SENTENCE = 3  # words; fewer that are all found lean towards a look-up
_NAME_WEIGHT = 2  # a name that is found says as much as this many ordinary words
_DESCRIPTIVE = 0.45  # below this, a query is a look-up
_SENTENCE_WEIGHT = 3  # of the transformer's vector of the query, beside the static one
_WHOLLY_OTHER = 2 / 3  # with this share of its words absent, a query is a paraphrase


@dataclass
class Reading:
    query: Query
    scope: Extent
    embedder: Embedder | None
    encoder: Encoder | None = None
    """Given by the search, unless the query `is_settled`."""
    completions: dict[Token, list[Term]] = field(default_factory=dict)
    verbatim: dict[Token, list[int]] = field(default_factory=dict)
    corrections: dict[Token, Token] = field(default_factory=dict)

    def is_met(self, token: Token) -> bool:
        stand_ins = (self.completions, self.verbatim, self.corrections)
        return token.found or any(token in found for found in stand_ins)

    @cached_property
    def absent(self) -> list[Token]:
        return [token for token in self.query.tokens if not self.is_met(token)]

    @property
    def missing(self) -> list[str]:
        """What the query names in vain. A sentence may well have words that the text has not."""
        is_sentence = len(self.query.text.split()) >= _SENTENCE
        is_partly_met = is_sentence and len(self.absent) < len(self.query.tokens)
        return [t.text for t in self.absent if not (is_partly_met and self.query.is_ordinary(t))]

    @property
    def fragments(self) -> list[str]:
        """What is found only inside longer words."""
        unfound = [token for token in self.completions if not token.found]
        return [t.text for t in unfound if self.query.is_short or not self.query.is_ordinary(t)]

    @property
    def names_something_absent(self) -> bool:
        """Such as `Kafka` or `buntdb`. An everyday word may just be another word for the text's."""
        return any(
            not token.text.islower() or (self.embedder and not self.embedder.knows(token.text))
            for token in self.absent
            if token.text.isascii()
        )

    @cached_property
    def is_other_language(self) -> bool:
        """Whether the model knows only English, and the query is in another language."""
        knows_only_english = bool(self.embedder and not self.embedder.is_multilingual)
        return knows_only_english and not is_english(self.query.text)

    @cached_property
    def described(self) -> float:
        """0 for a query that names what it wants, 1 for one that describes it to the model."""
        tokens, length = self.query.tokens, self.query.length
        if self.is_other_language or (length == 1 and not self.absent):
            return 0.0
        names = sum(token.is_name and self.is_met(token) for token in tokens)
        others = sum(not (token.is_plain or token.is_cjk) for token in tokens)
        if others * 2 > length or not (self.embedder or self.query.text.isascii()):
            return 0.0
        plain = len(tokens) - others
        wordy = 1.0 if self.absent else min(1.0, length / _SENTENCE)
        return wordy * plain / max(1, plain + _NAME_WEIGHT * names)

    @property
    def is_lookup(self) -> bool:
        return self.described < _DESCRIPTIVE

    @property
    def needs_meaning(self) -> bool:
        """Not if it only names things, and they are there. That spares most of the work."""
        return self.described > 0 or bool(self.absent and not self.is_other_language)

    @cached_property
    def in_other_words(self) -> float:
        """0 if the text uses all the query's ordinary words, and 1 if it uses few."""
        tokens = self.query.tokens
        counted = [*filter(self.query.is_ordinary, tokens)] or tokens
        unused = sum(not (t.found or t in self.corrections) for t in counted)
        return min(1.0, unused / len(counted) / _WHOLLY_OTHER)

    @cached_property
    def vector(self) -> Vectors:
        """The query among the static model's vectors."""
        assert self.embedder
        text = self.query.text
        vector: Vectors = embed(self.embedder, split_identifiers([text.encode()]))[0]
        if self.encoder:
            return unit(vector + _SENTENCE_WEIGHT * as_static(text, self.encoder, self.embedder))
        return vector

    def weights(self, fusion: Fusion) -> Weights:
        """A blend of the three profiles. Without a model, other words cannot be matched at all."""
        other = self.in_other_words if self.embedder else 0.0
        shares = (1 - self.described, self.described * (1 - other), self.described * other)
        by_list = zip(*map(astuple, fusion.profiles), strict=True)
        return Weights(*(sum(map(mul, shares, weights)) for weights in by_list))


def read(
    db: apsw.Connection,
    scope: Extent,
    text: str,
    config: Config,
    embedder: Embedder | None,
    speller: Speller,
) -> Reading:
    query = parse(db, scope, text)
    reading = Reading(query, scope, embedder)
    if any(weights.trigram for weights in config.fusion.profiles):
        reading.completions = completions.completions(db, scope, query)
        completed = set(reading.completions)
        reading.verbatim = completions.verbatim(db, scope, query, completed, config.ranking.depth)
    if any(weights.fuzzy for weights in config.fusion.profiles):
        unknown = [token for token in query.tokens if not (reading.is_met(token) or token.is_cjk)]
        if embedder and len(query.tokens) > 1:  # among others, a real word is meant as it stands
            unknown = [token for token in unknown if not embedder.knows(token.text)]
        reading.corrections = speller.corrections(db, scope, unknown)
    return reading


def is_settled(db: apsw.Connection, reading: Reading) -> bool:
    """Whether it is a look-up, or the only chunk that holds one of its words holds them all."""
    if reading.is_lookup:
        return True
    tokens = reading.query.tokens
    if reading.query.is_short or not all(token.found for token in tokens):
        return False
    terms = [token.terms[0] for token in tokens]
    matches = f"SELECT 1 FROM terms(?) WHERE {reading.scope.on_index('terms')}"
    together = " AND ".join(term.phrase for term in terms)
    return any(term.matches == 1 for term in terms) and bool(db.execute(matches, (together,)).get)
