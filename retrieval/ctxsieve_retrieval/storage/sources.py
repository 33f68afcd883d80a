"""What is stored: the sources, and their chunks."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import apsw

from ctxsieve_retrieval.chunking import Chunk, Kind


class Document(NamedTuple):
    """A text to store."""

    label: str
    text: bytes
    """UTF-8."""
    name: str = ""
    """A file name. It settles the format, and its words are searchable."""
    origin: str = ""
    version: str = ""
    session: str = ""
    """`origin`, `version` and `session` are the caller's own notes, returned in `Source`."""
    created: float | None = None
    command: str = ""
    folder: str = ""
    exit_code: int | None = None
    """The run that printed the text, if one did: what ran, where, and how it ended."""
    sequence: int | None = None
    """Its place among the sources, which by default is after all the others."""


class Source(NamedTuple):
    """A stored text. Its chunks have consecutive ids."""

    id: int
    label: str
    name: str
    origin: str
    version: str
    session: str
    created: float
    size: int
    lines: int
    first_chunk: int
    last_chunk: int
    model: str
    """The fingerprint of the model that made its vectors; empty if it has none yet."""
    command: str
    folder: str
    exit_code: int | None
    sequence: int
    """Greater for a newer source. Neither `id` nor `created` is: a backlog is stored newest
    first, and a clock can be set back."""

    @property
    def chunks(self) -> int:
        return self.last_chunk - self.first_chunk + 1


def select_sources(
    db: apsw.Connection, where: str = "1", *values: apsw.SQLiteValue
) -> list[Source]:
    rows = db.execute(f"SELECT * FROM sources WHERE {where} ORDER BY sequence", values)
    return list(map(Source._make, rows))


def chunks_by_id(db: apsw.Connection, ids: Iterable[int]) -> dict[int, tuple[int, Chunk]]:
    """Each chunk with the id of its source."""
    rows = db.execute(
        "SELECT * FROM chunks WHERE id IN (SELECT value FROM json_each(?))", (json.dumps([*ids]),)
    )
    return {row[0]: (row[1], Chunk._make(row[2:])) for row in rows}


def pieces_of_record(db: apsw.Connection, id: int) -> list[int]:
    """The nearby chunks of the large record that chunk `id` is a piece of, if it is one."""
    rows = db.execute(
        "SELECT other.id FROM chunks AS one JOIN chunks AS other"
        " ON other.id BETWEEN one.id - 12 AND one.id + 12"
        " AND (other.source, other.header) = (one.source, one.header)"
        " WHERE one.id = ? AND one.kind = ? AND one.header != ''",
        (id, Kind.RECORD),
    )
    return [id for (id,) in rows]


def chunks_of(db: apsw.Connection, source: Source, from_line: int = 1) -> Iterator[Chunk]:
    rows = db.execute(
        "SELECT * FROM chunks WHERE id BETWEEN ? AND ? AND last_line >= ?",
        (source.first_chunk, source.last_chunk, from_line),
    )
    return (Chunk._make(row[2:]) for row in rows)


def read_lines(db: apsw.Connection, source: Source, first: int, last: int) -> Iterator[bytes]:
    """Lines `first` to `last`, verbatim, in pieces of at most one chunk."""
    for chunk in chunks_of(db, source, first):
        if chunk.first_line > last:
            return
        text = chunk.text
        if chunk.last_line > last:
            text = text.removesuffix(text.split(b"\n", last - chunk.first_line + 1)[-1])
        yield text.split(b"\n", max(0, first - chunk.first_line))[-1]
