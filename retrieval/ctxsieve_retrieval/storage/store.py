"""The SQLite file: its two connections, its transactions and its erasure."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

import apsw

from ctxsieve_retrieval.storage.removal import compact
from ctxsieve_retrieval.storage.schema import FORMAT, MIGRATIONS

WRITE_WAIT = 30.0  # The largest source is indexed in fewer seconds than this.
_PAGE_BYTES = 16384
_CANNOT_WRITE = (apsw.FullError, apsw.IOError, apsw.ReadOnlyError, apsw.CantOpenError)

Row = Sequence[int | float | str | bytes | None]


class StoreError(Exception):
    """The store cannot be used. The message names the cause."""


class StoreBusy(StoreError):
    """Another writer holds the store."""


class StoreDamaged(StoreError):
    """The file is no longer a whole database."""


class Store:
    """Safe to share between threads and processes. A reader never waits for a writer.

    Where the file cannot be written, as in a sandbox or on a full disk, it can still be read.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        with suppress(FileExistsError):
            path.touch(mode=0o600, exist_ok=False)  # SQLite's side files inherit the mode.
        self._read_lock, self._write_lock = threading.RLock(), threading.RLock()
        self._inode = path.stat().st_ino
        self._cannot_write: apsw.Error | None = None
        with self._explained():
            try:
                self._writer = _connect(str(path))
                self._migrate()
                self._reader = _connect(str(path))
            except _CANNOT_WRITE as error:
                self._cannot_write = error
                self._reader = self._writer = self._connect_to_read()

    def close(self) -> None:
        self._reader.close()
        self._writer.close()

    @property
    def needs_reopening(self) -> bool:
        """Whether the file has been replaced, or may have become writable."""
        try:
            return bool(self._cannot_write) or self.path.stat().st_ino != self._inode
        except FileNotFoundError:
            return True

    @contextmanager
    def reading(self) -> Iterator[apsw.Connection]:
        """Give a connection that sees one unchanging state of the store."""
        with self._read_lock, self._explained(), self._reader:
            self._format(self._reader)
            yield self._reader

    @contextmanager
    def writing(self, wait: float = WRITE_WAIT) -> Iterator[apsw.Connection]:
        """A transaction: all of it is stored, or none. An inner one joins the outer."""
        with self._turn_to_write(wait) as db, db:
            self._format(db)
            yield db

    def used_bytes(self) -> int:
        with self.reading() as db:
            pages = db.pragma("page_count") - db.pragma("freelist_count")
            return int(pages * db.pragma("page_size"))

    def shrink(self) -> None:
        """Give free pages and the write-ahead log back to the disk, if that can be done now."""
        with suppress(StoreError), self._turn_to_write(0) as db:
            if db.pragma("freelist_count"):
                db.execute("PRAGMA incremental_vacuum").fetchall()
            # The passive pass does the copying without keeping other writers out.
            db.execute("PRAGMA wal_checkpoint(PASSIVE); PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

    def erase_deleted(self, wait: float = WRITE_WAIT) -> None:
        """Leave no trace of deleted text in any of the store's files."""
        with self._turn_to_write(wait) as db:
            with db:
                compact(db)
            db.execute("VACUUM")
            if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]:
                raise apsw.BusyError

    def erase_without_room(self, delete: Callable[[apsw.Connection], None]) -> None:
        """Erase on a full disk: apply `delete` to a copy in memory, which replaces the file."""
        with self.reading() as db, closing(_upgraded_in_memory(db)) as copy:
            delete(copy)
            compact(copy)
            copy.execute("VACUUM")
            content = copy.serialize("main")
        destroy(self.path)
        self.path.touch(mode=0o600)
        self.path.write_bytes(content)

    @contextmanager
    def _turn_to_write(self, wait: float) -> Iterator[apsw.Connection]:
        with self._explained():
            if self._cannot_write:
                raise self._cannot_write
            if not self._write_lock.acquire(timeout=wait):
                raise apsw.BusyError
            try:
                self._writer.set_busy_timeout(int(wait * 1000))
                yield self._writer
            except apsw.SQLError as error:  # A full disk can show as this in a rollback.
                raise StoreError(f"cannot write to {self.path}: {error}") from error
            finally:
                self._write_lock.release()

    def _migrate(self) -> None:
        db = self._writer
        db.transaction_mode = "IMMEDIATE"
        if not (found := self._format(db)):
            # An empty store is not worth nine waits for the disk.
            db.pragma("synchronous", "off")
            db.execute(f"PRAGMA page_size = {_PAGE_BYTES}; PRAGMA auto_vacuum = INCREMENTAL")
        while db.pragma("journal_mode") != "wal":
            # SQLite skips the busy timeout here when two processes ask at once.
            with suppress(apsw.BusyError):
                if db.pragma("journal_mode", "wal") != "wal":
                    raise StoreError(f"{self.path} is on a file system without write-ahead logs")
        db.pragma("synchronous", "normal")
        if found < FORMAT:
            _upgrade(db)

    def _connect_to_read(self) -> apsw.Connection:
        log = Path(f"{self.path}-wal")
        # Without a log, the file is all there is, and `immutable` spares SQLite from making one.
        mode = "mode=ro" if log.exists() and log.stat().st_size else "immutable=1"
        db = _connect(f"{self.path.absolute().as_uri()}?{mode}", apsw.SQLITE_OPEN_URI)
        return db if self._format(db) == FORMAT else _upgraded_in_memory(db)

    def _format(self, db: apsw.Connection) -> int:
        """Every transaction asks, since a newer release may migrate the store at any time."""
        if (found := int(db.pragma("user_version"))) > FORMAT:
            raise StoreError(
                f"{self.path} has format {found}; this release reads up to {FORMAT}."
                " If ctxsieve has been upgraded, restart the agent"
            )
        return found

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except apsw.BusyError as error:
            raise StoreBusy(f"another process is writing to {self.path}; try again") from error
        except (apsw.CorruptError, apsw.NotADBError) as error:
            raise StoreDamaged(f"{self.path} is damaged ({error}); purge or delete it") from error
        except _CANNOT_WRITE as error:
            raise StoreError(f"{self.path}: {error}") from error


