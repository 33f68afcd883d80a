"""Weighted Reciprocal Rank Fusion (Cormack, Clarke and Büttcher, 2009)."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from operator import itemgetter
from typing import TypeVar

from ctxsieve_retrieval.plugins import Ranked

_Key = TypeVar("_Key")


def ranked(scores: Iterable[tuple[_Key, float]], most: int | None = None) -> dict[_Key, float]:
    """Sort by score, the highest first. Equal scores keep their order."""
    return dict(sorted(scores, key=itemgetter(1), reverse=True)[:most])


def reciprocal_rank(lists: Mapping[str, Ranked], weights: Mapping[str, float], k: float) -> Ranked:
    totals: dict[int, float] = defaultdict(float)
    for name, scores in lists.items():
        for rank, id in enumerate(scores, 1):
            totals[id] += weights[name] / (k + rank)
    return ranked(totals.items())
