"""Which sources a question is likely to be about, when it does not say.

In a large store every word is found somewhere, so a question in other words than its answer's
drowns. Mostly it is about the newest output, or about a source that it mentions. Those are
searched by themselves too, and the evidence decides how much of the reply each search gets.
"""

import math
from collections import defaultdict
from enum import Enum

import apsw

from ctxsieve_retrieval.ranking.focus import names_of
from ctxsieve_retrieval.ranking.shortlist import Shortlist
from ctxsieve_retrieval.storage.scope import Scope, newest_sources
from ctxsieve_retrieval.storage.sources import Source
from ctxsieve_retrieval.terms import words

_CONSIDERED = 100  # of the newest sources; bounds the work in a store of any size
_FEW = 3  # a word that more sources go by, or a larger batch, points at none of them

# The log-odds that a guess is right: a prior, and so much for each unit by which its best line
# leads the best of all in covering the query, and in meaning.
_NEWEST_PRIOR = 1.5
_OTHER_PRIOR = 0.0
_PER_COVERAGE = 5.0
_PER_COVERAGE_OF_LOOKUP = 15.0  # a look-up is never in other words
_PER_SIMILARITY = 2.0


class Guess(Enum):
    NEWEST = "in the newest output"
    MENTIONED = "in a source that the query mentions"
    RERUN = "in the newest run of its command"


def guesses(db: apsw.Connection, scope: Scope, whole: Shortlist) -> dict[Guess, list[Source]]:
    """Each with other sources than the rest."""
    sources = newest_sources(db, scope, _CONSIDERED)
    if len(sources) < 2:
        return {}
    # The best match may be one of many old runs, which have crowded out the newest.
    leader = next(iter(whole.chunks.values()), None)
    newer_run = leader and whole.newer_runs.get(leader[0].id)
    found = {
        Guess.NEWEST: [source for source in sources if source.created == sources[0].created],
        Guess.RERUN: [source for source in sources if source.label == newer_run],
        Guess.MENTIONED: _mentioned(sources, whole),
    }
    distinct: dict[Guess, list[Source]] = {}
    for guess, own in found.items():
        if 0 < len(own) <= min(_FEW, len(sources) - 1) and own not in distinct.values():
            distinct[guess] = own
    return distinct


def _mentioned(sources: list[Source], whole: Shortlist) -> list[Source]:
    """Those that go by the query's most telling word: `rsync` for `man rsync`."""
    asked = {word for term in whole.reading.query.terms for word in term.words if len(word) > 2}
    by_word = defaultdict(list)
    for source in sources:
        names = names_of(source)
        if any(word in names.lower() for word in asked):  # far quicker than splitting them all
            for word in sorted(asked.intersection(words(names))):
                by_word[word].append(source)
    return min(by_word.values(), key=len, default=[])


def odds(guess: Guess, own: Shortlist, whole: Shortlist) -> float:
    """That the answer is in the guessed sources rather than anywhere else."""
    prior = _NEWEST_PRIOR if guess is Guess.NEWEST else _OTHER_PRIOR
    per_coverage = _PER_COVERAGE_OF_LOOKUP if whole.reading.is_lookup else _PER_COVERAGE
    lead = per_coverage * (own.covered - whole.covered)
    if own.similarity is not None and whole.similarity is not None:
        lead += _PER_SIMILARITY * (own.similarity - whole.similarity)
    return math.exp(prior + lead) if own.chunks else 0.0
