import shutil

import numpy as np

from ctxsieve_retrieval import Encoder
from ctxsieve_retrieval.models.bridge import as_static

TOPICS = ["browser", "traveller", "kitchen"]


def test_words_are_read_together_and_a_damaged_map_is_fitted_again(real_models, tmp_path):
    embedder, encoder, _ = real_models
    folder = shutil.copytree(encoder.folder, tmp_path / "encoder")
    kept = folder / f"to-static-{embedder.fingerprint}.npy"
    kept.write_bytes(b"cut off")
    vector = as_static("Internet Explorer", Encoder(folder), embedder)
    assert TOPICS[np.argmax(embedder.encode(TOPICS) @ vector)] == "browser"
    assert np.load(kept).shape[0] == embedder.dimensions
