"""The files of a model's folder. Light, so that reading them can start before NumPy is imported."""

import threading
from contextlib import suppress
from pathlib import Path

from model2vec_rs import StaticModel

GRAPH_FILE = "onnx/model_quantized.onnx"
POOLING_FILE = "1_Pooling/config.json"

_read_ahead: dict[Path, StaticModel] = {}
_reading = threading.Lock()


def read_static_model(folder: Path) -> StaticModel:
    with _reading:
        return _read_ahead.pop(folder, None) or _read(folder)


def read_ahead(folder: Path) -> None:
    """Start on the next `read_static_model` in a thread. Python can run on meanwhile."""

    def read() -> None:
        try:
            with suppress(OSError, ValueError, RuntimeError):  # raised again when it matters
                _read_ahead[folder] = _read(folder)
        finally:
            _reading.release()

    _reading.acquire()
    threading.Thread(target=read).start()


def _read(folder: Path) -> StaticModel:
    # Model2Vec's own engine, without its Python wrapper, which takes 0.3 s to import.
    return StaticModel.from_pretrained(folder, normalize=True)
