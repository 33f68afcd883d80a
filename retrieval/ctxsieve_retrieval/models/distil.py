"""Distils a Model2Vec static model from an ONNX sentence transformer, without torch."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from model2vec import StaticModel
from tokenizers import Tokenizer
from tokenizers.models import WordPiece

from ctxsieve_retrieval.models.embedding import Vectors
from ctxsieve_retrieval.models.encoder import Encoder

_DIMENSIONS = 256
_BATCH = 128
_LARGE_VOCABULARY = 100_000  # A table with more tokens is stored at half the precision.
_WHITENING = 0.7  # This evens out the axes, since the store keeps only their signs.
_SMOOTHING = 1e-3  # This is `a` in the inverse frequency weights of Arora, Liang and Ma (2017).
_CHARACTER_WEIGHT = 0.3  # A lone character is mostly a scrap of some unknown word.


def distil(teacher: Path, folder: Path, progress: Callable[[int, int], object]) -> None:
    """Write the model to `folder`, calling `progress` with the tokens done and their total."""
    tokenizer = Tokenizer.from_file(str(teacher / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    size = tokenizer.get_vocab_size()
    # A BERT vocabulary lists special tokens and characters, then words by falling frequency.
    # Other kinds have no block of characters.
    is_bert = isinstance(tokenizer.model, WordPiece)
    first_word = (is_bert and tokenizer.token_to_id("the")) or 0

    table = _embed_each_token(Encoder(teacher), size, progress)
    table -= table[first_word:].mean(axis=0)
    variances, axes = np.linalg.eigh(np.cov(table[first_word:].T))
    table = table @ (axes[:, -_DIMENSIONS:] / variances[-_DIMENSIONS:] ** (_WHITENING / 2))

    zipf = 1 / np.arange(1, size - first_word + 1)
    table[first_word:] *= (_SMOOTHING / (_SMOOTHING + zipf / zipf.sum()))[:, None]
    table[:first_word] *= _CHARACTER_WEIGHT
    precision = np.float16 if size > _LARGE_VOCABULARY else np.float32
    StaticModel(table.astype(precision), tokenizer, normalize=True).save_pretrained(folder)


def _embed_each_token(
    encoder: Encoder, size: int, progress: Callable[[int, int], object]
) -> Vectors:
    batches = np.split(np.arange(size, dtype=np.int32)[:, None], range(_BATCH, size, _BATCH))
    rows = []
    with ThreadPoolExecutor(2) as pool:
        for states in pool.map(encoder.token_states, batches):
            rows.append(states.mean(axis=1))
            progress(min(size, len(rows) * _BATCH), size)
    return np.vstack(rows)
