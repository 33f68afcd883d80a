"""Writes sources into the store and its indexes."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from itertools import count
from typing import TypeVar

import apsw

from ctxsieve_retrieval.chunking import Chunk, chunk
from ctxsieve_retrieval.config import Config
from ctxsieve_retrieval.models.embedding import Embedder
from ctxsieve_retrieval.plugins import load
from ctxsieve_retrieval.storage import removal, vectors, vocabulary
from ctxsieve_retrieval.storage.chunks import BATCH, batches, chunks_between
from ctxsieve_retrieval.storage.sources import Document, Source, labelled, read_lines
from ctxsieve_retrieval.storage.store import Row, insert_rows
from ctxsieve_retrieval.terms import split_identifiers, unescaped, with_bigrams

_LARGE = 1 << 18  # For a text of fewer bytes, putting work off would save only milliseconds.
_MERGED_PAGES = 3000  # One step merges this many pages, which is the index of about 15 MB.

_Item = TypeVar("_Item")

_Rows = dict[str, list[Row]]
"""A batch of chunks, as the rows to insert into each table."""


def add(
    db: apsw.Connection,
    documents: Sequence[Document],
    config: Config,
    embedder: Embedder | None,
    put_off: bool,
) -> list[Source]:
    """Store the documents. `put_off` leaves a large text's word list and merge to `finish_one`."""
    documents = list({document.label: document for document in documents}.values())
    for document in documents:
        if not document.text or document.text.isspace():
            raise ValueError(f"nothing to index under {document.label!r}: the text is blank")
    removal.remove(db, labelled(db, [document.label for document in documents]))
    if embedder:
        vectors.admit(db, embedder)

    put_off = put_off and any(len(document.text) > _LARGE for document in documents)
    # SQLite works without Python's global lock, so the next batch is prepared meanwhile.
    with _unmerged(db) if put_off else nullcontext():
        for batch in read_ahead(_prepare(documents, _next_ids(db), config, embedder, put_off)):
            for table, rows in batch.items():
                insert_rows(db, table, rows)
    added = labelled(db, [document.label for document in documents])
    return sorted(added, key=lambda source: source.id)


def read_ahead(items: Iterator[_Item]) -> Iterator[_Item]:
    """Yield the items, and make each next one in another thread while the caller works."""
    with ThreadPoolExecutor(1) as thread:
        following = thread.submit(next, items, None)
        while (item := following.result()) is not None:
            following = thread.submit(next, items, None)
            yield item


def finish_one(db: apsw.Connection) -> None:
    """Do what was put off for one source."""
    vocabulary.list_one(db)
    _command(db, "merge", _MERGED_PAGES)


@contextmanager
def _unmerged(db: apsw.Connection) -> Iterator[None]:
    """FTS5 writes a segment for each batch, and merging them is a sixth of its work."""
    usual = db.execute("SELECT v FROM terms_config WHERE k = 'automerge'").get
    _command(db, "automerge", 0)
    yield  # After an error, the rollback restores the setting.
    _command(db, "automerge", usual)


def _command(db: apsw.Connection, name: str, value: int) -> None:
    db.execute("INSERT INTO terms (terms, rank) VALUES (?, ?)", (name, value))


def take_versions(db: apsw.Connection, documents: Sequence[Document]) -> list[Document]:
    """Note the versions of those whose text is stored already, and return the others."""
    stored = {source.label: source for source in labelled(db, [d.label for d in documents])}
    changed = []
    for document in documents:
        old = stored.get(document.label)
        is_alike = old and (old.size, old.origin) == (len(document.text), document.origin)
        if old and is_alike and b"".join(read_lines(db, old, 1, old.lines)) == document.text:
            db.execute("UPDATE sources SET version = ? WHERE id = ?", (document.version, old.id))
        else:
            changed.append(document)
    return changed


def _next_ids(db: apsw.Connection) -> tuple[int, int, int]:
    """Return the next source's id, its first chunk's id, and its place in the sequence."""
    source, chunk, sequence = db.execute(
        "SELECT (SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence WHERE name = 'sources'),"
        " (SELECT coalesce(max(id), 0) + 1 FROM chunks),"
        " (SELECT coalesce(max(sequence), 0) + 1 FROM sources)"
    ).get
    return source, chunk, max(time.time_ns(), sequence)


def _prepare(
    documents: Sequence[Document],
    next_ids: tuple[int, int, int],
    config: Config,
    embedder: Embedder | None,
    put_off: bool,
) -> Iterator[_Rows]:
    first_source, next_id, first_sequence = next_ids
    now, sequences = time.time(), count(first_sequence)
    rows: _Rows = defaultdict(list)
    for source_id, document in enumerate(documents, first_source):
        text, name, first_id = document.text, document.name, next_id
        if is_unlisted := put_off and len(text) > _LARGE:
            rows["unlisted"].append([source_id])
        seen_words: set[bytes] = set()
        seen_lines: set[bytes] = set()
        for ids, batch in batches(_chunks(text, name, config), first_id):
            next_id, lines = ids.stop, batch[-1].last_line
            bodies = split_identifiers([unescaped(piece.text) for piece in batch])
            titles = split_identifiers([f"{name} {c.title} {c.header}".encode() for c in batch])
            rows["chunks"] += [(id, source_id, *c) for id, c in zip(ids, batch, strict=True)]
            terms = zip(ids, map(with_bigrams, titles), map(with_bigrams, bodies), strict=True)
            rows["terms (rowid, title, body)"] += terms
            if not is_unlisted:
                rows[vocabulary.TABLE] += vocabulary.new_words(ids, batch, seen_words)
            if embedder:
                rows["embeddings"] += vectors.rows(embedder, ids, batch, bodies, seen_lines)
            if len(rows["chunks"]) >= BATCH:
                yield rows
                rows = defaultdict(list)
        notes = document._replace(
            created=document.created or now,
            used=document.used or document.created or now,
            sequence=document.sequence or next(sequences),
        )._asdict()
        del notes["text"]
        rows["sources"].append(
            Source(
                id=source_id,
                size=len(text),
                lines=lines,
                first_chunk=first_id,
                last_chunk=next_id - 1,
                model=embedder.fingerprint if embedder else "",
                **notes,
            )
        )
    yield rows


def add_vectors(db: apsw.Connection, labels: Iterable[str], embedder: Embedder) -> None:
    """Embed those of the sources that were stored without this model."""
    vectors.admit(db, embedder)
    for source in labelled(db, labels):
        if embedder.fingerprint not in source.model:
            seen_lines: set[bytes] = set()
            stored = chunks_between(db, source.first_chunk, source.last_chunk)
            for ids, batch in batches(stored, source.first_chunk):
                bodies = split_identifiers([unescaped(piece.text) for piece in batch])
                rows = vectors.rows(embedder, ids, batch, bodies, seen_lines)
                insert_rows(db, "embeddings", rows)
            models = f"{source.model} {embedder.fingerprint}".strip()
            db.execute("UPDATE sources SET model = ? WHERE id = ?", (models, source.id))


def _chunks(text: bytes, name: str, config: Config) -> Iterable[Chunk]:
    if not (plugin := config.plugins.chunker):
        return chunk(text, config.chunking, name)
    chunks = list(load(plugin)(text, config.chunking, name))
    if b"".join(piece.text for piece in chunks) != text:  # They are all that is stored of it.
        raise ValueError(f"the chunks that {plugin} makes do not add up to the text")
    return chunks
