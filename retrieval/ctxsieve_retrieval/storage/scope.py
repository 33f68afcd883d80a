"""The one filter, which every retriever applies before it cuts its list."""

import json
from typing import NamedTuple

import apsw

from ctxsieve_retrieval.chunking import Kind


class Filter(NamedTuple):
    source: str = ""
    """An exact label if there is one, else part of a label in any ASCII case."""
    labels: tuple[str, ...] = ()
    """Exact labels."""
    content_type: str | None = None
    """`code` is source code, fences, diffs, JSON and YAML; `prose` is the rest."""


class Scope(NamedTuple):
    """A filter, resolved to chunk ids."""

    first: int
    last: int
    chunks: int
    """How many chunks the matching sources have."""
    sources: str
    """An SQL condition on `chunks`, or empty if every chunk from `first` to `last` passes."""
    kinds: str
    """Likewise."""
    key: tuple[int, ...]
    """Differs whenever the matching sources do."""
    is_everything: bool = False

    def on_chunks(self) -> str:
        return " AND ".join(filter(None, (self._range("id"), self.sources, self.kinds)))

    def on_index(self, table: str) -> str:
        """The condition for an FTS5 table whose row ids are chunk ids."""
        checks = " AND ".join(filter(None, (self.sources, self.kinds)))
        probe = f" AND EXISTS (SELECT 1 FROM chunks WHERE id = {table}.rowid AND {checks})"
        return self._range("rowid") + (probe if checks else "")

    def _range(self, column: str) -> str:
        return f"{column} BETWEEN {self.first} AND {self.last}"


def resolve(db: apsw.Connection, wanted: Filter) -> Scope:
    conditions = ["1"]
    if wanted.labels:
        conditions.append("label IN (SELECT value FROM json_each(:labels))")
    if wanted.source:
        exact = db.execute("SELECT 1 FROM sources WHERE label = ?", (wanted.source,)).get
        conditions.append("label = :source" if exact else "instr(lower(label), lower(:source))")
    first, last, chunks, ids, count, newest = db.execute(
        "SELECT min(first_chunk), max(last_chunk), sum(last_chunk - first_chunk + 1),"
        f" group_concat(id), count(*), max(id) FROM sources WHERE {' AND '.join(conditions)}",
        {"labels": json.dumps(wanted.labels), "source": wanted.source},
    ).get
    if not count:
        return Scope(0, -1, 0, "", "", ())
    gapless = len(conditions) == 1 or chunks == last - first + 1
    code = f"({Kind.CODE:d}, {Kind.RECORD:d})"
    kinds = {None: "", "code": f"kind IN {code}", "prose": f"kind NOT IN {code}"}
    return Scope(
        first,
        last,
        chunks,
        sources="" if gapless else f"source IN ({ids})",
        kinds=kinds[wanted.content_type],
        key=(count, newest, hash(ids)),
        is_everything=wanted == Filter(),
    )
