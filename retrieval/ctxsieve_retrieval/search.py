"""The one search: candidates from the whole scope and its likeliest sources, ranked together."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import apsw

from ctxsieve_retrieval.chunking import Kind
from ctxsieve_retrieval.config import Config
from ctxsieve_retrieval.models.embedding import Embedder
from ctxsieve_retrieval.models.encoder import Encoder
from ctxsieve_retrieval.query.corrections import Speller
from ctxsieve_retrieval.query.reading import Reading, is_settled, read
from ctxsieve_retrieval.query.tally import tally
from ctxsieve_retrieval.ranking.chances import Candidate, chances
from ctxsieve_retrieval.ranking.focus import Scoring
from ctxsieve_retrieval.ranking.likely import (
    CONSIDERED,
    could_answer,
    guesses,
    prior,
    without_names,
)
from ctxsieve_retrieval.ranking.rescore import rescore
from ctxsieve_retrieval.ranking.shortlist import shortlist
from ctxsieve_retrieval.ranking.verdict import verdict
from ctxsieve_retrieval.result import Hit, Result
from ctxsieve_retrieval.storage.scope import Extent, narrowed, newest_sources
from ctxsieve_retrieval.storage.sources import Source

_BYTES_BESIDE_GUESSES = 0.65  # of `Ranking.focused` for each scope, if there are several
_LOG_ODDS = 4  # for each unit of a list's weight, sureness and score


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
    # Loading the encoder takes longer than several searches, and reading with it most of one.
    if models.encoder and not is_settled(db, reading):
        reading.encoder = models.encoder
    guessed = guesses(newest, reading)
    most_bytes = int(config.ranking.focused * (_BYTES_BESIDE_GUESSES if guessed else 1))
    weights, repeat = reading.weights(config.fusion), config.ranking.repeat
    scoring = Scoring(_LOG_ODDS * weights.focus * config.fusion.sureness.focus, reading.described)
    per_similarity = _LOG_ODDS * weights.rescore * config.fusion.sureness.rescore

    candidates = shortlist(db, reading, config, most_bytes, scoring)
    for guess, sources in guessed.items():
        own = replace(read_for(narrowed(scope, sources), sources), encoder=reading.encoder)
        if could_answer(own, reading):
            odds = prior(guess, own, reading)
            found = shortlist(db, own, config, most_bytes, scoring)
            candidates += (replace(c, guess=guess, prior=c.prior * odds) for c in found)
    if reading.encoder and candidates and per_similarity:
        rescore(reading.encoder, candidates, chances(candidates, 0, repeat), config.ranking)
    return Result(
        _hits(candidates, chances(candidates, per_similarity, repeat)),
        {token.text: fix.text for token, fix in reading.corrections.items()},
        reading.missing,
        reading.fragments,
        verdict(reading, candidates),
        reading.is_other_language,
        tally(db, reading),
    )


def _hits(candidates: list[Candidate], chances: list[float]) -> list[Hit]:
    """A chunk that several scopes propose gets the sum, and is described by the greatest."""
    versions: dict[int, list[Hit]] = defaultdict(list)
    for c, chance in zip(candidates, chances, strict=True):
        hit = Hit(c.id, c.source, c.chunk, c.focus, chance, c.ranks, c.guess, c.newer_run)
        is_wanted_code = c.chunk.kind == Kind.CODE and c.reading.query.asks_for_code
        versions[c.id].append(hit._replace(is_wanted_code=is_wanted_code))
    hits = (
        max(same, key=lambda hit: hit.score)._replace(score=sum(hit.score for hit in same))
        for same in versions.values()
    )
    return sorted(hits, key=lambda hit: -hit.score)
