"""Tells a real match from the best of many bad ones."""

import math
from collections.abc import Sequence
from enum import Enum, auto
from itertools import groupby

from ctxsieve_retrieval.query.reading import Reading
from ctxsieve_retrieval.ranking.chances import Candidate

# The evidence is the best similarity, and so much of the best coverage. A long query matches less
# closely than a short one, even where it is answered.
_COVERAGE = 0.5
_LENGTH = 0.12
# An unrelated question gets this much by chance, and more for each tenfold of chunks: in the scope
# that the match is from, and in all that was searched.
_CHANCE = 0.18
_IN_SCOPE = 0.13
_IN_ALL = 0.045
_ABSENT_NAME = 0.035  # likewise for each tenfold: the more text lacks a name, the more that says
_MEASURED_UP_TO = 20_000  # chunks; a higher bar would turn real matches away
_MARGIN = 0.06  # this far below chance, a reply still holds the answer too often to cut it short
_FEW = 3  # words; in a longer query, a name that is missing may be a mere detail


class Verdict(Enum):
    GOOD = auto()
    DOUBTFUL = auto()
    WEAK = auto()


def verdict(reading: Reading, candidates: Sequence[Candidate]) -> Verdict:
    """`reading` is that of the whole scope. The candidates of each scope stand together."""
    is_mostly_found = len(reading.absent) * 2 < len(reading.query.tokens)
    if reading.is_lookup and is_mostly_found and not reading.missing:
        return Verdict.GOOD
    scopes = groupby(candidates, lambda candidate: candidate.guess)
    lead = max((_lead_over_chance(list(own)) for _, own in scopes), default=-math.inf)
    lead += _LENGTH * math.log(len(reading.query.tokens))
    lead -= (_IN_ALL + _ABSENT_NAME * reading.names_something_absent) * _decades(reading)
    if lead < -_MARGIN:
        return Verdict.WEAK
    is_asked_in_vain = reading.missing and (reading.is_lookup or len(reading.query.tokens) <= _FEW)
    return Verdict.DOUBTFUL if lead < 0 or is_asked_in_vain else Verdict.GOOD


def _lead_over_chance(candidates: list[Candidate]) -> float:
    covered = max(candidate.focus.covered for candidate in candidates)
    read = [candidate.similarity for candidate in candidates if candidate.similarity is not None]
    similarity = max(read, default=covered)
    chance = _CHANCE + _IN_SCOPE * _decades(candidates[0].reading)
    return similarity + _COVERAGE * covered - chance


def _decades(reading: Reading) -> float:
    return math.log10(min(1 + reading.scope.chunks, _MEASURED_UP_TO))
