"""The files of a model's folder. Reading them can start before NumPy is imported."""

import json
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from model2vec_rs import StaticModel

GRAPH_FILE = "onnx/model_quantized.onnx"
POOLING_FILE = "1_Pooling/config.json"
PROMPTS_FILE = "config_sentence_transformers.json"
MODULES_FILE = "modules.json"
USAGE_FILES = (POOLING_FILE, PROMPTS_FILE, MODULES_FILE)
"""These say how a sentence transformer is meant to be used. A model may lack any of them."""

_started: dict[Path, Future[StaticModel]] = {}


def read_json(file: Path) -> Any:
    """A file that is absent says nothing."""
    return json.loads(file.read_bytes()) if file.exists() else {}


def read_static_model(folder: Path) -> StaticModel:
    started = _started.pop(folder, None)
    return started.result() if started else _read(folder)


def read_ahead(folder: Path) -> None:
    """Start on the next `read_static_model` in a thread. Python can run on meanwhile."""
    _started[folder] = ThreadPoolExecutor(1).submit(_read, folder)


def _read(folder: Path) -> StaticModel:
    # This is Model2Vec's own engine. Its Python wrapper would take 0.3 s to import.
    return StaticModel.from_pretrained(folder, normalize=True)
