"""Stores each Model2Vec vector twice: as bits for sqlite-vec to scan, and as bytes to score."""

import json
from collections.abc import Iterable, Sequence

import apsw
import numpy as np

from ctxsieve_retrieval.chunking import Chunk, Kind
from ctxsieve_retrieval.models.embedding import Embedder, Vectors, similarities
from ctxsieve_retrieval.storage.scope import Extent
from ctxsieve_retrieval.terms import ONLY_LETTERS, template, without_addresses

SCALE = 400  # A unit vector's components are multiplied by this to fill a byte.
_MAX_MODELS = 3  # A store keeps the vectors of this many models at once.
_MAX_REMEMBERED = 20_000  # A source with more distinct lines has too few repeats to look for.
_CELLS_AS_LINES = bytes.maketrans(b',;|\t"', b"\n" * 5)


def admit(db: apsw.Connection, embedder: Embedder) -> None:
    """Register a model with the store, and drop the oldest one's vectors if there are too many."""
    known = [model for (model,) in db.execute("SELECT model FROM vector_model ORDER BY rowid")]
    if embedder.fingerprint in known:
        return
    if len(known) >= _MAX_MODELS:
        db.execute(
            "DELETE FROM vector_model WHERE model = :oldest;"
            "DELETE FROM embeddings WHERE model = :oldest;"
            "UPDATE sources SET model = trim(replace(model, :oldest, ''))",
            {"oldest": known[0]},
        )
    db.execute("INSERT INTO vector_model VALUES (?)", (embedder.fingerprint,))


def nearest(
    db: apsw.Connection, scope: Extent, embedder: Embedder, asked: Vectors, most: int
) -> Iterable[tuple[int, float]]:
    """Return the nearest chunks' ids and cosines. The scan compares only signs, which is faster.

    Signs rank roughly, so half as many again are returned as are wanted.
    """
    own = "SELECT chunk AS rowid, rowid AS place, signs FROM embeddings WHERE model = ?"
    rows = db.execute(
        "SELECT chunk, exact FROM embeddings WHERE rowid IN"
        f" (SELECT place FROM ({own}) AS own WHERE {scope.on_index('own')}"
        " ORDER BY vec_distance_hamming(vec_bit(signs), vec_bit(?)) LIMIT ?)",
        (embedder.fingerprint, np.packbits(asked > 0).tobytes(), most * 3 // 2),
    )
    return _cosines(dict(rows), asked).items()


def cosines(
    db: apsw.Connection, embedder: Embedder, asked: Vectors, ids: Iterable[int]
) -> dict[int, float]:
    """Return the cosine with `asked` of each of these chunks that has a vector."""
    rows = db.execute(
        "SELECT chunk, exact FROM embeddings"
        " WHERE model = ? AND chunk IN (SELECT value FROM json_each(?))",
        (embedder.fingerprint, json.dumps([*ids])),
    )
    return _cosines(dict(rows), asked)


def _cosines(stored: dict[int, bytes], asked: Vectors) -> dict[int, float]:
    exact = np.frombuffer(b"".join(stored.values()), np.int8).reshape(-1, len(asked))
    scores = similarities(exact.astype(np.float32), asked / np.float32(SCALE))
    return dict(zip(stored, scores.tolist(), strict=True))


def rows(
    embedder: Embedder,
    ids: range,
    chunks: Sequence[Chunk],
    bodies: Sequence[bytes],
    seen: set[bytes],
) -> list[tuple[str, int, bytes, bytes]]:
    texts = {
        id: gist
        for id, chunk, body in zip(ids, chunks, bodies, strict=True)
        if (gist := _gist(chunk.kind, b"%s\n%s" % (chunk.title.encode(), body), seen))
    }
    vectors = embed(embedder, list(texts.values()))
    signs = np.packbits(vectors > 0, axis=1)
    exact = (vectors * SCALE).round().clip(-127, 127).astype(np.int8)
    ids_embedded = list(texts)
    # A zero vector has no direction.
    usable = np.flatnonzero(exact.any(axis=1)).tolist()
    model = embedder.fingerprint
    return [(model, ids_embedded[at], signs[at].tobytes(), exact[at].tobytes()) for at in usable]


def _gist(kind: Kind, text: bytes, seen: set[bytes]) -> bytes:
    """Output and data are embedded by the lines and cells that are new in their source.

    Otherwise the one telling line would drown in the routine ones around it.
    """
    text = without_addresses(text)
    if kind == Kind.PROSE or len(seen) > _MAX_REMEMBERED:
        return text
    if kind != Kind.CODE:
        text = text if kind == Kind.LOG else text.translate(_CELLS_AS_LINES)
        if seen.issuperset(keys := template(text).split(b"\n")):
            return b""
        parts = dict(zip(keys, text.split(b"\n"), strict=True))
        text = b" ".join([part for key, part in parts.items() if key not in seen])
        seen.update(parts)
    return b" ".join(dict.fromkeys(text.translate(ONLY_LETTERS).lower().split()))


def embed(embedder: Embedder, texts: Sequence[bytes]) -> Vectors:
    """Embed only the letters, since a static model finds no meaning in numbers or punctuation."""
    return embedder.encode([text.translate(ONLY_LETTERS).decode() for text in texts])
