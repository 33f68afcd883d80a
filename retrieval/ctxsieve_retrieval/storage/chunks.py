"""Reads the chunks that sources are stored as."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice

import apsw

from ctxsieve_retrieval.chunking import Chunk
from ctxsieve_retrieval.storage.sources import Source, select_sources

BATCH = 500  # Handling this many chunks at a time bounds the memory that a large source takes.
_AMONG = "id IN (SELECT value FROM json_each(?))"


def chunks_by_id(db: apsw.Connection, ids: Iterable[int]) -> dict[int, tuple[Source, Chunk]]:
    rows = list(db.execute(f"SELECT * FROM chunks WHERE {_AMONG}", (json.dumps([*ids]),)))
    sources = {s.id: s for s in select_sources(db, _AMONG, json.dumps([row[1] for row in rows]))}
    return {row[0]: (sources[row[1]], Chunk._make(row[2:])) for row in rows}


def chunks_between(db: apsw.Connection, first: int, last: int) -> Iterator[Chunk]:
    rows = db.execute("SELECT * FROM chunks WHERE id BETWEEN ? AND ?", (first, last))
    return (Chunk._make(row[2:]) for row in rows)


def batches(chunks: Iterable[Chunk], next_id: int) -> Iterator[tuple[range, list[Chunk]]]:
    """Yield the chunks in batches, each with its ids."""
    chunks = iter(chunks)
    while batch := list(islice(chunks, BATCH)):
        yield range(next_id, next_id := next_id + len(batch)), batch
