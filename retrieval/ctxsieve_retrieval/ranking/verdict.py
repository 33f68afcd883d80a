"""Tells a real match from the best of many bad ones."""

import math
from collections.abc import Iterable

from ctxsieve_retrieval.ranking.shortlist import Shortlist

# How well the best line matches an unrelated question by chance. It rises with the text searched:
# from about 0.1 in 40 chunks to 0.4 in 16,000.
_CHANCE_PER_DECADE = 0.11
_CHANCE_AT_ONE_CHUNK = -0.06
_MEANING = 0.35  # its part in the evidence; the rest is how much of the query a line covers
_ABSENT_NAME = 0.12  # what it takes from the evidence that the query names something absent


def is_weak(whole: Shortlist, guessed: Iterable[Shortlist], chunks: int) -> bool:
    """`chunks` is the size of the whole scope."""
    reading, shortlists = whole.reading, [whole, *guessed]
    if (
        reading.is_lookup
        and len(reading.absent) * 2 < len(reading.query.tokens)
        and (not reading.missing)
    ):
        return False
    evidence = max(own.covered for own in shortlists)
    if similarities := [own.similarity for own in shortlists if own.similarity is not None]:
        evidence += _MEANING * (max(similarities) - evidence)
    evidence -= _ABSENT_NAME * reading.names_something_absent
    return evidence < _CHANCE_AT_ONE_CHUNK + _CHANCE_PER_DECADE * math.log10(max(1, chunks))
