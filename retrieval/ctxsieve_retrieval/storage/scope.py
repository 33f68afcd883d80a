"""The one filter, which every retriever applies before it cuts its list."""

import json
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import apsw

from ctxsieve_retrieval.chunking import Kind
from ctxsieve_retrieval.storage.sources import Source

_MAX_COUNTED = 2000  # With more sources than this, the number of chunks is estimated.
_FEW = 3  # More sources than this, stored together, are a folder and not an output.
_RECENT = 20  # The newest output is looked for among this many sources.
_SAMPLED = 50
_MAX_COMMAND = 200  # A longer command is a script, and no longer a name for its output.
_ANY_COPY = "SELECT count(*) > count(DISTINCT origin) FROM sources WHERE origin != ''"
_NO_COPY = """NOT EXISTS (
    SELECT 1 FROM sources AS own JOIN sources AS later ON later.origin = own.origin
    WHERE own.id = chunks.source AND later.origin != '' AND later.id > own.id
)"""


class Filter(NamedTuple):
    source: str = ""
    """An exact label if there is one, else part of a label in any ASCII case."""
    labels: tuple[str, ...] = ()
    """Exact labels."""
    content_type: str | None = None
    """`code` is source code, fences, diffs, JSON and YAML; `prose` is the rest."""
    background: str = ""
    """Sources whose labels start so are written all the time, and never count as the newest."""
    one_per_origin: bool = False
    """Sources with the same `origin` are copies, of which only the last stored passes."""
    origin: str = ""
    """Only sources with this `origin`, or with one that lies below it as in a path."""


class Extent(NamedTuple):
    """A filter, resolved to ids."""

    first: int
    last: int
    """No chunk outside these ids passes."""
    chunks: int
    """About how many chunks the matching sources have."""
    sources: tuple[int, ...] | None
    """None stands for all sources."""
    condition: str = ""
    """An SQL condition that a row of `chunks` must also meet, or nothing."""
    background: str = ""

    @property
    def is_one_source(self) -> bool:
        return self.sources is not None and len(self.sources) == 1

    def on_sources(self, column: str = "id") -> str:
        return "1" if self.sources is None else f"{column} IN ({','.join(map(str, self.sources))})"

    def on_chunks(self) -> str:
        return " AND ".join([self._range("id"), *self._checks()])

    def on_index(self, table: str) -> str:
        """The condition for an FTS5 table whose row ids are chunk ids."""
        checks = " AND ".join(self._checks())
        probe = f" AND EXISTS (SELECT 1 FROM chunks WHERE id = {table}.rowid AND {checks})"
        return self._range("rowid") + (probe if checks else "")

    def _range(self, column: str) -> str:
        return f"{column} BETWEEN {self.first} AND {self.last}"

    def _checks(self) -> list[str]:
        has_gaps = self.sources is not None and self.chunks < self.last - self.first + 1
        return list(filter(None, [self.on_sources("source") if has_gaps else "", self.condition]))


def resolve(db: apsw.Connection, wanted: Filter) -> Extent:
    code = f"({Kind.CODE:d}, {Kind.RECORD:d})"
    by_type = {None: "", "code": f"kind IN {code}", "prose": f"kind NOT IN {code}"}
    kinds = by_type[wanted.content_type]
    conditions = []
    if wanted.labels:
        conditions.append("label IN (SELECT value FROM json_each(:labels))")
    if wanted.origin:  # The character "0" sorts directly after the slash.
        conditions.append(
            "origin != '' AND origin >= :origin AND origin < :origin || '0'"
            " AND substr(origin, length(:origin) + 1, 1) IN ('', '/')"
        )
    if wanted.source:
        exact = db.execute("SELECT 1 FROM sources WHERE label = ?", (wanted.source,)).get
        conditions.append("label = :source" if exact else "instr(lower(label), lower(:source))")
    if not conditions:
        has_copies = wanted.one_per_origin and db.execute(_ANY_COPY).get
        condition = " AND ".join(filter(None, [kinds, _NO_COPY if has_copies else ""]))
        return _everything(db)._replace(condition=condition, background=wanted.background)
    same = "coalesce(nullif(origin, ''), id)" if wanted.one_per_origin else "id"
    rows = db.execute(
        f"SELECT max(id), first_chunk, last_chunk FROM sources WHERE {' AND '.join(conditions)}"
        f" GROUP BY {same} ORDER BY 1",
        {"labels": json.dumps(wanted.labels), "source": wanted.source, "origin": wanted.origin},
    )
    return _spanning(rows, kinds)._replace(background=wanted.background)


