"""The library's front door."""

import time
from collections.abc import Iterable
from pathlib import Path

from ctxsieve_retrieval.config import Config
from ctxsieve_retrieval.query.corrections import Speller
from ctxsieve_retrieval.search import Models, Result, search
from ctxsieve_retrieval.storage import indexing, vectors
from ctxsieve_retrieval.storage.scope import Filter, resolve
from ctxsieve_retrieval.storage.sources import Document, Source, read_lines, select_sources
from ctxsieve_retrieval.storage.store import WRITE_WAIT, Store


class Index:
    """Stored texts and the search over them. `config` and `models` may be replaced at any time."""

    def __init__(self, path: Path, config: Config = Config(), models: Models = Models()) -> None:
        self.store = Store(path)
        self.config = config
        self.models = models
        self._speller = Speller()

    def close(self) -> None:
        self.store.close()

    def add(self, *documents: Document, wait: float = WRITE_WAIT) -> list[Source]:
        """Store all of `documents` or none. Each replaces whatever had its label."""
        with self.store.writing(wait) as db:
            return indexing.add(db, documents, self.config.chunking, self.models.embedder)

    def remove(self, labels: Iterable[str], wait: float = WRITE_WAIT) -> None:
        with self.store.writing(wait) as db:
            for label in labels:
                for source in select_sources(db, "label = ?", label):
                    indexing.remove(db, source)

    def renew(self, labels: Iterable[str]) -> None:
        """Date sources now, as if they had just been added again."""
        with self.store.writing() as db:
            now = time.time()
            db.executemany(
                "UPDATE sources SET created = ? WHERE label = ?", ((now, label) for label in labels)
            )

    def add_missing_vectors(self, wait: float = WRITE_WAIT) -> None:
        """Embed the sources that were stored without the present model."""
        if not (embedder := self.models.embedder):
            return
        lacking = ("model < ?1 OR model > ?1", embedder.fingerprint)  # unlike !=, uses the index
        with self.store.reading() as db:
            if not select_sources(db, *lacking):
                return
        with self.store.writing(wait) as db:
            vectors.prepare(db, embedder)
            for source in select_sources(db, *lacking):
                indexing.add_vectors(db, source, embedder)

    def sources(self, *, with_origin: bool = False) -> list[Source]:
        """Oldest first."""
        with self.store.reading() as db:
            return select_sources(db, "origin != ''" if with_origin else "1")

    def source(self, label: str) -> Source | None:
        with self.store.reading() as db:
            return next(iter(select_sources(db, "label = ?", label)), None)

    def read(
        self, label: str, first: int = 1, last: int | None = None, most: int | None = None
    ) -> bytes:
        """Lines `first` to `last` as stored, cut off after `most` bytes. KeyError if unknown."""
        with self.store.reading() as db:
            if not (source := self.source(label)):
                raise KeyError(label)
            text = bytearray()
            for piece in read_lines(db, source, first, last or source.lines):
                text += piece
                if most is not None and len(text) >= most:
                    break
            return bytes(text[:most])

    def search(self, query: str, where: Filter = Filter()) -> Result:
        """Raises ValueError for a blank or overlong query."""
        with self.store.reading() as db:
            return search(db, resolve(db, where), query, self.config, self.models, self._speller)
