"""The one search: retrievers, a look inside their candidates, fusion."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate, chain
from operator import itemgetter
from typing import NamedTuple

import apsw

from ctxsieve_retrieval.chunking import Chunk, Kind
from ctxsieve_retrieval.config import LEXICAL, Config, Ranking, Weights
from ctxsieve_retrieval.models.embedding import Embedder
from ctxsieve_retrieval.models.encoder import Encoder
from ctxsieve_retrieval.query.corrections import Speller
from ctxsieve_retrieval.query.needs import needs_of
from ctxsieve_retrieval.query.parsing import Term
from ctxsieve_retrieval.query.reading import Reading, read
from ctxsieve_retrieval.ranking import bm25, vector
from ctxsieve_retrieval.ranking.focus import Focus, focus
from ctxsieve_retrieval.ranking.fusion import Ranked, fuse, ranked
from ctxsieve_retrieval.ranking.rescore import rescore
from ctxsieve_retrieval.storage.scope import Scope
from ctxsieve_retrieval.storage.sources import (
    Source,
    chunks_by_id,
    pieces_of_record,
    select_sources,
)
from ctxsieve_retrieval.terms import template

# Rescoring is most of a search's time. Past these bounds it gains nothing on the dev splits.
_DESCRIPTIVE = 0.55
_FEW_FOREIGN = 0.25
_CLEAR_LEAD = 2.0
_SAME_RECORD = 0.7  # of the best piece's score
_RUNNER_UP = 0.75  # of its chunk's score, for a line as good as the best


class Models(NamedTuple):
    """Without either, the search is lexical."""

    embedder: Embedder | None = None
    encoder: Encoder | None = None


class Hit(NamedTuple):
    source: Source
    chunk: Chunk
    focus: Focus
    line: int
    """Which of `focus.lines` it is. A chunk may hold several hits."""
    score: float
    ranks: dict[str, int]
    """Its place in each list that holds it."""


class Result(NamedTuple):
    hits: list[Hit]
    corrected: dict[str, str]
    missing: list[str]
    """What the query names that is nowhere in scope. Any hits are then only near matches."""

    @property
    def notes(self) -> list[str]:
        """What a reader must know before trusting the hits."""
        notes = []
        if self.corrected:
            fixes = (f"{typed} as {fix}" for typed, fix in self.corrected.items())
            notes.append(f"Also read {', '.join(fixes)}")
        if not self.hits:
            notes.append("No match.")
        elif self.missing:
            notes.append(f"No exact match for {' '.join(self.missing)[:70]}. Near matches:")
        return notes


def search(
    db: apsw.Connection, scope: Scope, text: str, config: Config, models: Models, speller: Speller
) -> Result:
    ranking, fusion = config.ranking, config.fusion
    reading = read(db, scope, text, config, models.embedder, speller)
    weights = reading.weights(fusion, is_lexical=not models.embedder)
    lists = _retrieve(db, scope, reading, weights, ranking, models.embedder)
    weights = _fair_to_stand_ins(weights, lists, reading)

    stored = _leading(db, fuse(lists, weights, fusion), ranking.focused)
    chunks = {id: chunk for id, (_, chunk) in stored.items()}
    lines = focus(chunks, reading, needs_of(db, reading, scope.chunks), models.embedder, ranking)
    lists["focus"] = ranked((id, max(lines[id].scores)) for id in chunks)

    scores = fuse(lists, weights, fusion)
    if models.encoder and weights.rescore and _is_worth_rescoring(reading, scores):
        leading = _hits(scores, stored, lines, ranking)
        candidates = {id: (chunks[id], lines[id]) for _, id, _ in leading}
        lists["rescore"] = rescore(models.encoder, reading.query.text, candidates, ranking)
        scores = fuse(lists, weights, fusion)

    ids = ",".join({str(source) for source, _ in stored.values()})
    sources = {source.id: source for source in select_sources(db, f"id IN ({ids})")}
    ranks: dict[int, dict[str, int]] = defaultdict(dict)
    for name, order in lists.items():
        for place, id in enumerate(order, 1):
            ranks[id][name] = place
    hits = [
        Hit(sources[stored[id][0]], chunks[id], lines[id], line, score, ranks[id])
        for score, id, line in _hits(scores, stored, lines, ranking)
    ]
    corrected = {token.text: fix.text for token, fix in reading.corrections.items()}
    return Result(hits, corrected, reading.missing)


def _is_worth_rescoring(reading: Reading, scores: Ranked) -> bool:
    """Not for a look-up, nor where the query's own words have found a clear winner."""
    best, second, *_ = [*scores.values(), 0.0, 0.0]
    is_settled = reading.foreign <= _FEW_FOREIGN and best >= _CLEAR_LEAD * second
    return bool(scores) and reading.described >= _DESCRIPTIVE and not is_settled


