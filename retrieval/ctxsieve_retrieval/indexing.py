"""Writes a source into the store and its indexes, and takes it out again."""

import time
from collections.abc import Iterable, Iterator
from itertools import islice

import apsw

from ctxsieve_retrieval.chunking import Chunk, chunk
from ctxsieve_retrieval.config import Chunking
from ctxsieve_retrieval.embedding import Embedder
from ctxsieve_retrieval.retrievers import bm25, vector
from ctxsieve_retrieval.sources import Document, Source, chunks_of, select_sources
from ctxsieve_retrieval.store import insert_rows
from ctxsieve_retrieval.terms import split_identifiers
from ctxsieve_retrieval.vocabulary import new_words

_BATCH = 1000  # chunks; bounds the memory that a large source takes


def add(
    db: apsw.Connection, document: Document, sizes: Chunking, embedder: Embedder | None
) -> Source:
    label, text, name, origin, version, session, created = document
    if not text or text.isspace():
        raise ValueError(f"nothing to index under {label!r}: the text is blank")
    for old in select_sources(db, "label = ?", label):
        remove(db, old)
    if embedder:
        vector.prepare(db, embedder)

    first = next_id = db.execute("SELECT coalesce(max(id), 0) + 1 FROM chunks").get
    model = embedder.fingerprint if embedder else ""
    db.execute(
        "INSERT INTO sources VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 0, ?, 0, ?)",
        (label, name, origin, version, session, created or time.time(), len(text), first, model),
    )
    source_id = db.last_insert_rowid()
    seen_words: set[bytes] = set()
    seen_lines: set[bytes] = set()
    for batch in _batches(chunk(text, sizes, name)):
        ids = range(next_id, next_id + len(batch))
        next_id, lines = ids.stop, batch[-1].last_line
        bodies = split_identifiers([piece.text for piece in batch])
        rows = [(id, source_id, *piece) for id, piece in zip(ids, batch, strict=True)]
        insert_rows(db, "chunks", rows)
        insert_rows(db, "terms (rowid, title, body)", bm25.rows(ids, batch, bodies, name))
        insert_rows(db, "vocabulary (rowid, words)", new_words(ids, batch, seen_words))
        if embedder:
            vector.insert(db, vector.rows(embedder, ids, batch, bodies, seen_lines))
    db.execute(
        "UPDATE sources SET lines = ?, last_chunk = ? WHERE id = ?", (lines, next_id - 1, source_id)
    )
    return select_sources(db, "id = ?", source_id)[0]


def add_vectors(db: apsw.Connection, source: Source, embedder: Embedder) -> None:
    """For a source that was stored without this model."""
    next_id = source.first_chunk
    seen_lines: set[bytes] = set()
    for batch in _batches(chunks_of(db, source)):
        ids = range(next_id, next_id + len(batch))
        next_id = ids.stop
        bodies = split_identifiers([piece.text for piece in batch])
        vector.insert(db, vector.rows(embedder, ids, batch, bodies, seen_lines))
    db.execute("UPDATE sources SET model = ? WHERE id = ?", (embedder.fingerprint, source.id))


def remove(db: apsw.Connection, source: Source) -> None:
    ids = (source.first_chunk, source.last_chunk)
    of_source = "rowid IN (SELECT id FROM chunks WHERE id BETWEEN ? AND ?)"
    if source.model:
        db.executemany(
            "DELETE FROM vectors WHERE rowid = ?", ((id,) for id in range(ids[0], ids[1] + 1))
        )
    db.execute(f"DELETE FROM terms WHERE {of_source}", ids)
    db.execute("DELETE FROM vocabulary WHERE rowid BETWEEN ? AND ?", ids)
    db.execute("DELETE FROM chunks WHERE id BETWEEN ? AND ?", ids)
    db.execute("DELETE FROM sources WHERE id = ?", (source.id,))


def _batches(chunks: Iterable[Chunk]) -> Iterator[list[Chunk]]:
    chunks = iter(chunks)
    while batch := list(islice(chunks, _BATCH)):
        yield batch
