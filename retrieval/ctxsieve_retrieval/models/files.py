"""The files of a model's folder. Reading them can start before NumPy is imported."""

import json
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from model2vec_rs import StaticModel

GRAPH_FILE = "onnx/model_quantized.onnx"
POOLING_FILE = "1_Pooling/config.json"
PROMPTS_FILE = "config_sentence_transformers.json"
MODULES_FILE = "modules.json"
USAGE_FILES = (POOLING_FILE, PROMPTS_FILE, MODULES_FILE)
"""These say how a sentence transformer is meant to be used. A model may lack any of them."""

_read_ahead: dict[Path, StaticModel] = {}
_reading = threading.Lock()


def read_json(file: Path) -> Any:
    """A file that is absent says nothing."""
    return json.loads(file.read_bytes()) if file.exists() else {}


def read_static_model(folder: Path) -> StaticModel:
    with _reading:
        return _read_ahead.pop(folder, None) or _read(folder)


def read_ahead(folder: Path) -> None:
    """Start on the next `read_static_model` in a thread. Python can run on meanwhile."""

    def read() -> None:
        try:
            with suppress(OSError, ValueError, RuntimeError):  # The next read raises it again.
                _read_ahead[folder] = _read(folder)
        finally:
            _reading.release()

    _reading.acquire()
    threading.Thread(target=read).start()


def _read(folder: Path) -> StaticModel:
    # This is Model2Vec's own engine. Its Python wrapper would take 0.3 s to import.
    return StaticModel.from_pretrained(folder, normalize=True)
