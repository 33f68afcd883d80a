"""Finds the whole definition, section or record that a chunk is a piece of."""

from collections.abc import Mapping
from itertools import islice, takewhile

import apsw

from ctxsieve_retrieval.chunking import Chunk, Kind

_MAX_HITS = 20  # Later hits are unlikely to be shown at all.
_MAX_PIECES = 40  # A section with more chunks on one side is too long to be shown whole.


def sections_of(db: apsw.Connection, hits: Mapping[int, Chunk]) -> dict[int, dict[int, Chunk]]:
    """For each leading hit that lies in a section, return that section's chunks by their ids."""
    sections = {}
    for id, chunk in islice(hits.items(), _MAX_HITS):
        if chunk.kind != Kind.ROWS and (chunk.title or chunk.header):
            before, after = _pieces(db, id, chunk, -1), _pieces(db, id, chunk, 1)
            if max(len(before), len(after)) < _MAX_PIECES:
                sections[id] = dict([*reversed(before), (id, chunk), *after])
    return sections


def _pieces(db: apsw.Connection, id: int, chunk: Chunk, step: int) -> list[tuple[int, Chunk]]:
    """Return the chunks of the same section on one side of `chunk`, the nearest first."""
    side = "id > ?1 ORDER BY id" if step > 0 else "id < ?1 ORDER BY id DESC"
    rows = db.execute(
        "SELECT source = (SELECT source FROM chunks WHERE id = ?1), * FROM chunks"
        f" WHERE {side} LIMIT {_MAX_PIECES}",
        (id,),
    )
    beside = ((row[1], Chunk._make(row[3:])) for row in takewhile(lambda row: row[0], rows))
    pieces = list(takewhile(lambda pair: _belongs(pair[1], chunk), beside))
    rows.close()
    return pieces


def _belongs(other: Chunk, chunk: Chunk) -> bool:
    """A record's pieces share its header. Elsewhere, titles are paths that nest."""
    if chunk.kind == Kind.RECORD and chunk.header:
        return other.header == chunk.header
    return other.title == chunk.title or other.title.startswith(f"{chunk.title} > ")
