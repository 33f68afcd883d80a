"""A fusion to set beside the built-in Reciprocal Rank Fusion."""

from collections import defaultdict
from collections.abc import Mapping

from ctxsieve_retrieval.plugins import Ranked
from ctxsieve_retrieval.ranking.fusion import ranked

_FLOOR = 1e-6  # A fusion's scores must be above zero.


def convex(lists: Mapping[str, Ranked], weights: Mapping[str, float], k: float) -> Ranked:
    """The weighted mean of the lists' scores, each list scaled to run from 0 to 1."""
    totals: dict[int, float] = defaultdict(lambda: _FLOOR)
    for name, scores in lists.items():
        low, high = min(scores.values(), default=0), max(scores.values(), default=0)
        for id, score in scores.items():
            scaled = (score - low) / (high - low) if high > low else 1
            totals[id] += scaled * weights[name] / sum(weights.values())
    return ranked(totals.items())
