"""Finds text that no word index can, by reading the chunks."""

import json
import re

import apsw

from ctxsieve_retrieval.storage.scope import Extent
from ctxsieve_retrieval.storage.vocabulary import sources_that_may_hold


def chunks_holding(db: apsw.Connection, scope: Extent, text: str, most: int) -> list[int]:
    """The first that have `text` anywhere, in any ASCII case."""
    likely = sources_that_may_hold(db, scope, text)
    among = "1" if likely is None else "sources.id IN (SELECT value FROM json_each(:likely))"
    escaped = re.sub(r"[\\%_]", r"\\\g<0>", text)
    rows = db.execute(
        "SELECT chunks.id FROM sources"
        " CROSS JOIN chunks ON chunks.id BETWEEN first_chunk AND last_chunk"
        f" WHERE {among} AND {scope.on_sources('sources.id')} AND {scope.condition or 1}"
        " AND CAST(text AS TEXT) LIKE :pattern ESCAPE '\\' ORDER BY sources.id LIMIT :most",
        {"likely": json.dumps(likely), "pattern": f"%{escaped}%", "most": most},
    )
    return [id for (id,) in rows]
