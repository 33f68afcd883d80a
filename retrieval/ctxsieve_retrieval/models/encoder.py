"""Transformers in ONNX form. They are far slower than a static model, and read words in context."""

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
from ctxsieve_retrieval.models.files import GRAPH_FILE, POOLING_FILE, PROMPTS_FILE, read_json

MAX_TOKENS = 128
MAX_PAIR_TOKENS = 256

_POOLINGS = {"mean": "mean", "mean_tokens": "mean", "cls": "cls", "cls_token": "cls"}


class Transformer:
    """It loads on first use, which a look-up by identifier never makes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # One text goes into each run, because an 8-bit model scales a batch as a whole.
        self.threads = ThreadPoolExecutor(min(4, os.cpu_count() or 1))

    def _run(self, tokens: NDArray[Any], sentences: NDArray[Any]) -> Vectors:
        given = {"input_ids": tokens, "token_type_ids": sentences}
        given["attention_mask"] = np.ones_like(tokens)
        feed = {i.name: given[i.name].astype(np.int64) for i in self._session.get_inputs()}
        return np.asarray(self._session.run(None, feed)[0])

    @cached_property
    def _session(self) -> Any:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Otherwise the import reports to its maker.
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Texts run side by side instead, so no thread spins idle.
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 3
        model = self.folder / GRAPH_FILE
        try:
            return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        except Exception as error:  # Its errors share no narrower class.
            raise ValueError(f"{model} cannot be loaded: {error}") from error


class Encoder(Transformer):
    """A sentence transformer, from a folder laid out as the hub's `Xenova/all-MiniLM-L6-v2` is.

    `remembered` is the number of texts whose vectors are kept.
    """

    def __init__(self, folder: Path, remembered: int = 4096) -> None:
        super().__init__(folder)
        self._vector = lru_cache(remembered)(self._encode_one)
        self._pooling = _pooling(read_json(folder / POOLING_FILE))
        prompts = read_json(folder / PROMPTS_FILE).get("prompts", {})
        self._query_prompt = prompts.get("query") or ""
        self._passage_prompt = prompts.get("passage") or prompts.get("document") or ""

    def encode(self, texts: Sequence[str]) -> list[Vectors]:
        """The unit vectors of passages."""
        _ = self._session, self._tokenizer  # Otherwise each thread would load its own.
        return list(self.threads.map(self._vector, (self._passage_prompt + t for t in texts)))

    def encode_query(self, text: str) -> Vectors:
        return self._vector(self._query_prompt + text)

    def token_states(self, ids: NDArray[np.int32]) -> Vectors:
        """The last layer for each row of token ids, with the start and end tokens added."""
        start, end = (np.full((len(ids), 1), token) for token in self._start_and_end)
        tokens = np.hstack([start, ids, end])
        return self._run(tokens, np.zeros_like(tokens))

    def _encode_one(self, text: str) -> Vectors:
        states = self.token_states(self._tokens(text)[None])[0]
        return unit(states[0] if self._pooling == "cls" else states.mean(axis=0))

    def _tokens(self, text: str) -> NDArray[np.int32]:
        return self._tokenizer.tokenize(text)[0][:MAX_TOKENS]

    @cached_property
    def _start_and_end(self) -> NDArray[np.int32]:
        """A vocabulary that has the two tokens keeps each in one piece."""
        return min(map(self._tokens, ("[CLS][SEP]", "<s></s>")), key=len)

    @cached_property
    def _tokenizer(self) -> model2vec_rs.Tokenizer:
        return model2vec_rs.Tokenizer.from_file(self.folder / "tokenizer.json")


def unit(vector: Vectors) -> Vectors:
    return vector / np.float32(np.linalg.norm(vector) or 1)


def _pooling(config: dict[str, Any]) -> str:
    """sentence-transformers used to save a flag for each way to pool, and now saves a name."""
    flags = [key for key in config if key.startswith("pooling_mode_") and config[key]]
    named = config.get("pooling_mode") or [flag.removeprefix("pooling_mode_") for flag in flags]
    mode = named if isinstance(named, str) else " and ".join(named or ["mean"])
    if mode not in _POOLINGS:
        raise ValueError(f"it pools by {mode}, and ctxsieve only by mean or cls")
    if not config.get("include_prompt", True):
        raise ValueError("it pools without its prompt, which ctxsieve cannot do")
    return _POOLINGS[mode]
