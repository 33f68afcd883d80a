"""The one search: candidates from four retrievers, ranked by one fitted model."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from ctxsieve_retrieval.chunking import Kind
from ctxsieve_retrieval.config import Config
from ctxsieve_retrieval.models.embedding import Embedder
from ctxsieve_retrieval.models.encoder import Encoder
from ctxsieve_retrieval.plugins import Ranked, Reranker, is_name, load
from ctxsieve_retrieval.query.analysis import Query
from ctxsieve_retrieval.query.tally import MAX_WORDS, tally
from ctxsieve_retrieval.ranking.candidates import candidates
from ctxsieve_retrieval.ranking.fusion import ranked
from ctxsieve_retrieval.ranking.model import Table, no_answer, tabulate, weighted
from ctxsieve_retrieval.result import Hit, Result
from ctxsieve_retrieval.terms import template


class Models(NamedTuple):
    """Without any of them, the search is lexical."""

    embedder: Embedder | None = None
    encoder: Encoder | None = None
    reranker: Reranker | None = None
    """It rescores in place of the encoder."""


def reranker_of(config: Config, models: Models) -> Reranker | None:
    if is_name(config.plugins.reranker):
        plugin: Reranker = load(config.plugins.reranker)
        return plugin
    return models.reranker or (partial(_cosines, models.encoder) if models.encoder else None)


def _cosines(encoder: Encoder, query: str, passages: Sequence[str]) -> list[float]:
    asked = encoder.encode_query(query)
    return [float(vector @ asked) for vector in encoder.encode(passages)]


def search(query: Query, reranker: Reranker | None) -> Result:
    found, lists = candidates(query)
    hits, doubt = [], 1.0
    if found:
        table = tabulate(query, found, lists, reranker)
        hits, doubt = _hits(table, lists, query.config), no_answer(query, table)
    # Under a sentence about code or prose, a count of matches would only invite another call.
    is_counted = hits and (
        len(query.text.split()) <= MAX_WORDS or hits[0].chunk.kind in (Kind.LOG, Kind.ROWS)
    )
    return Result(
        hits,
        {token.text: fix.text for token, fix in query.corrections.items()},
        query.missing,
        query.fragments,
        doubt,
        # The model cannot judge a language that it does not know.
        doubt >= query.config.ranking.no_answer and not (hits and query.is_other_language),
        query.is_other_language,
        tally(query) if is_counted else None,
        lists,
    )


def _hits(table: Table, lists: Mapping[str, Ranked], config: Config) -> list[Hit]:
    weights = config.weights[table.fit]
    parts = weighted(table.features, weights)
    parts -= parts.mean(axis=0)
    hits, row = [], 0
    for rank, (candidate, lines, own) in enumerate(
        zip(table.candidates, table.lines, table.probabilities(weights), strict=True), 1
    ):
        id, source, chunk, _, newer_run = candidate
        within, best = (own / own.sum()).tolist(), int(own.argmax())
        # The fusion's scores are nearly flat, and so would not do as probabilities.
        total = float(own.sum()) if config.ranking.fitted else 1 / rank**2
        shares = ranked(zip(weights, parts[row + best].tolist(), strict=True))
        hits.append(
            Hit(id, source, chunk, total, total, lines, within, best, newer_run, shares, lists)
        )
        row += len(lines)
    if config.ranking.fitted:
        hits = _held_back(hits, config.ranking.repeat, _look)
    total = sum(hit.score for hit in hits)
    hits = [hit._replace(score=hit.score / total, probability=hit.score / total) for hit in hits]
    if config.ranking.fitted:
        hits = _held_back(hits, config.ranking.same_file, lambda hit: hit.source.origin or hit.id)
    return hits


def _held_back(hits: list[Hit], factor: float, group: Callable[[Hit], object]) -> list[Hit]:
    """Multiply each score by `factor` once for each better hit of its group, and sort again."""
    better: Counter[object] = Counter()
    lowered = []
    for hit in sorted(hits, key=lambda hit: -hit.score):
        lowered.append(hit._replace(score=hit.score * factor ** better[key := group(hit)]))
        better[key] += 1
    return sorted(lowered, key=lambda hit: -hit.score)


def _look(hit: Hit) -> tuple[int, bytes]:
    """Repeats look the same. A log's lines also repeat across sources."""
    return 0 if hit.chunk.kind == Kind.LOG else hit.source.id, template(hit.lines[hit.best_line])
