"""A sentence transformer in ONNX form: far slower than a static model, and it reads in context."""

from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import model2vec_rs
import numpy as np
from numpy.typing import NDArray

from ctxsieve_retrieval.embedding import Vectors

MAX_TOKENS = 128


class Encoder:
    """A BERT-like model, from a folder laid out as the hub's `Xenova/all-MiniLM-L6-v2` is."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.encode = lru_cache(maxsize=4096)(self._encode)

    @cached_property
    def _parts(self) -> tuple[Any, model2vec_rs.Tokenizer]:
        """Loaded on first use, which a look-up by identifier never makes."""
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # texts run side by side instead, and no thread spins idle
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 3
        session = onnxruntime.InferenceSession(
            self._folder / "onnx/model_quantized.onnx", options, ["CPUExecutionProvider"]
        )
        return session, model2vec_rs.Tokenizer.from_file(self._folder / "tokenizer.json")

    def token_states(self, ids: NDArray[np.int32]) -> Vectors:
        """The last layer for each row of token ids, with the start and end tokens added."""
        session, tokenizer = self._parts
        start, end = (
            np.full((len(ids), 1), token) for token in tokenizer.tokenize("[CLS] [SEP]")[0]
        )
        tokens = np.hstack([start, ids, end]).astype(np.int64)
        feed = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        states: Vectors = session.run(None, feed)[0]
        return states

    def _encode(self, text: str) -> Vectors:
        # One text a run: an int8 model scales a batch as a whole, so neighbours would change it.
        ids, _ = self._parts[1].tokenize(text)
        vector: Vectors = self.token_states(ids[None, :MAX_TOKENS])[0].mean(axis=0)
        return vector / np.float32(np.linalg.norm(vector))
