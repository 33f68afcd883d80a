"""The one search: retrievers, a look inside their candidates, fusion."""

from collections import Counter
from dataclasses import astuple
from typing import NamedTuple

import apsw

from ctxsieve_retrieval.chunking import Chunk
from ctxsieve_retrieval.config import Config, Fusion, Weights
from ctxsieve_retrieval.embedding import Embedder
from ctxsieve_retrieval.encoder import Encoder
from ctxsieve_retrieval.focus import Focus, focus
from ctxsieve_retrieval.fusion import Ranked, fuse, ranked
from ctxsieve_retrieval.needs import needs_of
from ctxsieve_retrieval.query import Query, parse
from ctxsieve_retrieval.rescore import rescore
from ctxsieve_retrieval.retrievers import bm25, trigram, vector
from ctxsieve_retrieval.retrievers.fuzzy import Speller
from ctxsieve_retrieval.scope import Scope
from ctxsieve_retrieval.sources import Source, chunks_by_id, select_sources
from ctxsieve_retrieval.terms import template


class Models(NamedTuple):
    """Without either, the search is lexical."""

    embedder: Embedder | None = None
    encoder: Encoder | None = None


class Hit(NamedTuple):
    source: Source
    chunk: Chunk
    focus: Focus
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
    query = parse(db, scope, text)
    ranking, fusion = config.ranking, config.fusion
    described = _descriptiveness(query)
    weights = _blend(fusion, described)
    embedder = models.embedder

    completions = trigram.completions(db, scope, query) if weights.trigram else {}
    verbatim = (
        trigram.verbatim(db, scope, query, set(completions), ranking.depth)
        if weights.trigram
        else {}
    )
    unknown = [t for t in query.tokens if not (t.found or t in completions or t in verbatim)]
    corrections = (
        speller.corrections(db, scope, [t for t in unknown if not t.is_cjk])
        if weights.fuzzy
        else {}
    )

    lists: dict[str, Ranked] = {"bm25": bm25.retrieve(db, scope, query.terms, ranking)}
    if completions or verbatim:
        terms = [*query.terms, *(term for terms in completions.values() for term in terms)]
        scores = bm25.retrieve(db, scope, terms, ranking)
        best = max(scores.values(), default=1.0)
        scanned = {id: best + scores.get(id, 0) for ids in verbatim.values() for id in ids}
        lists["trigram"] = ranked((scores | scanned).items())
    if corrections:
        terms = [*query.terms, *(token.terms[0] for token in corrections.values())]
        lists["fuzzy"] = bm25.retrieve(db, scope, terms, ranking)
    if embedder and weights.vector:
        lists["vector"] = vector.retrieve(db, scope, embedder, query.text, ranking.depth)

    stored = chunks_by_id(db, fuse(lists, weights, fusion))
    chunks = {id: chunk for id, (_, chunk) in stored.items()}
    stand_ins = completions | {token: list(fix.terms) for token, fix in corrections.items()}
    needs = needs_of(db, query, stand_ins, 0.9 - 0.4 * described, scope.chunks)
    lines = focus(chunks, needs, embedder, ranking)
    lists["focus"] = ranked((id, max(lines[id].scores)) for id in chunks)

    def fused() -> Ranked:
        return _fold_repeats(fuse(lists, weights, fusion), lines, ranking.repeat)

    if models.encoder and weights.rescore:
        top = {id: (chunks[id], lines[id]) for id in list(fused())[: ranking.rescored]}
        lists["rescore"] = rescore(models.encoder, query.text, top)

    ids = ",".join({str(source) for source, _ in stored.values()})
    sources = {source.id: source for source in select_sources(db, f"id IN ({ids})")}
    places = {name: {id: at for at, id in enumerate(order, 1)} for name, order in lists.items()}
    hits = [
        Hit(
            sources[stored[id][0]],
            chunks[id],
            lines[id],
            score,
            {name: place[id] for name, place in places.items() if id in place},
        )
        for id, score in fused().items()
    ]
    absent = [token for token in unknown if token not in corrections]
    named = (
        absent
        if len(absent) == len(query.tokens)
        else [t for t in absent if query.is_short or not (t.is_plain or t.is_cjk)]
    )
    return Result(
        hits,
        {token.text: fix.text for token, fix in corrections.items()},
        [token.text for token in named],
    )


def _descriptiveness(query: Query) -> float:
    """0 for a query that names what it wants, 1 for one that describes it in English words."""
    plain = sum(token.is_plain and token.text.isascii() for token in query.tokens)
    if plain < len(query.tokens) / 2 or len(query.text.split()) < 2:
        return 0.0
    named = sum(token.found and not token.is_plain for token in query.tokens)
    return min(1.0, plain / 3) * (plain / (plain + 2 * named))


def _blend(fusion: Fusion, described: float) -> Weights:
    pairs = zip(astuple(fusion.lookup), astuple(fusion.question), strict=True)
    return Weights(*(lookup + (question - lookup) * described for lookup, question in pairs))


def _fold_repeats(scores: Ranked, lines: dict[int, Focus], repeat: float) -> Ranked:
    """Hits whose best lines differ only in numbers would otherwise fill the reply."""
    seen: Counter[bytes] = Counter()
    folded = []
    for id, score in scores.items():
        key = template(lines[id].lines[lines[id].best])
        folded.append((id, score * repeat ** seen[key]))
        seen[key] += 1
    return ranked(folded)
