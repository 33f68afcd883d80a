"""The first stage: the retrievers' lists are fused into a set of candidates."""

from functools import cache, partial
from typing import NamedTuple

from ctxsieve_retrieval.chunking import Chunk
from ctxsieve_retrieval.plugins import Ranked, load
from ctxsieve_retrieval.query.analysis import Query
from ctxsieve_retrieval.ranking.fusion import ranked, reciprocal_rank
from ctxsieve_retrieval.ranking.retrievers import BUILT_IN
from ctxsieve_retrieval.storage.chunks import chunks_by_id
from ctxsieve_retrieval.storage.scope import Extent, narrowed, newer_run
from ctxsieve_retrieval.storage.sources import Source


class Candidate(NamedTuple):
    id: int
    source: Source
    chunk: Chunk
    is_newest: bool
    newer_run: str


def candidates(query: Query) -> tuple[list[Candidate], dict[str, Ranked]]:
    """The candidates in the fusion's order, and each list that led to them.

    Most questions are about the newest output. In a large store every word is found somewhere, so
    that output would drown if it were not also searched by itself.
    """
    db, newest, depth = query.db, query.newest, query.config.fusion.depth
    lists = _lists(query, query.scope, depth)
    if newest:
        for name, scores in _lists(query, narrowed(query.scope, newest), depth // 2).items():
            lists[name] = ranked((lists[name] | scores).items())
    chunks = chunks_by_id(db, lists["fusion"])
    newer = cache(partial(newer_run, db))
    found = []
    for id in lists["fusion"]:
        source, chunk = chunks[id]
        found.append(Candidate(id, source, chunk, source in newest, newer(source)))
    return found, lists


def _lists(query: Query, scope: Extent, depth: int) -> dict[str, Ranked]:
    fusion, plugin = query.config.fusion, query.config.plugins.fusion
    used = [name for name, weight in fusion.weights.items() if weight]
    lists = {name: (BUILT_IN.get(name) or load(name))(query, scope, depth) for name in used}
    fused = (load(plugin) if plugin else reciprocal_rank)(lists, fusion.weights, fusion.k)
    if plugin and min(fused.values(), default=1) <= 0:
        raise ValueError(f"the fusion {plugin} must give scores above 0")
    return lists | {"fusion": ranked(fused.items(), depth)}
