"""Model2Vec vectors in sqlite-vec: their signs for the scan, and a byte a component beside them."""

from collections.abc import Sequence

import apsw
import numpy as np

from ctxsieve_retrieval.chunking import Chunk, Kind
from ctxsieve_retrieval.models.embedding import Embedder, Vectors
from ctxsieve_retrieval.storage.removal import drop_vectors, vector_tables
from ctxsieve_retrieval.storage.store import Row, insert_rows
from ctxsieve_retrieval.terms import template, without_addresses

SCALE = 400  # of a unit vector's components, to fill a byte
_MAX_MODELS = 3  # whose vectors a store keeps at once
_MAX_REMEMBERED = 20_000  # a source with more distinct lines has too few repeats to pay for it
_ONLY_LETTERS = bytes(byte if byte > 127 or chr(byte).isalpha() else 32 for byte in range(256))
_CELLS_AS_LINES = bytes.maketrans(b',;|\t"', b"\n" * 5)


def table_of(db: apsw.Connection, embedder: Embedder) -> str | None:
    """Each model has a table of its own, so vectors never mix and none is made twice."""
    return vector_tables(db).get(embedder.fingerprint)


def prepare(db: apsw.Connection, embedder: Embedder) -> str:
    """The model's table, which is made if need be."""
    tables = vector_tables(db)
    if table := tables.get(embedder.fingerprint):
        return table
    if len(tables) >= _MAX_MODELS:
        drop_vectors(db, next(iter(tables)))
    table = f"vectors_{embedder.fingerprint}"
    bits = -(-embedder.dimensions // 8) * 8
    db.execute(f"CREATE VIRTUAL TABLE {table} USING vec0 (signs bit[{bits}], +exact blob)")
    db.execute("INSERT INTO vector_model VALUES (?, ?)", (embedder.fingerprint, table))
    return table


def rows(
    embedder: Embedder,
    ids: range,
    chunks: Sequence[Chunk],
    bodies: Sequence[bytes],
    seen: set[bytes],
) -> list[tuple[int, bytes, bytes]]:
    texts = {
        id: gist
        for id, chunk, body in zip(ids, chunks, bodies, strict=True)
        if (gist := _gist(chunk.kind, b"%s\n%s" % (chunk.title.encode(), body), seen))
    }
    vectors = embed(embedder, list(texts.values()))
    signs = np.packbits(vectors > 0, axis=1)
    exact = (vectors * SCALE).round().clip(-127, 127).astype(np.int8)
    ids_embedded = list(texts)
    # A zero vector has no direction, and would spoil every search.
    usable = np.flatnonzero(exact.any(axis=1)).tolist()
    return [(ids_embedded[at], signs[at].tobytes(), exact[at].tobytes()) for at in usable]


def _gist(kind: Kind, text: bytes, seen: set[bytes]) -> bytes:
    """Output and data are embedded by the lines and cells that are new in their source.

    Otherwise the one telling line would drown in the routine ones around it.
    """
    text = without_addresses(text)
    if kind == Kind.PROSE or len(seen) > _MAX_REMEMBERED:
        return text
    if kind != Kind.CODE:
        text = text if kind == Kind.LOG else text.translate(_CELLS_AS_LINES)
        parts = dict(zip(template(text).split(b"\n"), text.split(b"\n"), strict=True))
        text = b" ".join([part for key, part in parts.items() if key not in seen])
        seen.update(parts)
    return b" ".join(dict.fromkeys(text.translate(_ONLY_LETTERS).lower().split()))


def insert(db: apsw.Connection, table: str, new_rows: Sequence[Row]) -> None:
    insert_rows(db, f"{table} (rowid, signs, exact)", new_rows, "?, vec_bit(?), ?")


def embed(embedder: Embedder, texts: Sequence[bytes]) -> Vectors:
    """Numbers and punctuation carry no meaning that a static model knows."""
    return embedder.encode([text.translate(_ONLY_LETTERS).decode() for text in texts])
