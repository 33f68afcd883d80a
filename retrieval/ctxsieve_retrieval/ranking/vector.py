"""The chunks whose Model2Vec vectors are nearest to the query's.

The scan compares signs alone, which is several times faster. The nearest by sign are then put in
their exact order.
"""

import apsw
import numpy as np

from ctxsieve_retrieval.models.embedding import Embedder, Vectors, similarities
from ctxsieve_retrieval.ranking.fusion import Ranked, ranked
from ctxsieve_retrieval.storage import vectors
from ctxsieve_retrieval.storage.scope import Extent

_LEAST_SCANNED = 120  # signs rank roughly; ordering more than this exactly finds nothing better


def retrieve(
    db: apsw.Connection, scope: Extent, embedder: Embedder, asked: Vectors, depth: int
) -> Ranked:
    if not asked.any():
        return {}
    nearest = vectors.nearest(db, scope, embedder, asked, max(depth, _LEAST_SCANNED))
    exact = np.frombuffer(b"".join(nearest.values()), np.int8).reshape(-1, len(asked))
    scores = similarities(exact.astype(np.float32), asked / np.float32(vectors.SCALE))
    return ranked(zip(nearest, scores.tolist(), strict=True), depth)
