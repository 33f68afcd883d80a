"""The candidates of one scope: the retrievers' lists are fused, and the leaders' lines scored."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate, chain

import apsw

from ctxsieve_retrieval.chunking import Chunk
from ctxsieve_retrieval.config import Config, Ranking, Weights
from ctxsieve_retrieval.query.parsing import Term
from ctxsieve_retrieval.query.reading import Reading
from ctxsieve_retrieval.ranking import bm25, vector
from ctxsieve_retrieval.ranking.chances import Candidate
from ctxsieve_retrieval.ranking.focus import Scoring, focus
from ctxsieve_retrieval.ranking.fusion import Ranked, fuse, ranked
from ctxsieve_retrieval.ranking.standing import standing
from ctxsieve_retrieval.storage.chunks import chunks_by_id, pieces_of_record, sources_of
from ctxsieve_retrieval.storage.scope import newer_run

_SAME_RECORD = 0.7  # of the best piece's score, for the other pieces of its record
_SPARE = 3  # times as many are retrieved as are kept, since their sources may hold some back
_LEAST_FUSED = 0.01  # of the best; below this, the retrievers' order says nothing
_STANDING = 3  # the odds of a source go with this power of its standing
_JUST_AHEAD = 1.01  # of the best score, so that no tie pushes it out
_RECENT = 30_000  # chunks; what is merely like an absent name is not worth a longer scan


def shortlist(
    db: apsw.Connection, reading: Reading, config: Config, most_bytes: int, scoring: Scoring
) -> list[Candidate]:
    """The leading `most_bytes` of chunks."""
    weights = reading.weights(config.fusion)
    found = _retrieve(db, reading, weights, config.ranking)
    sources = sources_of(db, {id for scores in found.values() for id in scores})
    newer_runs = {source: newer_run(db, source) or "" for source in set(sources.values())}
    standings = {s: standing(s, bool(newer), reading.query) for s, newer in newer_runs.items()}
    in_order = sorted(sources, key=lambda id: (-sources[id].sequence, id))  # which breaks ties
    lists = {
        name: ranked(
            ((id, scores[id] * standings[sources[id]]) for id in in_order if id in scores),
            config.ranking.depth,
        )
        for name, scores in found.items()
    }
    fused = fuse(lists, weights, config.fusion)
    chunks = {id: (sources[id], chunk) for id, chunk in _leading(db, fused, most_bytes).items()}
    lines = focus(db, chunks, reading, config.ranking, scoring)
    lists["focus"] = ranked((id, max(lines[id].scores)) for id in chunks)
    ranks: dict[int, dict[str, int]] = defaultdict(dict)
    for name, order in lists.items():
        for place, id in enumerate(order, 1):
            ranks[id][name] = place
    best = max(fused.values(), default=0.0)
    return [
        Candidate(
            id,
            source,
            chunk,
            lines[id],
            reading,
            newer_runs[source],
            ranks[id],
            fused=fused[id] / best + _LEAST_FUSED,
            prior=standings[source] ** _STANDING,
        )
        for id, (source, chunk) in chunks.items()
    ]


def _retrieve(
    db: apsw.Connection, reading: Reading, weights: Weights, ranking: Ranking
) -> dict[str, Ranked]:
    """Completions and corrections are ranked together with the query's other terms."""
    scope = reading.scope
    depth = ranking.depth * (1 if scope.is_one_source else _SPARE)

    def with_terms(more: Iterable[Term]) -> Ranked:
        terms = [*reading.query.terms, *more]
        return _with_whole_record(db, bm25.retrieve(db, scope, terms, ranking.title_weight, depth))

    lists = {"bm25": with_terms(())} if weights.bm25 else {}
    if (found := lists.get("bm25")) and reading.query.asks_for_count:
        # A run ends with its tally, in words that are all over the rest of it.
        ending = db.execute(f"SELECT max(id) FROM chunks WHERE {scope.on_chunks()}").get
        lists["bm25"] = ranked((found | {ending: max(found.values()) * _JUST_AHEAD}).items())
    if reading.completions or reading.verbatim:
        scores = with_terms(chain.from_iterable(reading.completions.values()))
        above_all = 2 * max(scores.values(), default=1.0)
        for id in chain.from_iterable(reading.verbatim.values()):
            scores[id] = scores.get(id, 0.0) + above_all
        lists["trigram"] = ranked(scores.items())
    if reading.corrections:
        lists["fuzzy"] = with_terms(token.terms[0] for token in reading.corrections.values())
    if (embedder := reading.embedder) and weights.vector and (reading.needs_meaning or not lists):
        if reading.is_lookup and scope.sources is None:
            scope = scope._replace(first=max(scope.first, scope.last - _RECENT))
        lists["vector"] = vector.retrieve(db, scope, embedder, reading.vector, depth)
    return lists


def _with_whole_record(db: apsw.Connection, scores: Ranked) -> Ranked:
    """If the best is part of a record, the rest follows: one field finds it, another is needed."""
    leader, best = next(iter(scores.items()), (0, 0.0))
    lifted = {
        id: max(scores.get(id, 0), best * _SAME_RECORD) for id in pieces_of_record(db, leader)
    }
    return ranked((scores | lifted).items())


def _leading(db: apsw.Connection, order: Ranked, most_bytes: int) -> dict[int, Chunk]:
    """The first chunks, as far as `most_bytes` of text go."""
    chunks = chunks_by_id(db, order)
    before = accumulate((len(chunks[id].text) for id in order), initial=0)
    return {id: chunks[id] for id, size in zip(order, before, strict=False) if size < most_bytes}
