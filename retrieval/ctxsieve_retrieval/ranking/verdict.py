"""Tells a real match from the best of many bad ones."""

import math
from collections.abc import Iterable

from ctxsieve_retrieval.ranking.shortlist import Shortlist

# How well the best line matches an unrelated question by chance. It rises with the text searched:
# from about 0.1 in 40 chunks to 0.44 in 16,000.
_CHANCE_PER_DECADE = 0.125
_CHANCE_AT_ONE_CHUNK = -0.09
_MEASURED_UP_TO = 20_000  # chunks; a higher bar would turn real matches away
_MEANING = 0.45  # its least part in the evidence, which otherwise is how much a line covers
_ABSENT_NAME = 1.3  # times as much evidence is asked of a query that names something absent


def is_weak(whole: Shortlist, guessed: Iterable[Shortlist], chunks: int) -> bool:
    """`chunks` is the size of the whole scope."""
    reading, shortlists = whole.reading, [whole, *guessed]
    is_found = len(reading.absent) * 2 < len(reading.query.tokens) and not reading.missing
    if reading.is_lookup and is_found:
        return False
    evidence = max(own.covered for own in shortlists)
    if similarities := [own.similarity for own in shortlists if own.similarity is not None]:
        meaning = _MEANING + (1 - _MEANING) * reading.in_other_words
        evidence += meaning * (max(similarities) - evidence)
    elif reading.is_other_language or (reading.embedder and not reading.is_lookup):
        # Nothing has judged the meaning, and coverage alone undervalues other words.
        evidence *= 1 + reading.in_other_words
    decades = math.log10(min(1 + chunks, _MEASURED_UP_TO))
    chance = _CHANCE_AT_ONE_CHUNK + _CHANCE_PER_DECADE * decades
    return evidence < chance * (_ABSENT_NAME if reading.names_something_absent else 1)
