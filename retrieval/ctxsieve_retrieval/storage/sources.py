"""What is stored: the sources and their lines."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import apsw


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
    kept: bool = False
    """Whether it is to stay however long it goes unused."""
    used: float | None = None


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
    """The fingerprints of the models that have made vectors for it, with spaces between."""
    command: str
    folder: str
    exit_code: int | None
    sequence: int
    """Greater for a newer source. Neither `id` nor `created` is: a backlog is stored newest
    first, and a clock can be set back."""
    kept: bool
    used: float
    """When it was stored, or last renewed."""

    @property
    def chunks(self) -> int:
        return self.last_chunk - self.first_chunk + 1


def select_sources(
    db: apsw.Connection, where: str = "1", *values: apsw.SQLiteValue
) -> list[Source]:
    rows = db.execute(f"SELECT * FROM sources WHERE {where} ORDER BY sequence", values)
    return list(map(Source._make, rows))


def labelled(db: apsw.Connection, labels: Iterable[str]) -> list[Source]:
    return select_sources(db, "label IN (SELECT value FROM json_each(?))", json.dumps([*labels]))


def read_lines(db: apsw.Connection, source: Source, first: int, last: int) -> Iterator[bytes]:
    """Yield lines `first` to `last`, verbatim, in pieces of at most one chunk."""
    rows = db.execute(
        "SELECT first_line, last_line, text FROM chunks"
        " WHERE id BETWEEN ? AND ? AND last_line >= ?",
        (source.first_chunk, source.last_chunk, first),
    )
    for first_line, last_line, text in rows:
        if first_line > last:
            return
        if last_line > last:
            text = text.removesuffix(text.split(b"\n", last - first_line + 1)[-1])
        yield text.split(b"\n", max(0, first - first_line))[-1]
