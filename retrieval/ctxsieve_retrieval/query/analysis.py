"""The query, together with what the store and the models know of its words."""

import math
import re
from concurrent.futures import Future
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
from ctxsieve_retrieval.query.parsing import Term, Token, tokens_of, without_scope_name
from ctxsieve_retrieval.storage.scan import chunks_holding
from ctxsieve_retrieval.storage.scope import Extent, is_mostly_code, newest_output
from ctxsieve_retrieval.storage.sources import Source
from ctxsieve_retrieval.storage.vectors import embed
from ctxsieve_retrieval.terms import split_identifiers

_SMALL_SCOPE = 50  # A text of fewer chunks often lacks every word of a question that it answers.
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
    sentence: Future[Vectors] | None = None
    """The transformer's vector of the query, which is made while the lexical retrievers run."""

    @cached_property
    def topic(self) -> str:
        """The text without the words that only say where to look."""
        return without_scope_name(self.db, self.scope, self.text)

    @cached_property
    def newest(self) -> list[Source]:
        return newest_output(self.db, self.scope)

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
        # The transformer adds nothing on code, and a first answer would wait for it to load.
        may_help = self.newest or not is_mostly_code(db, scope)
        if may_help and (encoder := self.encoder) and self.embedder and self.needs_transformer:
            self.sentence = encoder.threads.submit(as_static, self.topic, encoder, self.embedder)

    @cached_property
    def tokens(self) -> list[Token]:
        return tokens_of(self.db, self.scope, self.topic)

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
    def is_hopeless(self) -> bool:
        """Whether no token is in scope, and no match by meaning could make up for that."""
        if len(self.absent) < len(self.tokens) or not self.text.isascii():
            return False
        is_known = self.embedder and any(self.embedder.knows(token.text) for token in self.tokens)
        has_name = not all(map(self.is_ordinary, self.tokens))
        return not is_known or (has_name and self.scope.chunks > _SMALL_SCOPE)

    @property
    def missing(self) -> list[str]:
        """The tokens that are reported as not found. The plain words of a sentence are not."""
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
        """Whether it names what it wants rather than describes it, as an identifier does."""
        length = len(self.text.split())
        identifiers = sum(not (token.is_plain or token.is_cjk) for token in self.tokens)
        is_one_stored_word = length == 1 and self.text.isascii() and not self.absent
        return is_one_stored_word or identifiers * 2 >= length

    @cached_property
    def needs_meaning(self) -> bool:
        """Whether vectors are used. A look-up whose words are all there is spared that work."""
        is_met = self.is_other_language or (self.is_lookup and not self.absent)
        return bool(self.embedder) and not (is_met and self.config.fusion.weights["bm25"])

    @cached_property
    def needs_transformer(self) -> bool:
        """Whether to load the transformer. It is not needed if just one chunk has every word."""
        if self.is_lookup or self.is_other_language:
            return False
        terms = [token.terms[0] for token in self.tokens if token.found]
        if self.is_short or len(terms) < len(self.tokens) or all(t.matches != 1 for t in terms):
            return True
        matches = f"SELECT 1 FROM terms(?) WHERE {self.scope.on_index('terms')}"
        return not self.db.execute(matches, (" AND ".join(t.phrase for t in terms),)).get

    @cached_property
    def vector(self) -> Vectors:
        """The query's vector in the static model's space."""
        assert self.embedder
        vector: Vectors = embed(self.embedder, split_identifiers([self.topic.encode()]))[0]
        return unit(vector + _SENTENCE_WEIGHT * self.sentence.result()) if self.sentence else vector

    @cached_property
    def symbols(self) -> set[str]:
        """The names whose definitions may be wanted. Of `Reader.parse`, that is `parse`."""
        tokens = self.corrected_tokens
        names = [t for t in tokens if len(tokens) == 1 or not self.is_ordinary(t)]
        return {re.split(r"\.|::|#", name.text)[-1] for name in names if name.found} - {""}

    @cached_property
    def corrected_tokens(self) -> list[Token]:
        return [self.corrections.get(token, token) for token in self.tokens]

    @cached_property
    def word_weights(self) -> dict[str, float]:
        """Each word's inverse document frequency. The parts of an identifier share theirs."""
        weights: dict[str, float] = {}
        for token in self.corrected_tokens:
            single = [term for term in token.terms if len(term.words) == 1]
            for term in single:
                weights[term.words[0]] = self.idf(term.matches) / len(single) ** 0.5
        return weights

    @cached_property
    def stems(self) -> dict[str, str]:
        """For each word, the start that it has in common with its other forms."""
        porter = self.db.fts5_tokenizer("porter", ["ascii"])
        stems = {}
        for word in self.word_weights:
            [(_, _, stem), *_] = cast(Any, porter(word.encode(), apsw.FTS5_TOKENIZE_QUERY, None))
            # The stem `retri` is the start of `retries`, but not of `retry`.
            stems[word] = stem.removesuffix("i") if word.startswith(stem) else word[: len(stem) - 1]
        return stems

    def idf(self, matches: int) -> float:
        return math.log(1 + max(1, self.scope.chunks) / max(1, matches))
