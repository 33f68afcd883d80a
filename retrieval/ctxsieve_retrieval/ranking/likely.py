"""Which sources a question is likely to be about, when it does not say.

In a large store every word is found somewhere, so a question in other words than its answer's
drowns. Mostly it is about the newest output, or about a source that it mentions. Those are
searched by themselves too, and their chunks start with better odds.
"""

import math
from collections import defaultdict
from enum import Enum
from itertools import product
from pathlib import PurePath

from ctxsieve_retrieval.query.parsing import bare
from ctxsieve_retrieval.query.reading import Reading
from ctxsieve_retrieval.ranking.focus import names_of
from ctxsieve_retrieval.storage.sources import Source
from ctxsieve_retrieval.terms import words

CONSIDERED = 100  # of the newest sources; bounds the work in a store of any size
_FEW = 3  # a word that more sources go by, or a larger batch, points at none of them
_ENOUGH_WORDS = 4  # a shorter query needs all that it has

# How many times likelier a chunk of a guessed source is to answer than any other. The odds rise
# as the source is a smaller part of the store, and as the query is too short to stand by itself.
_NEWEST = 11.0
_MENTIONED = 4.0
_SMALLER = 0.35
_USUAL_WORDS = 6
_SHORTER = 2.5
_LOOKUP = 0.2  # a power of the odds; a name means the same wherever it is found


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


def could_answer(own: Reading, whole: Reading) -> bool:
    """A look-up needs no search of sources that lack what it names."""
    return not whole.is_lookup or whole.is_other_language or len(own.absent) <= len(whole.absent)


def prior(guess: Guess, own: Reading, whole: Reading) -> float:
    """`own` is the query as it is read in the guessed sources."""
    odds = _NEWEST if guess is Guess.NEWEST else _MENTIONED
    odds *= (whole.scope.chunks / own.scope.chunks) ** _SMALLER
    odds *= (_USUAL_WORDS / max(2, len(own.query.tokens))) ** _SHORTER
    return math.pow(max(1.0, odds), _LOOKUP if whole.is_lookup else 1.0)
