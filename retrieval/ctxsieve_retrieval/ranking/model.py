"""The second stage: a linear model with a softmax over all candidates' lines."""

import math
from collections.abc import Mapping
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctxsieve_retrieval.chunking import Kind
from ctxsieve_retrieval.chunking.lines import lines_of
from ctxsieve_retrieval.plugins import Ranked, Reranker
from ctxsieve_retrieval.query.analysis import Query
from ctxsieve_retrieval.ranking.candidates import Candidate
from ctxsieve_retrieval.ranking.features import Features, chunk_features
from ctxsieve_retrieval.ranking.lines import line_features
from ctxsieve_retrieval.ranking.rescoring import rescorer_features


class Table(NamedTuple):
    """What the model is given: a row for each line of the shortlisted candidates."""

    candidates: list[Candidate]
    lines: list[list[bytes]]
    features: Features
    fit: str
    """The name of the weights that suit these features."""

    def probabilities(self, weights: Mapping[str, float]) -> list[NDArray[np.float64]]:
        """For each candidate, how likely each of its lines is to be the answer, if any is."""
        scores = weighted(self.features, weights).sum(axis=1)
        odds = np.exp(np.maximum(scores - scores.max(), -500))
        return np.split(odds / odds.sum(), list(accumulate(map(len, self.lines[:-1]))))


def weighted(features: Features, weights: Mapping[str, float]) -> NDArray[np.float64]:
    """Return a column for each weighted feature. The sum of a row is its log-odds."""
    return np.array([features[name] * weight for name, weight in weights.items()], float).T


def tabulate(
    query: Query,
    candidates: list[Candidate],
    lists: Mapping[str, Ranked],
    reranker: Reranker | None,
) -> Table:
    """The cheap features choose whose lines are read, and those choose what is rescored."""
    ranking = query.config.ranking
    fit = "no_rescore" if query.needs_meaning else "lookup" if query.is_lookup else "bm25"
    features = chunk_features(query, candidates, lists)
    order = np.arange(len(candidates))
    if ranking.fitted:
        scores = weighted(features, query.config.weights["shortlist"]).sum(axis=1)
        order = np.argsort(-scores, kind="stable")
    sizes = np.array([len(candidates[at].chunk.text) for at in order])
    is_newest = features["newest"][order] > 0
    # The newest output and the rest have a budget each, so that neither crowds the other out.
    taken = np.where(is_newest, (sizes * is_newest).cumsum(), (sizes * ~is_newest).cumsum())
    order = order[taken - sizes < ranking.scored_bytes]
    shortlist = [candidates[at] for at in order]
    lines = [lines_of(candidate.chunk) for candidate in shortlist]
    rows = order.repeat(list(map(len, lines)))
    features = {name: values[rows] for name, values in features.items()}
    table = Table(shortlist, lines, features | line_features(query, shortlist, lines), fit)
    return _refined(query, table, reranker) if ranking.fitted and fit != "lookup" else table


def _refined(query: Query, table: Table, reranker: Reranker | None) -> Table:
    """Choose the last fit by the likeliest chunk, and add the rescorer's features if they help."""
    probabilities = table.probabilities(query.config.weights[table.fit])
    totals = [own.sum() for own in probabilities]
    leader = table.candidates[int(np.argmax(totals))]
    # In a project's code, paths and names already tell what the rescorer would.
    if leader.chunk.kind == Kind.CODE and leader.source.origin:
        return table._replace(fit="code") if query.needs_meaning else table
    if reranker and max(totals) < query.config.ranking.settled and query.needs_transformer:
        chunks = [candidate.chunk for candidate in table.candidates]
        if more := rescorer_features(query, reranker, chunks, table.lines, probabilities):
            return table._replace(features=table.features | more, fit="hybrid")
    return table


def evidence(query: Query, features: Features) -> dict[str, float]:
    """Return the inputs of the no-answer model: each feature's maximum, and facts of the query."""
    found = {name: float(values.max()) for name, values in features.items()}
    names = [token for token in query.absent if not query.is_ordinary(token)]
    return found | {
        "bias": 1.0,
        "scope_size": math.log(1 + min(query.scope.chunks, 20_000)),
        "query_length": math.log(len(query.tokens)),
        "absent_words": len(query.absent) / len(query.tokens),
        "absent_name": float(bool(names)),
        "lookup": float(query.is_lookup),
    }


def no_answer(query: Query, table: Table) -> float:
    """The probability that nothing in scope answers."""
    if query.is_hopeless:
        return 1.0
    weights = query.config.weights[f"{table.fit}_no_answer"]
    found = evidence(query, table.features)
    log_odds = sum(weight * found[name] for name, weight in weights.items())
    return (1 + math.tanh(log_odds / 2)) / 2
