"""Weighted Reciprocal Rank Fusion (Cormack, Clarke and Büttcher, 2009)."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from ctxsieve_retrieval.config import Fusion, Weights

Ranked = dict[int, float]
"""Chunk ids with their scores, best first."""


def ranked(scores: Iterable[tuple[int, float]], most: int | None = None) -> Ranked:
    """Equal scores keep their order."""
    return dict(sorted((item for item in scores if item[1] > 0), key=lambda item: -item[1])[:most])


def fuse(lists: Mapping[str, Ranked], weights: Weights, fusion: Fusion) -> Ranked:
    """Ranks alone cannot tell a close second from a distant one, so `sureness` scales each vote."""
    totals: dict[int, float] = defaultdict(float)
    for name, scores in lists.items():
        weight, sureness = getattr(weights, name), getattr(fusion.sureness, name)
        best = max(scores.values(), default=0.0)
        rank, previous = 0, None
        for place, (id, score) in enumerate(scores.items(), 1):
            if score != previous:  # a tie shares its rank
                rank, previous = place, score
            totals[id] += weight * (score / best) ** sureness / (fusion.k + rank)
    return ranked(totals.items())
