"""The one search: the whole scope and its likeliest sources are ranked, and the rankings mixed."""

from collections import defaultdict
from typing import NamedTuple

import apsw

from ctxsieve_retrieval.config import Config
from ctxsieve_retrieval.models.embedding import Embedder
from ctxsieve_retrieval.models.encoder import Encoder
from ctxsieve_retrieval.query.corrections import Speller
from ctxsieve_retrieval.query.reading import Reading, read
from ctxsieve_retrieval.query.tally import tally
from ctxsieve_retrieval.ranking.likely import (
    CONSIDERED,
    Guess,
    could_compete,
    guesses,
    odds,
    without_names,
)
from ctxsieve_retrieval.ranking.shortlist import Shortlist, shortlist
from ctxsieve_retrieval.ranking.verdict import is_weak
from ctxsieve_retrieval.result import Hit, Result
from ctxsieve_retrieval.storage.scope import Extent, narrowed, newest_sources
from ctxsieve_retrieval.storage.sources import Source

# A hit's chance of holding the answer goes about with this power of its score.
_SHARPNESS = 3
_SHARPNESS_BY_STATIC_MODEL = 2  # for an open question that no rescorer has read
_WORTH_RESCORING = 0.1  # a ranking with a smaller share of the evidence gets no tokens
# Several rankings must take no longer than one would. Each gets this part of `Ranking.focused`,
# and they share this part of `Ranking.rescored`.
_BYTES_BESIDE_GUESSES = 0.6
_TOKENS_BESIDE_GUESSES = 0.85

Rankings = dict[Guess | None, Shortlist]
"""That of the whole scope is under None."""


class Models(NamedTuple):
    """Without either, the search is lexical."""

    embedder: Embedder | None = None
    encoder: Encoder | None = None


def search(
    db: apsw.Connection, scope: Extent, text: str, config: Config, models: Models, speller: Speller
) -> Result:
    def read_for(within: Extent, sources: list[Source]) -> Reading:
        return read(db, within, without_names(text, sources), config, models.embedder, speller)

    newest = newest_sources(db, scope, CONSIDERED)
    reading = read_for(scope, newest)
    guessed = guesses(newest, reading)
    most_bytes = int(config.ranking.focused * (_BYTES_BESIDE_GUESSES if guessed else 1))
    whole = shortlist(db, scope, reading, config, most_bytes)
    rankings: Rankings = {None: whole}
    for reason, sources in guessed.items():
        within = narrowed(scope, sources)
        if could_compete(own_reading := read_for(within, sources), whole):
            rankings[reason] = shortlist(db, within, own_reading, config, most_bytes)
    if models.encoder:
        tokens = config.ranking.rescored * (_TOKENS_BESIDE_GUESSES if len(rankings) > 1 else 1)
        for key, share in _shares(rankings).items():
            if share > _WORTH_RESCORING:
                rankings[key].rescore(models.encoder, int(tokens * share))
    return Result(
        _mixed(rankings),
        {token.text: fix.text for token, fix in reading.corrections.items()},
        reading.missing,
        reading.fragments,
        is_weak(whole, rankings.values(), scope.chunks),
        reading.is_other_language,
        tally(db, scope, reading),
    )


def _shares(rankings: Rankings) -> dict[Guess | None, float]:
    """They add up to 1."""
    each = {key: odds(own, rankings[None]) if key else 1.0 for key, own in rankings.items()}
    return {key: own / sum(each.values()) for key, own in each.items()}


def _mixed(rankings: Rankings) -> list[Hit]:
    """A chunk that several rankings hold gets the sum, and is described by the greatest."""
    versions: dict[int, list[Hit]] = defaultdict(list)
    for guess, share in _shares(rankings).items():
        own = rankings[guess]
        is_unsure = own.similarity is None and not (own.reading.is_lookup or own.is_settled)
        power = _SHARPNESS_BY_STATIC_MODEL if is_unsure else _SHARPNESS
        chances = {id: score**power for id, score in own.scores().items()}
        scale, ranks = share / (sum(chances.values()) or 1), own.ranks()
        for id, chance in chances.items():
            source, chunk = own.chunks[id]
            newer_run = own.newer_runs.get(source.id, "")
            hit = Hit(id, source, chunk, own.lines[id], chance * scale, ranks[id], guess, newer_run)
            versions[id].append(hit)
    hits = (
        max(same, key=lambda hit: hit.score)._replace(score=sum(hit.score for hit in same))
        for same in versions.values()
    )
    return sorted(hits, key=lambda hit: -hit.score)
