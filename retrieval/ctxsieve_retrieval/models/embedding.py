"""A Model2Vec static model: one table look-up per token, fast enough for every chunk."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ctxsieve_retrieval.models.files import read_static_model

Vectors = NDArray[np.float32]

_PROBE = ["connection refused by the database", "3 tests failed in parser.py"]
_TRANSLATIONS = ["music and history", "음악과 역사", "音楽と歴史", "музыка и история"]
_ALIKE = 0.3  # An English model finds translations no more alike than any two texts.


class Embedder:
    """A plug-in embedder has the same public attributes and methods."""

    def __init__(self, folder: Path) -> None:
        self._model = read_static_model(folder)
        self.dimensions = self._model.dim
        signs = np.packbits(self.encode(_PROBE) > 0)
        self.fingerprint = hashlib.sha256(signs.tobytes()).hexdigest()[:16]
        """Two models have the same one only if their vectors can be compared."""

    @cached_property
    def is_multilingual(self) -> bool:
        vectors = self.encode(_TRANSLATIONS)
        return bool(similarities(vectors[1:], vectors[0]).mean() > _ALIKE)

    def knows(self, word: str) -> bool:
        """Whether `word` is common enough to have a token of its own."""
        return len(self._model.tokenizer.tokenize(word)[0]) == 1

    def encode(self, texts: Sequence[str]) -> Vectors:
        """Return unit vectors, or zeros for a text without a known token."""
        return self._model.encode(texts, max_length=None)


def similarities(these: Vectors, those: Vectors) -> Vectors:
    """Cosines of unit vectors. Unlike `@`, this wakes no BLAS threads, which then spin for long."""
    return np.asarray(np.vecdot(these, those))
