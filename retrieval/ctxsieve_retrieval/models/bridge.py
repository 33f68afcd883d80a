"""Carries a transformer's vector of a query over into the static model's space.

A static vector is a mean of words, so `Internet Explorer` lands between `web` and `traveller`. The
transformer reads the words together, but is too slow to embed what is stored. With a linear map,
fitted on words that both have embedded, its reading of the query can search the static vectors.
"""

import os
import tempfile
from contextlib import suppress
from functools import lru_cache

import numpy as np

from ctxsieve_retrieval.models.embedding import Embedder, Vectors, similarities
from ctxsieve_retrieval.models.encoder import Encoder, unit

_SAMPLED = 1600  # A map fitted on all tokens is no better than one fitted on this many.
_RIDGE = 0.5


def as_static(text: str, encoder: Encoder, embedder: Embedder) -> Vectors:
    return unit(similarities(_map(encoder, embedder), encoder.encode_query(text)))


@lru_cache(4)
def _map(encoder: Encoder, embedder: Embedder) -> Vectors:
    """Fitting takes half a second, so the map is kept beside the transformer if it can be."""
    file = encoder.folder / f"to-static-{embedder.fingerprint}.npy"
    with suppress(OSError, ValueError, EOFError):
        return np.asarray(np.load(file))
    fitted = _fit(encoder, embedder)
    with suppress(OSError):
        with tempfile.NamedTemporaryFile(dir=encoder.folder, delete=False) as draft:
            np.save(draft, fitted)
        os.replace(draft.name, file)
    return fitted


def _fit(encoder: Encoder, embedder: Embedder) -> Vectors:
    from tokenizers import Tokenizer  # The map is fitted once, so searches are spared this.

    tokenizer = Tokenizer.from_file(str(encoder.folder / "tokenizer.json"))
    ids = np.linspace(0, tokenizer.get_vocab_size() - 1, _SAMPLED, dtype=int)
    pieces = (piece.strip() for piece in tokenizer.decode_batch(ids[:, None].tolist()))
    words = [piece for piece in pieces if len(piece) > 1 and piece.isalpha()]
    static, read = embedder.encode(words), np.array([*map(encoder.encode_query, words)])
    gram = static.T @ static + _RIDGE * np.eye(embedder.dimensions)
    return np.linalg.solve(gram, static.T @ (read - read.mean(axis=0))).astype(np.float32)
