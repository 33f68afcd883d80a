"""The chunks whose Model2Vec vectors are nearest to the query's.

The scan compares signs alone, which is several times faster. The nearest by sign are then put in
their exact order.
"""

import apsw
import numpy as np

from ctxsieve_retrieval.models.embedding import Embedder, similarities
from ctxsieve_retrieval.ranking.fusion import Ranked, ranked
from ctxsieve_retrieval.storage.scope import Extent
from ctxsieve_retrieval.storage.vectors import SCALE, embed, table_of
from ctxsieve_retrieval.terms import split_identifiers

_LEAST_SCANNED = 120  # signs rank roughly; ordering more than this exactly finds nothing better
_MOST_SCANNED = 4096  # sqlite-vec's limit


def retrieve(
    db: apsw.Connection, scope: Extent, embedder: Embedder, text: str, depth: int
) -> Ranked:
    [asked] = embed(embedder, split_identifiers([text.encode()]))
    if not asked.any() or not (table := table_of(db, embedder)):
        return {}
    if scope.chunks <= _LEAST_SCANNED:  # a scan would still pass over the whole store
        rows = db.execute(
            f"SELECT chunks.id, exact FROM chunks CROSS JOIN {table} ON {table}.rowid = chunks.id"
            f" WHERE {scope.on_chunks()}"
        )
    else:
        within = f"AND rowid IN (SELECT id FROM chunks WHERE {scope.on_chunks()})"
        rows = db.execute(
            f"SELECT rowid, exact FROM {table} WHERE signs MATCH vec_bit(?) AND k = ? "
            + within * (not scope.is_everything),
            (np.packbits(asked > 0).tobytes(), min(max(depth, _LEAST_SCANNED), _MOST_SCANNED)),
        )
    nearest = dict(rows)
    exact = np.frombuffer(b"".join(nearest.values()), np.int8).reshape(-1, len(asked))
    scores = similarities(exact.astype(np.float32), asked / np.float32(SCALE))
    return ranked(zip(nearest, scores.tolist(), strict=True), depth)
