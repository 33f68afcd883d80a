"""The one search: the whole scope and its likeliest sources are ranked, and the rankings mixed."""

from collections import defaultdict
from typing import NamedTuple

import apsw

from ctxsieve_retrieval.config import Config
from ctxsieve_retrieval.models.embedding import Embedder
from ctxsieve_retrieval.models.encoder import Encoder
from ctxsieve_retrieval.query.corrections import Speller
from ctxsieve_retrieval.query.reading import read
from ctxsieve_retrieval.query.tally import tally
from ctxsieve_retrieval.ranking.likely import Guess, guesses, odds
from ctxsieve_retrieval.ranking.shortlist import Shortlist, shortlist
from ctxsieve_retrieval.ranking.verdict import is_weak
from ctxsieve_retrieval.result import Hit, Result
from ctxsieve_retrieval.storage.scope import Scope, narrowed

_SHARPNESS = 3  # a hit's chance of holding the answer goes about with this power of its score
_WORTH_RESCORING = 0.1  # a ranking with a smaller share of the evidence gets no tokens
_GUESS_BYTES = 0.7  # the part of `Ranking.focused` that a guess gets

Rankings = dict[Guess | None, Shortlist]
"""That of the whole scope is under None."""


class Models(NamedTuple):
    """Without either, the search is lexical."""

    embedder: Embedder | None = None
    encoder: Encoder | None = None


def search(
    db: apsw.Connection, scope: Scope, text: str, config: Config, models: Models, speller: Speller
) -> Result:
    def rank(within: Scope, part: float) -> Shortlist:
        reading = read(db, within, text, config, models.embedder, speller)
        return shortlist(db, within, reading, config, int(config.ranking.focused * part))

    whole = rank(scope, 1)
    rankings: Rankings = {None: whole}
    for guess, sources in guesses(db, scope, whole).items():
        rankings[guess] = rank(narrowed(scope, sources), _GUESS_BYTES)
    if models.encoder:
        for key, share in _shares(rankings).items():
            if share > _WORTH_RESCORING:
                rankings[key].rescore(models.encoder, int(config.ranking.rescored * share))
    reading = whole.reading
    return Result(
        _mixed(rankings),
        {token.text: fix.text for token, fix in reading.corrections.items()},
        reading.missing,
        is_weak(whole, rankings.values(), scope.chunks),
        reading.is_other_language,
        tally(db, scope, reading),
    )


def _shares(rankings: Rankings) -> dict[Guess | None, float]:
    """They add up to 1."""
    each = {key: odds(key, own, rankings[None]) if key else 1.0 for key, own in rankings.items()}
    return {key: own / sum(each.values()) for key, own in each.items()}


def _mixed(rankings: Rankings) -> list[Hit]:
    """A chunk that several rankings hold gets the sum, and is described by the greatest."""
    versions: dict[int, list[Hit]] = defaultdict(list)
    for guess, share in _shares(rankings).items():
        own = rankings[guess]
        chances = {id: score**_SHARPNESS for id, score in own.scores().items()}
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