def destroy(path: Path) -> None:
    """Delete a store's files. They are emptied first, as other processes may hold them open."""
    for file in (f"{path}-wal", path):
        with suppress(FileNotFoundError):
            os.truncate(file, 0)
    for ending in ("-wal", "-shm", "-journal", ""):
        Path(f"{path}{ending}").unlink(missing_ok=True)


def insert_rows(db: apsw.Connection, into: str, rows: Sequence[Row]) -> None:
    """Insert the rows in one statement, since each statement has to regain Python's global lock."""
    if rows:
        values = ",".join([f"({','.join('?' * len(rows[0]))})"] * len(rows))
        db.execute(f"INSERT INTO {into} VALUES {values}", list(chain.from_iterable(rows)))


def _connect(name: str, flags: int = 0) -> apsw.Connection:
    flags |= apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE
    db = apsw.Connection(name, flags, statementcachesize=30)
    db.set_busy_timeout(int(WRITE_WAIT * 1000))
    db.enable_load_extension(True)
    db.load_extension(_vector_extension())
    db.enable_load_extension(False)
    db.execute("PRAGMA cache_size = -8000")
    db.wal_autocheckpoint(4000)  # `shrink` does it sooner, when nobody is waiting.
    return db


def _vector_extension() -> str:
    """Find the extension without importing `sqlite_vec`, which would load NumPy for a mere read."""
    package = find_spec("sqlite_vec")
    if not (package and package.origin):
        raise StoreError("sqlite-vec is not installed")
    return os.path.join(os.path.dirname(package.origin), "vec0")


def _upgrade(db: apsw.Connection) -> None:
    with db:  # Another process may have got here first, so the format is read inside.
        db.execute("".join(MIGRATIONS[db.pragma("user_version") :]))
        db.pragma("user_version", FORMAT)


def _upgraded_in_memory(db: apsw.Connection) -> apsw.Connection:
    copy = _connect(":memory:")
    copy.pragma("page_size", _PAGE_BYTES)
    with copy.backup("main", db, "main") as backup:
        backup.step()
    _upgrade(copy)
    return copy
