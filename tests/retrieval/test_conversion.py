"""Transformers from the hub's safetensors, without torch."""

import json
import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from ctxsieve.store import modelcache
from ctxsieve_retrieval import Encoder
from ctxsieve_retrieval.models.conversion import convert, convert_cross_encoder
from ctxsieve_retrieval.models.cross_encoder import CrossEncoder

TEXTS = ["the disk is full", "no space left on device", "kittens like warm milk in the morning"]
FILES = dict.fromkeys(("config.json", "model.safetensors", "tokenizer.json"), "")


@pytest.fixture(scope="module")
def minilm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("minilm")
    modelcache.download("sentence-transformers/all-MiniLM-L6-v2", None, FILES, folder)
    return folder


@pytest.fixture
def converted(minilm, tmp_path_factory):
    """MiniLM, as if it had been saved under `name` with these further files."""

    def run(files=None, name="", source=minilm):
        copy, folder = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("converted")
        shutil.copytree(source, copy, dirs_exist_ok=True)
        for file, content in (files or {}).items():
            (copy / file).parent.mkdir(exist_ok=True)
            (copy / file).write_text(json.dumps(content))
        convert(copy, folder, name)
        return Encoder(folder)

    return run


def test_a_converted_model_gives_the_vectors_of_its_ready_onnx_file(converted, real_models):
    assert min(np.vecdot(converted().encode(TEXTS), real_models.encoder.encode(TEXTS))) > 0.97


def test_a_layer_with_outliers_is_not_spoilt_by_quantising(converted, minilm, tmp_path):
    """One neuron of each layer fires hugely and is then ignored, so the true vectors stay."""
    shutil.copytree(minilm, tmp_path, dirs_exist_ok=True)
    weights = load_file(minilm / "model.safetensors")
    for layer in range(6):
        weights[f"encoder.layer.{layer}.intermediate.dense.bias"][0] = 500
        weights[f"encoder.layer.{layer}.output.dense.weight"][:, 0] = 0
    save_file(weights, tmp_path / "model.safetensors")
    cosines = np.vecdot(converted(source=tmp_path).encode(TEXTS), converted().encode(TEXTS))
    assert min(cosines) > 0.97


@pytest.mark.parametrize("pooling", [{"pooling_mode": "cls"}, {"pooling_mode_cls_token": True}])
def test_a_model_that_pools_by_its_first_token_is_pooled_so(converted, pooling):
    encoder = converted({"1_Pooling/config.json": pooling})
    first_token = encoder.token_states(np.array([[4937]]))[0, 0]  # This is the token "cat".
    assert np.allclose(encoder.encode(["cat"])[0], first_token / np.linalg.norm(first_token))


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"config.json": {"model_type": "t5"}}, "it is t5"),
        ({"1_Pooling/config.json": {"pooling_mode": "max"}}, "pools by max"),
        ({"modules.json": [{"type": "sentence_transformers.models.Dense"}]}, "a Dense module"),
    ],
)
def test_a_model_whose_vectors_would_be_wrong_is_refused(converted, files, cause):
    with pytest.raises(ValueError, match=cause):
        converted(files)


def test_queries_and_passages_get_the_models_prompts(converted):
    plain, e5 = converted(), converted(name="intfloat/e5-small-v2")
    assert np.allclose(e5.encode_query("cat"), plain.encode_query("query: cat"))
    assert np.allclose(e5.encode(["cat"]), plain.encode(["passage: cat"]))
    stated = converted({"config_sentence_transformers.json": {"prompts": {"query": "find: "}}})
    assert np.allclose(stated.encode_query("cat"), plain.encode_query("find: cat"))


def test_a_cross_encoder_reranks_and_is_no_embedder(minilm, tmp_path):
    modelcache.download("cross-encoder/ms-marco-MiniLM-L6-v2", None, FILES, tmp_path / "hub")
    with pytest.raises(ValueError, match="it is a cross-encoder"):
        convert(tmp_path / "hub", tmp_path)
    with pytest.raises(ValueError, match="not a cross-encoder"):
        convert_cross_encoder(minilm, tmp_path)
    convert_cross_encoder(tmp_path / "hub", tmp_path)
    passages = ["Kittens drink milk until they are weaned.", "The disk is full. " * 200]
    answer, other = CrossEncoder(tmp_path)("what do kittens drink", passages)
    assert answer > 0.9 and other < 0.01


def test_the_english_model_knows_that_it_is_not_multilingual(real_models):
    assert not real_models.embedder.is_multilingual
