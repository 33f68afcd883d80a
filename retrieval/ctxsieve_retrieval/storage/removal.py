"""Takes sources out of the store and its indexes. This needs no model."""

from collections.abc import Iterable

import apsw

from ctxsieve_retrieval.storage.sources import Source


def remove(db: apsw.Connection, sources: Iterable[Source]) -> None:
    tables = vector_tables(db)
    between = "SELECT id FROM chunks WHERE id BETWEEN ? AND ?"
    for source in sources:
        ids = (source.first_chunk, source.last_chunk)
        for model in source.model.split():
            chunks = db.execute(between, ids).fetchall()
            db.executemany(f"DELETE FROM {tables[model]} WHERE rowid = ?", chunks)
        db.execute(f"DELETE FROM terms WHERE rowid IN ({between})", ids)
        db.execute("DELETE FROM vocabulary WHERE rowid BETWEEN ? AND ?", ids)
        db.execute("DELETE FROM chunks WHERE id BETWEEN ? AND ?", ids)
        db.execute("DELETE FROM sources WHERE id = ?", (source.id,))


def remove_all(db: apsw.Connection) -> None:
    """Many times faster than one source after another."""
    db.execute(
        "DELETE FROM sources; DELETE FROM chunks; DELETE FROM vocabulary;"
        "INSERT INTO terms (terms) VALUES ('delete-all')"
    )
    for model in vector_tables(db):
        drop_vectors(db, model)


def compact(db: apsw.Connection) -> None:
    """Rewrite the full-text indexes, which keep deleted words until then."""
    if not db.execute("SELECT 1 FROM sources LIMIT 1").get:
        remove_all(db)
    db.execute("INSERT INTO terms (terms) VALUES ('optimize')")
    db.execute("INSERT INTO vocabulary (vocabulary) VALUES ('rebuild')")


def vector_tables(db: apsw.Connection) -> dict[str, str]:
    """By the model's fingerprint, oldest first."""
    return dict(db.execute("SELECT model, vector_table FROM vector_model ORDER BY rowid"))


def drop_vectors(db: apsw.Connection, model: str) -> None:
    db.execute(f"DROP TABLE {vector_tables(db)[model]}")
    db.execute("DELETE FROM vector_model WHERE model = ?", (model,))
    db.execute("UPDATE sources SET model = trim(replace(model, ?, ''))", (model,))
