"""Model2Vec vectors in sqlite-vec.

Only their signs are stored, which makes the scan several times faster and the table 32 times
smaller. The nearest by sign are then embedded again, which is cheap, for their exact order.
"""

from collections.abc import Sequence

import apsw
import numpy as np

from ctxsieve_retrieval.chunking import Chunk, Kind
from ctxsieve_retrieval.embedding import Embedder, Vectors
from ctxsieve_retrieval.fusion import Ranked, ranked
from ctxsieve_retrieval.scope import Scope
from ctxsieve_retrieval.sources import chunks_by_id
from ctxsieve_retrieval.store import insert_rows
from ctxsieve_retrieval.terms import split_identifiers, template

_OVERSAMPLING = 3
_MAX_REMEMBERED = 100_000
_ONLY_LETTERS = bytes(byte if byte > 127 or chr(byte).isalpha() else 32 for byte in range(256))


def is_prepared(db: apsw.Connection, embedder: Embedder) -> bool:
    return bool(db.execute("SELECT model FROM vector_model").get == embedder.fingerprint)


def prepare(db: apsw.Connection, embedder: Embedder) -> None:
    """Make the table this model's. Another model's vectors go, so that the two never mix."""
    if not is_prepared(db, embedder):
        bits = -(-embedder.dimensions // 8) * 8
        db.execute(
            "DROP TABLE IF EXISTS vectors;"
            f"CREATE VIRTUAL TABLE vectors USING vec0 (signs bit[{bits}]);"
            "UPDATE sources SET model = ''; DELETE FROM vector_model;"
            "INSERT INTO vector_model VALUES (?)",
            (embedder.fingerprint,),
        )


def rows(
    embedder: Embedder,
    ids: range,
    chunks: Sequence[Chunk],
    bodies: Sequence[bytes],
    seen: set[bytes],
) -> list[tuple[int, bytes]]:
    """A piece of a log is embedded by its new lines alone, and not at all if it has none."""
    if len(seen) > _MAX_REMEMBERED:
        seen.clear()
    texts = {}
    for id, chunk, body in zip(ids, chunks, bodies, strict=True):
        if chunk.kind == Kind.LOG:
            lines = dict(zip(template(body).split(b"\n"), body.split(b"\n"), strict=True))
            body = b" ".join([line for key, line in lines.items() if key not in seen])
            seen.update(lines)
        if body:
            texts[id] = chunk.title.encode() + b" " + body
    vectors = embed(embedder, list(texts.values()))
    signs = np.packbits(vectors > 0, axis=1)
    # A zero vector has no direction, and is near to nothing.
    return [
        (id, bytes(bits))
        for id, bits, any in zip(texts, signs, signs.any(axis=1), strict=True)
        if any
    ]


def insert(db: apsw.Connection, new_rows: Sequence[tuple[int, bytes]]) -> None:
    insert_rows(db, "vectors (rowid, signs)", new_rows, "?, vec_bit(?)")


def embed(embedder: Embedder, texts: Sequence[bytes]) -> Vectors:
    """Numbers and punctuation carry no meaning that a static model knows."""
    return embedder.encode([text.translate(_ONLY_LETTERS).decode() for text in texts])


def retrieve(
    db: apsw.Connection, scope: Scope, embedder: Embedder, text: str, depth: int
) -> Ranked:
    [asked] = embed(embedder, split_identifiers([text.encode()]))
    if not asked.any() or not is_prepared(db, embedder):
        return {}
    within = (
        ""
        if scope.is_everything
        else f"AND rowid IN (SELECT id FROM chunks WHERE {scope.on_chunks()})"
    )
    nearest = db.execute(
        f"SELECT rowid FROM vectors WHERE signs MATCH vec_bit(?) AND k = ? {within}",
        (np.packbits(asked > 0).tobytes(), min(depth * _OVERSAMPLING, 4096)),
    )
    chunks = chunks_by_id(db, (id for (id,) in nearest))
    texts = [chunk.title.encode() + b" " + chunk.text for _, chunk in chunks.values()]
    similarities = embed(embedder, split_identifiers(texts)) @ asked
    return ranked(zip(chunks, similarities.tolist(), strict=True), depth)
