"""The query, together with what the store and the models know of its words."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, cast

import apsw

from ctxsieve_retrieval.config import Config
from ctxsieve_retrieval.models.bridge import as_static
from ctxsieve_retrieval.models.embedding import Embedder, Vectors
from ctxsieve_retrieval.models.encoder import Encoder, unit
from ctxsieve_retrieval.query.completions import completions, needs_scan
from ctxsieve_retrieval.query.corrections import Speller
from ctxsieve_retrieval.query.language import is_english
from ctxsieve_retrieval.query.parsing import Term, Token, tokens_of
from ctxsieve_retrieval.storage.scan import chunks_holding
from ctxsieve_retrieval.storage.scope import Extent
from ctxsieve_retrieval.storage.vectors import embed
from ctxsieve_retrieval.terms import split_identifiers

_MAX_SCANS = 3  # Each may read all the text in scope.
_SENTENCE_WEIGHT = 3  # The transformer's vector of the query counts this much more than the static.


@dataclass
class Query:
    db: apsw.Connection
    scope: Extent
    text: str
    config: Config
    embedder: Embedder | None
    encoder: Encoder | None
    completions: dict[Token, list[Term]] = field(default_factory=dict)
    scanned: dict[Token, list[int]] = field(default_factory=dict)
    """The chunks that hold each token which only a scan can find."""
    corrections: dict[Token, Token] = field(default_factory=dict)

    def expand(self, speller: Speller) -> None:
        """Look for the tokens inside longer words, and then correct those that are still absent."""
        db, scope, fusion = self.db, self.scope, self.config.fusion
        if fusion.weights["trigram"]:
            for token in self.tokens:
                is_proper_name = token.is_plain and not self.is_ordinary(token)
                may_be_fragment = self.is_short or not (token.found or is_proper_name)
                if may_be_fragment and (terms := completions(db, scope, token)):
                    self.completions[token] = terms
            others = (token for token in self.tokens if token not in self.completions)
            for token in [t for t in others if needs_scan(t, self.is_short)][:_MAX_SCANS]:
                if ids := chunks_holding(db, scope, token.text, fusion.depth):
                    self.scanned[token] = ids
        if fusion.weights["fuzzy"]:
            unknown = [token for token in self.absent if not token.is_cjk]
            if self.embedder and len(self.tokens) > 1:  # Among others, a real word is no typo.
                unknown = [token for token in unknown if not self.embedder.knows(token.text)]
            self.corrections = speller.corrections(db, scope, unknown)

    @cached_property
    def tokens(self) -> list[Token]:
        return tokens_of(self.db, self.scope, self.text)

    @property
    def is_short(self) -> bool:
        return len(self.tokens) <= 2

    def is_ordinary(self, token: Token) -> bool:
        """Whether it is a plain word, and no name such as `Redis`."""
        return token.is_plain and (not token.text[0].isupper() or self.text.startswith(token.text))

    @property
    def absent(self) -> list[Token]:
        met = self.completions.keys() | self.scanned.keys() | self.corrections.keys()
        return [token for token in self.tokens if not (token.found or token in met)]

    @property
    def missing(self) -> list[str]:
        """What the query names in vain. A sentence may well have words that the text has not."""
        is_partly_met = len(self.text.split()) > 2 and len(self.absent) < len(self.tokens)
        return [t.text for t in self.absent if not (is_partly_met and self.is_ordinary(t))]

    @property
    def fragments(self) -> list[str]:
        """What is found only inside longer words."""
        unfound = [token for token in self.completions if not token.found]
        return [token.text for token in unfound if self.is_short or not self.is_ordinary(token)]

    @cached_property
    def is_other_language(self) -> bool:
        """Whether the model knows only English, and the query is in another language."""
        knows_only_english = bool(self.embedder and not self.embedder.is_multilingual)
        return knows_only_english and not is_english(self.text)

    @cached_property
    def is_lookup(self) -> bool:
        """Whether it names what it wants rather than describes it, so that no model would help."""
        length = len(self.text.split())
        is_one_word = length == 1 and not self.absent and self.text.isascii()
        identifiers = sum(not (token.is_plain or token.is_cjk) for token in self.tokens)
        return is_one_word or identifiers * 2 >= length or self.is_other_language

    @cached_property
    def needs_meaning(self) -> bool:
        """A look-up whose words are all there needs no vectors, which spares most of the work."""
        if not self.config.fusion.weights["bm25"] or not self.is_lookup:
            return True
        return bool(self.absent) and not self.is_other_language

    @cached_property
    def vector(self) -> Vectors:
        """The query among the static model's vectors."""
        assert self.embedder
        vector: Vectors = embed(self.embedder, split_identifiers([self.text.encode()]))[0]
        if self.encoder and not self.is_lookup:
            sentence = as_static(self.text, self.encoder, self.embedder)
            return unit(vector + _SENTENCE_WEIGHT * sentence)
        return vector

    @cached_property
    def corrected_tokens(self) -> list[Token]:
        return [self.corrections.get(token, token) for token in self.tokens]

    @cached_property
    def word_weights(self) -> dict[str, float]:
        """Each word's inverse document frequency. The parts of an identifier share theirs."""
        weights = {}
        for token in self.corrected_tokens:
            single = [term for term in token.terms if len(term.words) == 1]
            weights |= {
                term.words[0]: self.idf(term.matches) / len(single) ** 0.5 for term in single
            }
        return weights

    @cached_property
    def stems(self) -> list[str]:
        """For each of `word_weights`, the start that it has in common with its other forms."""
        porter = self.db.fts5_tokenizer("porter", ["ascii"])
        stems = []
        for word in self.word_weights:
            [(_, _, stem), *_] = cast(Any, porter(word.encode(), apsw.FTS5_TOKENIZE_QUERY, None))
            # The stem `retri` is the start of `retries`, but not of `retry`.
            stems.append(stem.removesuffix("i") if word.startswith(stem) else word[: len(stem) - 1])
        return stems

    def idf(self, matches: int) -> float:
        return math.log(1 + max(1, self.scope.chunks) / max(1, matches))
