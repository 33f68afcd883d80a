"""Sentence transformers from the hub's safetensors, without torch."""

import json

import numpy as np
import pytest

from ctxsieve.store import modelcache
from ctxsieve_retrieval import Encoder
from ctxsieve_retrieval.models.conversion import convert

TEXTS = ["the disk is full", "no space left on device", "kittens like warm milk in the morning"]


def test_a_converted_model_gives_the_vectors_of_its_ready_onnx_file(tmp_path, real_models):
    files = dict.fromkeys(("config.json", "model.safetensors", "tokenizer.json"), "")
    modelcache.download("sentence-transformers/all-MiniLM-L6-v2", None, files, tmp_path / "hub")
    convert(tmp_path / "hub", tmp_path)
    ours, ready = Encoder(tmp_path).encode(TEXTS), real_models.encoder.encode(TEXTS)
    assert min(np.vecdot(ours, ready)) > 0.97


def test_another_kind_of_model_is_refused_by_name(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "t5"}))
    with pytest.raises(ValueError, match="it is t5"):
        convert(tmp_path, tmp_path)


def test_the_english_model_knows_that_it_is_not_multilingual(real_models):
    assert not real_models.embedder.is_multilingual
