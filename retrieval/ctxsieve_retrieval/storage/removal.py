"""Takes sources out of the store and its indexes. This needs no model."""

from collections.abc import Iterable

import apsw

from ctxsieve_retrieval.storage.sources import Source


def remove(db: apsw.Connection, sources: Iterable[Source]) -> None:
    between = "SELECT id FROM chunks WHERE id BETWEEN ? AND ?"
    for source in sources:
        ids = (source.first_chunk, source.last_chunk)
        for model in source.model.split():
            db.execute(
                "DELETE FROM embeddings WHERE model = ? AND chunk BETWEEN ? AND ?", (model, *ids)
            )
        db.execute(f"DELETE FROM terms WHERE rowid IN ({between})", ids)
        db.execute("DELETE FROM vocabulary WHERE rowid BETWEEN ? AND ?", ids)
        db.execute("DELETE FROM chunks WHERE id BETWEEN ? AND ?", ids)
        db.execute("DELETE FROM unlisted WHERE source = ?", (source.id,))
        db.execute("DELETE FROM sources WHERE id = ?", (source.id,))


def remove_all(db: apsw.Connection) -> None:
    """Empty the store, which is many times faster than removing each source."""
    db.execute(
        "DELETE FROM sources; DELETE FROM chunks; DELETE FROM vocabulary; DELETE FROM embeddings;"
        "DELETE FROM unlisted; INSERT INTO terms (terms) VALUES ('delete-all')"
    )


def compact(db: apsw.Connection) -> None:
    """Rewrite the full-text indexes, which keep deleted words until then."""
    if not db.execute("SELECT 1 FROM sources LIMIT 1").get:
        remove_all(db)
    db.execute("INSERT INTO terms (terms) VALUES ('optimize')")
    db.execute("INSERT INTO vocabulary (vocabulary) VALUES ('rebuild')")
