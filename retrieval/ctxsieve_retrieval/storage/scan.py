"""Finds text that no word index can, by reading the chunks."""

import json
import re

import apsw

from ctxsieve_retrieval.storage.scope import Extent
from ctxsieve_retrieval.storage.vocabulary import sources_that_may_hold

HASH = re.compile(r"[0-9a-f]{7,}|[0-9A-F]{7,}")
_FEW_CHUNKS = 2000


def chunks_holding(db: apsw.Connection, scope: Extent, text: str, most: int) -> list[int]:
    """Return the ids of the first chunks that have `text` anywhere, in any ASCII case.

    In a large scope, the middle of a hash is looked for only in the newest chunks.
    """
    escaped = re.sub(r"[\\%_]", r"\\\g<0>", text)
    values: dict[str, apsw.SQLiteValue] = {"pattern": f"%{escaped}%", "most": most}
    holds = "CAST(text AS TEXT) LIKE :pattern ESCAPE '\\'"
    if HASH.fullmatch(text) and scope.chunks > _FEW_CHUNKS:
        # A hash is shortened from its end, so the word index finds it by its start.
        starting = f"SELECT rowid FROM terms(:start) WHERE {scope.on_index('terms')}"
        recent = f"SELECT id FROM chunks WHERE {scope.on_chunks()} ORDER BY id DESC"
        rows = db.execute(
            f"SELECT id FROM chunks WHERE id IN ({starting} UNION"
            f" SELECT id FROM ({recent} LIMIT {_FEW_CHUNKS})) AND {holds} LIMIT :most",
            values | {"start": f'"{text[:7]}"*'},
        )
        return [id for (id,) in rows]
    likely = sources_that_may_hold(db, scope, text)
    among = "1" if likely is None else "sources.id IN (SELECT value FROM json_each(:likely))"
    rows = db.execute(
        "SELECT chunks.id FROM sources"
        " CROSS JOIN chunks ON chunks.id BETWEEN first_chunk AND last_chunk"
        f" WHERE {among} AND {scope.on_sources('sources.id')} AND {scope.condition or 1}"
        f" AND {holds} ORDER BY sources.id LIMIT :most",
        values | {"likely": json.dumps(likely)},
    )
    return [id for (id,) in rows]
