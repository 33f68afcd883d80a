"""A reranker that reads the query and a passage together."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np
from tokenizers import Tokenizer

from ctxsieve_retrieval.models.encoder import MAX_PAIR_TOKENS, Transformer


class CrossEncoder(Transformer):
    """Its scores are from 0 to 1."""

    def __call__(self, query: str, passages: Sequence[str]) -> list[float]:
        _ = self._session, self._tokenizer  # Otherwise each thread would load its own.
        return list(self.threads.map(partial(self._score, query), passages))

    def _score(self, query: str, passage: str) -> float:
        pair = self._tokenizer.encode(query, passage)
        logit = self._run(np.array([pair.ids]), np.array([pair.type_ids])).item()
        return float(1 / (1 + np.exp(-logit)))

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_file(str(self.folder / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.enable_truncation(MAX_PAIR_TOKENS)
        return tokenizer
