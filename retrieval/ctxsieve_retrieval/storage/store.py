"""The SQLite file: its format, its two connections and its upkeep."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path

import apsw
import sqlite_vec  # type: ignore[import-untyped]

WRITE_WAIT = 30.0  # seconds; longer than the largest source takes to index

# Entry n takes a store from format n to n + 1. Released entries never change.
_MIGRATIONS = (
    """
    CREATE TABLE sources (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        label TEXT NOT NULL UNIQUE,
        name TEXT NOT NULL,
        origin TEXT NOT NULL,
        version TEXT NOT NULL,
        session TEXT NOT NULL,
        created REAL NOT NULL,
        size INTEGER NOT NULL,
        lines INTEGER NOT NULL,
        first_chunk INTEGER NOT NULL,
        last_chunk INTEGER NOT NULL,
        model TEXT NOT NULL
    );
    CREATE INDEX sources_by_model ON sources (model);
    CREATE TABLE chunks (
        id INTEGER PRIMARY KEY,
        source INTEGER NOT NULL,
        first_line INTEGER NOT NULL,
        last_line INTEGER NOT NULL,
        kind INTEGER NOT NULL,
        title TEXT NOT NULL,
        header TEXT NOT NULL,
        text BLOB NOT NULL
    );
    CREATE VIRTUAL TABLE terms USING fts5 (
        title, body, content = '', contentless_delete = 1,
        tokenize = 'porter unicode61 remove_diacritics 2'
    );
    INSERT INTO terms (terms, rank) VALUES ('automerge', 8);
    CREATE VIRTUAL TABLE vocabulary USING fts5 (words, tokenize = 'trigram', detail = none);
    CREATE TABLE vector_model (model TEXT NOT NULL);
    """,
    """
    ALTER TABLE sources ADD command TEXT NOT NULL DEFAULT '';
    ALTER TABLE sources ADD folder TEXT NOT NULL DEFAULT '';
    ALTER TABLE sources ADD exit_code INTEGER;
    ALTER TABLE sources ADD sequence INTEGER NOT NULL DEFAULT 0;
    UPDATE sources SET sequence = CAST(created * 1e9 AS INTEGER) + id;
    CREATE INDEX sources_by_sequence ON sources (sequence);
    CREATE INDEX sources_by_run ON sources (command, folder, sequence) WHERE command != '';
    """,
)
FORMAT = len(_MIGRATIONS)

Row = Sequence[int | float | str | bytes | None]


class StoreError(Exception):
    """The store cannot be used. The message names the cause."""


class StoreBusy(StoreError):
    """Another writer holds the store."""


class Store:
    """Safe to share between threads and processes. A reader never waits for a writer."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with suppress(FileExistsError):
            path.touch(mode=0o600, exist_ok=False)  # SQLite's side files inherit the mode
        self._read_lock, self._write_lock = threading.RLock(), threading.RLock()
        with self._explained():
            self._writer = self._connect()
            self._migrate()
            self._reader = self._connect()

    def close(self) -> None:
        self._reader.close()
        self._writer.close()

    @contextmanager
    def reading(self) -> Iterator[apsw.Connection]:
        """One unchanging view of the store."""
        with self._read_lock, self._explained(), self._reader:
            yield self._reader

    @contextmanager
    def writing(self, wait: float = WRITE_WAIT) -> Iterator[apsw.Connection]:
        """A transaction: all of it is stored, or none. An inner one joins the outer."""
        with self._turn_to_write(wait) as db, db:
            yield db

    def used_bytes(self) -> int:
        with self.reading() as db:
            pages = db.pragma("page_count") - db.pragma("freelist_count")
            return int(pages * db.pragma("page_size"))

    def shrink(self) -> None:
        """Give free pages and the write-ahead log back to the disk, unless others are busy."""
        with suppress(StoreBusy), self._turn_to_write(0) as db:
            if db.pragma("freelist_count"):
                db.execute("PRAGMA incremental_vacuum").fetchall()
            # The passive pass does the copying without keeping other writers out.
            db.execute("PRAGMA wal_checkpoint(PASSIVE); PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

    def compact(self, wait: float = WRITE_WAIT) -> None:
        """Rewrite the full-text indexes, which keep deleted words until then."""
        with self.writing(wait) as db:
            if not db.execute("SELECT 1 FROM sources LIMIT 1").get:
                db.execute("INSERT INTO terms (terms) VALUES ('delete-all')")
            db.execute("INSERT INTO terms (terms) VALUES ('optimize')")
            db.execute("INSERT INTO vocabulary (vocabulary) VALUES ('rebuild')")

    def erase_deleted(self) -> None:
        """Leave no trace of deleted text in any of the store's files."""
        with self._turn_to_write(WRITE_WAIT) as db:
            self.compact()
            db.execute("VACUUM")
            if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]:
                raise apsw.BusyError

    @contextmanager
    def _turn_to_write(self, wait: float) -> Iterator[apsw.Connection]:
        with self._explained():
            if not self._write_lock.acquire(timeout=wait):
                raise apsw.BusyError
            try:
                self._writer.set_busy_timeout(int(wait * 1000))
                yield self._writer
            finally:
                self._write_lock.release()

    def _connect(self) -> apsw.Connection:
        db = apsw.Connection(str(self.path), statementcachesize=30)
        db.set_busy_timeout(int(WRITE_WAIT * 1000))
        db.enable_load_extension(True)
        db.load_extension(sqlite_vec.loadable_path())
        db.enable_load_extension(False)
        db.execute("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -8000")
        db.wal_autocheckpoint(4000)  # pages; `shrink` does it sooner, when nobody is waiting
        return db

    def _migrate(self) -> None:
        db = self._writer
        db.transaction_mode = "IMMEDIATE"
        found = db.pragma("user_version")
        if found > FORMAT:
            raise StoreError(f"{self.path} has format {found}; this release reads up to {FORMAT}")
        if found < FORMAT:
            db.execute("PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL")
            with db:  # another process may have got here first, so look again
                for step in _MIGRATIONS[db.pragma("user_version") :]:
                    db.execute(step)
                db.pragma("user_version", FORMAT)
        while db.pragma("journal_mode") != "wal":
            # SQLite skips the busy timeout here when two processes ask at once.
            with suppress(apsw.BusyError):
                if db.pragma("journal_mode", "wal") != "wal":
                    raise StoreError(f"{self.path} is on a file system without write-ahead logs")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except apsw.BusyError as error:
            raise StoreBusy(f"another process is writing to {self.path}; try again") from error
        except (apsw.CorruptError, apsw.NotADBError) as error:
            raise StoreError(f"{self.path} is damaged ({error}); delete it and restart") from error
        except (apsw.FullError, apsw.IOError, apsw.ReadOnlyError, apsw.CantOpenError) as error:
            raise StoreError(f"{self.path}: {error}") from error


def insert_rows(db: apsw.Connection, into: str, rows: Sequence[Row], row: str = "") -> None:
    """In one statement, since each costs a hand-over of Python's global lock."""
    if rows:
        values = ",".join([f"({row or ','.join('?' * len(rows[0]))})"] * len(rows))
        db.execute(f"INSERT INTO {into} VALUES {values}", list(chain.from_iterable(rows)))
