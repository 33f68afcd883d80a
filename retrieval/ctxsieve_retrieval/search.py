"""The one search: candidates from four retrievers, ranked by one fitted model."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from ctxsieve_retrieval.chunking import Kind
from ctxsieve_retrieval.config import Config, Ranking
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
    for candidate, lines, own in zip(
        table.candidates, table.lines, table.probabilities(weights), strict=True
    ):
        id, source, chunk, _, newer_run = candidate
        total, best = float(own.sum()), int(own.argmax())
        shares = ranked(zip(weights, parts[row + best].tolist(), strict=True))
        within = (own / total).tolist()
        hits.append(Hit(id, source, chunk, total, lines, within, best, newer_run, shares, lists))
        row += len(lines)
    if config.ranking.fitted:
        scores = _diversified(hits := sorted(hits, key=lambda hit: -hit.score), config.ranking)
    else:  # The fusion's scores are nearly flat, and so would not do as probabilities.
        scores = [1 / rank**2 for rank in range(1, len(hits) + 1)]
    total = sum(scores)
    hits = [hit._replace(score=score / total) for hit, score in zip(hits, scores, strict=True)]
    return sorted(hits, key=lambda hit: -hit.score)


def _diversified(hits: list[Hit], ranking: Ranking) -> list[float]:
    """Lower the scores of repeats and of a file's further hits. Logs repeat across sources."""
    looks: Counter[tuple[int, bytes]] = Counter()
    files: Counter[str] = Counter()
    scores = []
    for hit in hits:
        source, origin = hit.source.id, hit.source.origin
        look = 0 if hit.chunk.kind == Kind.LOG else source, template(hit.lines[hit.best_line])
        left = ranking.repeat ** looks[look] * ranking.same_file ** files[origin]
        scores.append(hit.score * left)
        looks[look] += 1
        if origin:
            files[origin] += 1
    return scores
