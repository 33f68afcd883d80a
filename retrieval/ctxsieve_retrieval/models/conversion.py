"""Turns a model from the hub into the ONNX file that `Encoder` or `CrossEncoder` runs."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from onnx import save_model
from safetensors import SafetensorError
from safetensors.numpy import load_file

from ctxsieve_retrieval.models import files
from ctxsieve_retrieval.models.encoder import Encoder
from ctxsieve_retrieval.models.graph import FIRST_POSITION, Graph

_KNOWN_MODULES = {"Transformer", "Pooling", "Normalize"}
_E5 = re.compile(r"(?i)\be5-(?:small|base|large)(?!-instruct)")
_E5_PROMPTS = {"prompts": {"query": "query: ", "passage": "passage: "}}

# Eight bits spoil a layer whose inputs have outliers, as some models' output layers do.
_ALL_LAYERS, _OUTPUT_LAYERS, _NO_LAYERS = ("",), ("output.dense",), ()
_FAITHFUL = 0.99  # This is the least mean cosine between the converted and the exact model.
_PROBES = [
    "How do I roll back a deployment that has failed?",
    "ERROR connection to 10.0.0.7:5432 refused after 3 attempts",
    "def parse_header(line): return line.split(':', 1)",
    "The kittens drank warm milk in the morning.",
]


def convert(source: Path, folder: Path, name: str = "") -> None:
    """Convert the sentence transformer in `source`. Raises ValueError for another kind of model.

    E5's files do not state its prompts, so it is recognised by its `name`.
    """
    config = _checked_config(source, classifies=False)
    modules = {m["type"].rpartition(".")[2] for m in files.read_json(source / files.MODULES_FILE)}
    if unknown := modules - _KNOWN_MODULES:
        raise ValueError(f"it has a {min(unknown)} module, which ctxsieve cannot run")
    _copy(source, folder, "tokenizer.json", *files.USAGE_FILES)
    prompts = files.read_json(source / files.PROMPTS_FILE).get("prompts", {})
    if _E5.search(name) and not any(prompts.values()):
        (folder / files.PROMPTS_FILE).write_text(json.dumps(_E5_PROMPTS))

    def vectors(exact: tuple[str, ...]) -> Any:
        _write(source, folder, config, exact, classifies=False)
        return Encoder(folder).encode(_PROBES)

    reference = vectors(_ALL_LAYERS)
    for exact in (_NO_LAYERS, _OUTPUT_LAYERS, _ALL_LAYERS):
        if np.vecdot(vectors(exact), reference).mean() >= _FAITHFUL:
            return


def convert_cross_encoder(source: Path, folder: Path) -> None:
    """Convert the cross-encoder in `source`. Raises ValueError for another kind of model."""
    config = _checked_config(source, classifies=True)
    if len(config.get("id2label", ())) != 1:
        raise ValueError("it sorts texts into classes, and a reranker must give one score")
    _copy(source, folder, "tokenizer.json")
    _write(source, folder, config, _OUTPUT_LAYERS, classifies=True)


def _checked_config(source: Path, *, classifies: bool) -> Any:
    config = json.loads((source / "config.json").read_bytes())
    family, activation = config.get("model_type"), config.get("hidden_act", "gelu")
    if family not in FIRST_POSITION or activation != "gelu":
        raise ValueError(f"it is {family} with {activation}; known: {', '.join(FIRST_POSITION)}")
    is_classifier = "ForSequenceClassification" in str(config.get("architectures"))
    if is_classifier and not classifies:
        raise ValueError("it is a cross-encoder, which gives no vectors; name it as the reranker")
    if classifies and not is_classifier:
        raise ValueError("it is not a cross-encoder")
    return config


def _copy(source: Path, folder: Path, *names: str) -> None:
    for name in names:
        if (source / name).exists():
            (folder / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(source / name, folder / name)


def _write(
    source: Path, folder: Path, config: Any, exact: tuple[str, ...], *, classifies: bool
) -> None:
    try:
        graph = Graph(load_file(source / "model.safetensors"), config, exact)
        model = graph.model(classifies=classifies)
    except (SafetensorError, OSError, KeyError, TypeError) as error:
        raise ValueError(f"its weights cannot be read: {error!r}") from error
    (folder / files.GRAPH_FILE).parent.mkdir(exist_ok=True)
    save_model(model, folder / files.GRAPH_FILE)