def _everything(db: apsw.Connection) -> Extent:
    """Span the whole store without reading every source, since there may be very many."""
    first, last, sources, chunks = db.execute(
        "SELECT (SELECT min(id) FROM chunks), (SELECT max(id) FROM chunks), count(*), sum(size)"
        " FROM (SELECT last_chunk - first_chunk + 1 AS size FROM sources LIMIT ?)",
        (_MAX_COUNTED,),
    ).get
    if not sources:
        return Extent(0, -1, 0, None)
    # Ids overstate the number, since deleted sources leave gaps.
    return Extent(first, last, chunks if sources < _MAX_COUNTED else last - first + 1, None)


def narrowed(scope: Extent, sources: Sequence[Source]) -> Extent:
    return _spanning([(s.id, s.first_chunk, s.last_chunk) for s in sources], scope.condition)


def newest_sources(db: apsw.Connection, scope: Extent, most: int) -> list[Source]:
    """Return the sources in scope, the newest first."""
    rows = db.execute(
        f"SELECT * FROM sources WHERE {scope.on_sources()} AND (?1 = '' OR instr(label, ?1) != 1)"
        " ORDER BY sequence DESC LIMIT ?2",
        (scope.background, most),
    )
    return list(map(Source._make, rows))


def newest_output(db: apsw.Connection, scope: Extent) -> list[Source]:
    """Return the sources that were stored last and together, unless they are many or all.

    A folder's files are stored again whenever they are edited, so they do not count.
    """

    @cache
    def is_folder(root: str) -> bool:
        inside = "SELECT 1 FROM sources WHERE origin != '' AND origin BETWEEN ?1 AND ?1 || ?2"
        return bool(db.execute(f"{inside} LIMIT 1 OFFSET {_FEW}", (root, "\U0010ffff")).get)

    recent = newest_sources(db, scope, _RECENT)
    outputs = [s for s in recent if not (s.origin and is_folder(s.origin.removesuffix(s.name)))]
    newest = [source for source in outputs if source.created == outputs[0].created]
    return newest if len(newest) <= min(_FEW, len(recent) - 1) else []


def is_mostly_code(db: apsw.Connection, scope: Extent) -> bool:
    """Whether most of a sample of the chunks in scope are the code of a project's files."""
    sample = range(scope.first, scope.last + 1, 1 + (scope.last - scope.first + 1) // _SAMPLED)
    is_most = db.execute(
        "SELECT avg(kind = ? AND origin != '') > 0.5"
        " FROM chunks JOIN sources ON sources.id = source"
        f" WHERE chunks.id IN (SELECT value FROM json_each(?)) AND {scope.on_sources('source')}",
        (Kind.CODE, json.dumps([*sample])),
    )
    return bool(is_most.get)


def names_of(source: Source) -> str:
    """Return what a query may call a source: its path in the project, its command or its label."""
    return source.name if source.origin else source.command[:_MAX_COMMAND] or source.label


def newer_run(db: apsw.Connection, source: Source) -> str:
    """Return the label of the last run of the same command in the same folder, if it is newer."""
    if not source.command:
        return ""
    label: str | None = db.execute(
        "SELECT label FROM sources WHERE command = ? AND command != '' AND folder = ?"
        " AND sequence > ? ORDER BY sequence DESC LIMIT 1",
        (source.command, source.folder, source.sequence),
    ).get
    return label or ""


def _spanning(sources: Iterable[Sequence[int]], condition: str) -> Extent:
    """Make an extent from each source's id, first chunk and last chunk."""
    if not (columns := list(zip(*sources, strict=True))):
        return Extent(0, -1, 0, ())
    ids, firsts, lasts = columns
    return Extent(min(firsts), max(lasts), sum(lasts) - sum(firsts) + len(ids), ids, condition)
