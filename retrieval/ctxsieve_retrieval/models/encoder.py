"""A sentence transformer in ONNX form: far slower than a static model, and it reads in context."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import model2vec_rs
import numpy as np
from numpy.typing import NDArray

from ctxsieve_retrieval.models.embedding import Vectors
from ctxsieve_retrieval.models.files import GRAPH_FILE, POOLING_FILE

MAX_TOKENS = 128


class Encoder:
    """A BERT-like model, from a folder laid out as the hub's `Xenova/all-MiniLM-L6-v2` is.

    It loads on first use, which a look-up by identifier never makes. `remembered` is the number
    of texts whose vectors are kept.
    """

    def __init__(self, folder: Path, remembered: int = 4096) -> None:
        self.folder = folder
        self._vector = lru_cache(remembered)(self._encode_one)
        self._threads = ThreadPoolExecutor(min(4, os.cpu_count() or 1))

    def encode(self, texts: Sequence[str]) -> list[Vectors]:
        """Unit vectors."""
        _ = self._session, self._tokenizer  # here, or each thread would load its own
        return list(self._threads.map(self._vector, texts))

    def cost(self, text: str) -> int:
        """In tokens, to which the time is proportional."""
        return len(self._tokens(text)) + 2

    def token_states(self, ids: NDArray[np.int32]) -> Vectors:
        """The last layer for each row of token ids, with the start and end tokens added."""
        start, end = (np.full((len(ids), 1), token) for token in self._start_and_end)
        tokens = np.hstack([start, ids, end]).astype(np.int64)
        feed = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        states: Vectors = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
        return states

    def _encode_one(self, text: str) -> Vectors:
        # One text a run: an int8 model scales a batch as a whole, so neighbours would change it.
        states = self.token_states(self._tokens(text)[None])[0]
        return unit(states[0] if self._pools_by_first_token else states.mean(axis=0))

    def _tokens(self, text: str) -> NDArray[np.int32]:
        return self._tokenizer.tokenize(text)[0][:MAX_TOKENS]

    @cached_property
    def _start_and_end(self) -> NDArray[np.int32]:
        """A vocabulary that has the two tokens keeps each in one piece."""
        return min(map(self._tokens, ("[CLS][SEP]", "<s></s>")), key=len)

    @cached_property
    def _pools_by_first_token(self) -> bool:
        file = self.folder / POOLING_FILE
        return file.exists() and bool(json.loads(file.read_bytes()).get("pooling_mode_cls_token"))

    @cached_property
    def _inputs(self) -> list[str]:
        return [wanted.name for wanted in self._session.get_inputs()]

    @cached_property
    def _tokenizer(self) -> model2vec_rs.Tokenizer:
        return model2vec_rs.Tokenizer.from_file(self.folder / "tokenizer.json")

    @cached_property
    def _session(self) -> Any:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or importing it reports to its maker
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # texts run side by side instead, and no thread spins idle
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 3
        model = self.folder / GRAPH_FILE
        try:
            return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        except Exception as error:  # its errors share no narrower class
            raise ValueError(f"{model} cannot be loaded: {error}") from error


def unit(vector: Vectors) -> Vectors:
    return vector / np.float32(np.linalg.norm(vector) or 1)
