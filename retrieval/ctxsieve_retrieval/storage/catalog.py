"""The stored texts, apart from indexing and search. It starts fast, as it loads no model."""

import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from ctxsieve_retrieval.storage import removal
from ctxsieve_retrieval.storage.sources import Source, labelled, read_lines, select_sources
from ctxsieve_retrieval.storage.store import WRITE_WAIT, Store, StoreError

_RENEWAL_SECONDS = 3600  # Sources expire after days, so a finer record is not worth a write.


class Catalog:
    def __init__(self, store: Path | Store) -> None:
        self.store = store if isinstance(store, Store) else Store(store)
        self._file_versions: tuple[int | None, dict[str, str]] = (None, {})

    def close(self) -> None:
        self.store.close()

    def sources(self, *, with_origin: bool | None = None, containing: str = "") -> list[Source]:
        """Return the sources, oldest first. `containing` is part of a label, in any ASCII case."""
        origin = {None: "1", True: "origin != ''", False: "origin = ''"}[with_origin]
        with self.store.reading() as db:
            return select_sources(db, f"{origin} AND instr(lower(label), lower(?))", containing)

    def source(self, label: str) -> Source | None:
        with self.store.reading() as db:
            return next(iter(select_sources(db, "label = ?", label)), None)

    def sources_starting(self, prefix: str) -> list[Source]:
        with self.store.reading() as db:
            return select_sources(db, "label >= ?1 AND label < ?1 || char(0x10ffff)", prefix)

    def from_origin(self, origin: str) -> Source | None:
        with self.store.reading() as db:
            return next(iter(select_sources(db, "origin = ? AND origin != ''", origin)), None)

    def file_versions(self) -> Mapping[str, str]:
        """Return the `version` of each source that has an `origin`, by label."""
        with self.store.reading() as db:
            if (state := db.pragma("data_version")) != self._file_versions[0]:
                rows = db.execute("SELECT label, version FROM sources WHERE origin != ''")
                self._file_versions = (state, dict(rows))
            return self._file_versions[1]

    def read(
        self, label: str, first: int = 1, last: int | None = None, most: int | None = None
    ) -> bytes:
        """Return lines `first` to `last`, cut after `most` bytes. KeyError means no such label."""
        with self.store.reading() as db:
            if not (source := self.source(label)):
                raise KeyError(label)
            text = bytearray()
            for piece in read_lines(db, source, first, last or source.lines):
                text += piece
                if most is not None and len(text) >= most:
                    break
            return bytes(text[:most])

    def remove(self, labels: Iterable[str], wait: float = WRITE_WAIT) -> None:
        with self.store.writing(wait) as db:
            removal.remove(db, labelled(db, labels))

    def renew(self, sources: Iterable[Source]) -> None:
        """Count sources as used now, unless the store is busy or cannot be written."""
        now = time.time()
        if due := [(now, s.id) for s in sources if s.used < now - _RENEWAL_SECONDS and not s.kept]:
            with suppress(StoreError), self.store.writing(0) as db:
                db.executemany("UPDATE sources SET used = ? WHERE id = ?", due)
