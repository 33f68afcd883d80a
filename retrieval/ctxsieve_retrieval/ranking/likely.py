"""Which sources a question is likely to be about, when it does not say.

In a large store every word is found somewhere, so a question in other words than its answer's
drowns. Mostly it is about the newest output, or about a source that it mentions. Those are
searched by themselves too, and the evidence decides how much of the reply each search gets.
"""

import math
from collections import defaultdict
from enum import Enum
from itertools import product
from pathlib import PurePath

from ctxsieve_retrieval.query.parsing import bare
from ctxsieve_retrieval.query.reading import Reading
from ctxsieve_retrieval.ranking.focus import names_of
from ctxsieve_retrieval.ranking.shortlist import Shortlist
from ctxsieve_retrieval.storage.sources import Source
from ctxsieve_retrieval.terms import words

CONSIDERED = 100  # of the newest sources; bounds the work in a store of any size
_FEW = 3  # a word that more sources go by, or a larger batch, points at none of them
_ENOUGH_WORDS = 4  # a shorter query needs all that it has

# The log-odds that a guess is right: a prior, less so much for the square of what its best line
# lags behind the best of all. A small lag is to be expected, as the best of more text is better.
_PRIOR = 1.8
_PER_COVERAGE = 13.0
_PER_SIMILARITY = 12.0
_PLAIN_MATCH = 0.7  # coverage, from which the query is evidently in the text's own words
_NOT_CODE = 3.0  # where code is asked for and found, but not in the guessed sources


class Guess(Enum):
    NEWEST = "in the newest output"
    MENTIONED = "in a source that the query mentions"


def guesses(newest: list[Source], reading: Reading) -> dict[Guess, list[Source]]:
    """`newest` are the sources to consider, the newest first."""
    latest = [source for source in newest if source.created == newest[0].created]
    found = {Guess.NEWEST: latest}
    if not reading.is_lookup and (mentioned := _mentioned(newest, reading)) != latest:
        found[Guess.MENTIONED] = mentioned
    most = min(_FEW, len(newest) - 1)
    return {reason: sources for reason, sources in found.items() if 0 < len(sources) <= most}


def _mentioned(sources: list[Source], reading: Reading) -> list[Source]:
    """Those that go by the query's most telling word: `rsync` for `man rsync`."""
    by_word = defaultdict(list)
    for term, source in product(reading.query.terms, sources):
        if _goes_by(source, term.words[0]):
            by_word[term].append(source)
    return min(by_word.values(), key=len, default=[])


def without_names(text: str, sources: list[Source]) -> str:
    """A question to `sources`, less the words that only say that they are meant.

    In "where does gin parse a form", `gin` would only find the project's changelog.
    """
    roots = {source.origin.removesuffix(source.name) for source in sources if source.origin}
    projects = {PurePath(root).name.lower() for root in roots}

    def is_name(word: str) -> bool:
        return word in projects or all(_goes_by(source, word) for source in sources)

    kept = [piece for piece in text.split() if not is_name(bare(piece).lower())]
    return " ".join(kept) if _ENOUGH_WORDS <= len(kept) < len(text.split()) else text


def _goes_by(source: Source, word: str) -> bool:
    names = names_of(source)
    # The first two tests are far quicker than splitting.
    return len(word) > 2 and word in names.lower() and word in words(names)


def could_compete(reading: Reading, whole: Shortlist) -> bool:
    """Sources that lack the query's words need no search, if others plainly match them."""
    is_lookup = whole.reading.is_lookup and not whole.reading.is_other_language
    is_matched = is_lookup or whole.is_settled or whole.covered > _PLAIN_MATCH
    lacking = len(reading.absent) - len(whole.reading.absent)
    return not is_matched or lacking <= len(reading.query.tokens) // 3


def odds(own: Shortlist, whole: Shortlist) -> float:
    """That the answer is in the guessed sources rather than anywhere else."""
    against = _PER_COVERAGE * max(0, whole.covered - own.covered) ** 2
    if own.similarity is not None and whole.similarity is not None:
        against += _PER_SIMILARITY * max(0, whole.similarity - own.similarity) ** 2
    if whole.reading.query.asks_for_code and whole.leads_with_code and not own.leads_with_code:
        against += _NOT_CODE
    return math.exp(_PRIOR - against) if own.chunks else 0.0
