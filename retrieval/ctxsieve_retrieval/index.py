"""Stores texts and searches them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ctxsieve_retrieval.config import Config
from ctxsieve_retrieval.query.analysis import Query
from ctxsieve_retrieval.query.corrections import Speller
from ctxsieve_retrieval.query.parsing import normalised
from ctxsieve_retrieval.result import Result
from ctxsieve_retrieval.search import Models, reranker_of, search
from ctxsieve_retrieval.storage import indexing, vocabulary
from ctxsieve_retrieval.storage.catalog import Catalog
from ctxsieve_retrieval.storage.scope import Filter, resolve
from ctxsieve_retrieval.storage.sections import sections_of
from ctxsieve_retrieval.storage.sources import Document, Source, select_sources
from ctxsieve_retrieval.storage.store import WRITE_WAIT, Store


class Index(Catalog):
    """Stored texts and the search over them. `config` and `models` may be replaced at any time."""

    def __init__(
        self, store: Path | Store, config: Config = Config(), models: Models = Models()
    ) -> None:
        super().__init__(store)
        self.config = config
        self.models = models
        self.puts_off = False
        """Whether writes leave some work for `finish_some`. Searches give the same results."""
        self._speller = Speller()

    def add(self, *documents: Document, wait: float = WRITE_WAIT) -> list[Source]:
        """Store all of `documents` or none. Each replaces whatever had its label."""
        with self.store.writing(wait) as db:
            embedder = self.models.embedder
            return indexing.add(db, documents, self.config, embedder, self.puts_off)

    def update(self, *documents: Document, wait: float = WRITE_WAIT) -> list[Source]:
        """Like `add`, but where the text is stored already, only its `version` is taken."""
        if not documents:
            return []
        with self.store.writing(wait) as db:
            return self.add(*indexing.take_versions(db, documents), wait=wait)

    def finish_some(self, wait: float = WRITE_WAIT) -> bool:
        """Do a part of the work that was put off. Returns whether there was any."""
        with self.store.reading() as db:
            if not vocabulary.has_unlisted(db):
                return False
        with self.store.writing(wait) as db:
            indexing.finish_one(db)
        return True

    def without_vectors(self) -> list[Source]:
        """The sources that the present model has not embedded, oldest first."""
        if not (embedder := self.models.embedder):
            return []
        with self.store.reading() as db:
            # Both statements go by an index, so this costs next to nothing in a large store.
            in_use = db.execute("SELECT DISTINCT model FROM sources")
            lacking = [models for (models,) in in_use if embedder.fingerprint not in models]
            chosen = "model IN (SELECT value FROM json_each(?))"
            return select_sources(db, chosen, json.dumps(lacking)) if lacking else []

    def add_missing_vectors(
        self, sources: list[Source] | None = None, wait: float = WRITE_WAIT
    ) -> None:
        """Embed those of `sources`, or of all, that were stored without the present model."""
        sources = self.without_vectors() if sources is None else sources
        if sources and (embedder := self.models.embedder):
            with self.store.writing(wait) as db:
                indexing.add_vectors(db, [source.label for source in sources], embedder)

    def search(self, query: str, where: Filter = Filter()) -> Result:
        """Raises ValueError for a blank or overlong query."""
        with self.analysed(query, where) as analysed:
            result = search(analysed, reranker_of(self.config, self.models))
            chunks = {hit.id: hit.chunk for hit in result.hits}
            return result._replace(sections=sections_of(analysed.db, chunks))

    @contextmanager
    def analysed(self, text: str, where: Filter = Filter()) -> Iterator[Query]:
        """The query as the ranker gets it, on one unchanging view of the store."""
        with self.store.reading() as db:
            embedder, encoder, _ = self.models
            scope = resolve(db, where)
            query = Query(db, scope, normalised(text), self.config, embedder, encoder)
            query.expand(self._speller)
            yield query