def _retrieve(
    db: apsw.Connection,
    scope: Scope,
    reading: Reading,
    weights: Weights,
    ranking: Ranking,
    embedder: Embedder | None,
) -> dict[str, Ranked]:
    """Completions and corrections are ranked together with the query's other terms."""

    def with_terms(more: Iterable[Term]) -> Ranked:
        terms = [*reading.query.terms, *more]
        return _with_whole_record(db, bm25.retrieve(db, scope, terms, ranking))

    lists = {"bm25": with_terms(())} if weights.bm25 else {}
    if reading.completions or reading.verbatim:
        scores = with_terms(chain.from_iterable(reading.completions.values()))
        bonus = 2 * max(scores.values(), default=1.0)
        for id in chain.from_iterable(reading.verbatim.values()):
            scores[id] = scores.get(id, 0.0) + bonus
        lists["trigram"] = ranked(scores.items())
    if reading.corrections:
        lists["fuzzy"] = with_terms(token.terms[0] for token in reading.corrections.values())
    if embedder and weights.vector:
        lists["vector"] = vector.retrieve(db, scope, embedder, reading.query.text, ranking.depth)
    return lists


def _with_whole_record(db: apsw.Connection, scores: Ranked) -> Ranked:
    """If the best is part of a record, the rest follows: one field finds it, another is needed."""
    leader, best = next(iter(scores.items()), (0, 0.0))
    lifted = {
        id: max(scores.get(id, 0), best * _SAME_RECORD) for id in pieces_of_record(db, leader)
    }
    return ranked((scores | lifted).items())


def _fair_to_stand_ins(weights: Weights, lists: dict[str, Ranked], reading: Reading) -> Weights:
    """Where a name is only found completed or corrected, BM25 has ranked by the lesser words."""
    plain, *extended = (max(lists.get(name, {}).values(), default=0) for name in LEXICAL)
    if reading.described == 1 or plain >= max(extended):
        return weights
    return replace(weights, bm25=weights.bm25 * (plain / max(extended)) ** 2)


def _leading(db: apsw.Connection, order: Ranked, most_bytes: int) -> dict[int, tuple[int, Chunk]]:
    """The first chunks, as far as `most_bytes` of text go, each with its source's id."""
    stored = chunks_by_id(db, order)
    before = accumulate((len(stored[id][1].text) for id in order), initial=0)
    return {id: stored[id] for id, size in zip(order, before, strict=False) if size < most_bytes}


def _hits(
    scores: Ranked, stored: dict[int, tuple[int, Chunk]], lines: dict[int, Focus], ranking: Ranking
) -> list[tuple[float, int, int]]:
    """Score, chunk and line, best first. A chunk's runner-up lines compete too."""
    peaks = [
        (score * share * (_RUNNER_UP if nth else 1), id, line)
        for id, score in scores.items()
        if id in stored
        for nth, (line, share) in enumerate(lines[id].peaks())
    ]
    # Lines that differ only in numbers would otherwise fill the reply.
    seen: Counter[tuple[int, bytes]] = Counter()
    folded = []
    for score, id, line in sorted(peaks, key=itemgetter(0), reverse=True):
        source, chunk = stored[id]
        # Runs of one command repeat each other; otherwise only a source repeats itself.
        look = (source * (chunk.kind != Kind.LOG), template(lines[id].lines[line]))
        folded.append((score * ranking.repeat ** seen[look], id, line))
        seen[look] += 1
    return sorted(folded, key=itemgetter(0), reverse=True)
