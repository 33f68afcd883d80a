"""Distils a Model2Vec static model from an ONNX sentence transformer, without torch."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from model2vec import StaticModel
from tokenizers import Tokenizer

from ctxsieve_retrieval.encoder import Encoder

DIMENSIONS = 256


def distil(teacher: Path, folder: Path, progress: Callable[[int, int], object]) -> None:
    """Write the model to `folder`, calling `progress` with the steps done and their total."""
    encoder = Encoder(teacher)
    tokenizer = Tokenizer.from_file(str(teacher / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    size = tokenizer.get_vocab_size()
    batches = np.array_split(np.arange(size, dtype=np.int32)[:, None], 240)
    states = []
    with ThreadPoolExecutor(2) as pool:
        for batch in pool.map(encoder.token_states, batches):
            states.append(batch.mean(axis=1))
            progress(len(states), len(batches))
    table = np.vstack(states)
    table -= table.mean(axis=0)
    table = table @ np.linalg.svd(table, full_matrices=False)[2][:DIMENSIONS].T
    zipf = 1 / np.arange(2, size + 2)
    table *= (1e-4 / (1e-4 + zipf / zipf.sum()))[:, None]
    StaticModel(table.astype(np.float32), tokenizer, normalize=True).save_pretrained(folder)
