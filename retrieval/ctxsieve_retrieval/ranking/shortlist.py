"""Ranks the chunks of one scope: retrievers, a look inside their candidates, fusion."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain, islice

import apsw

from ctxsieve_retrieval.chunking import Chunk, Kind
from ctxsieve_retrieval.config import Config, Ranking, Weights
from ctxsieve_retrieval.models.encoder import Encoder
from ctxsieve_retrieval.query.needs import needs_of
from ctxsieve_retrieval.query.parsing import Term
from ctxsieve_retrieval.query.reading import Reading
from ctxsieve_retrieval.ranking import bm25, vector
from ctxsieve_retrieval.ranking.focus import Focus, focus
from ctxsieve_retrieval.ranking.fusion import Ranked, fuse, ranked
from ctxsieve_retrieval.ranking.rescore import rescore
from ctxsieve_retrieval.ranking.standing import standing
from ctxsieve_retrieval.storage.chunks import chunks_by_id, pieces_of_record, sources_of
from ctxsieve_retrieval.storage.scope import Extent, newer_run
from ctxsieve_retrieval.storage.sources import Source
from ctxsieve_retrieval.terms import template

# Rescoring is most of a search's time. Past these bounds it gains nothing on the dev splits.
_FEW_OTHER_WORDS = 0.375
_CLEAR_LEAD = 3.5
_ONLY_HOLDER = 3.5  # times as much of the query as any other chunk's line holds
_SAME_RECORD = 0.7  # of the best piece's score, for the other pieces of its record
_SPARE = 3  # times as many are retrieved as are kept, since their sources may hold some back


@dataclass
class Shortlist:
    """The leading chunks of one scope, by id."""

    reading: Reading
    config: Config
    weights: Weights
    lists: dict[str, Ranked]
    chunks: dict[int, tuple[Source, Chunk]]
    lines: dict[int, Focus]
    standings: dict[int, float]
    newer_runs: dict[int, str]
    """By source id, the label of the newest run of a command, for each older run."""

    @property
    def covered(self) -> float:
        """The most of the query that any one line holds."""
        return max((lines.covered for lines in self.lines.values()), default=0.0)

    @property
    def similarity(self) -> float | None:
        """That of the excerpt nearest in meaning, if the rescorer has read any."""
        return max(self.lists.get("rescore", {}).values(), default=None)

    @property
    def leads_with_code(self) -> bool:
        return any(chunk.kind == Kind.CODE for _, chunk in islice(self.chunks.values(), 3))

    def scores(self) -> Ranked:
        """Fused, with chunks whose best lines differ only in numbers held back."""
        fused = fuse(self.lists, self.weights, self.config.fusion)
        scores = ranked((id, fused.get(id, 0) * self.standings[id]) for id in self.chunks)
        alike: Counter[tuple[int, bytes]] = Counter()
        for id in scores:
            (source, chunk), lines = self.chunks[id], self.lines[id]
            look = look_of(source, chunk, lines.lines[lines.best])
            scores[id] *= self.config.ranking.repeat ** alike[look]
            alike[look] += 1
        return ranked(scores.items())

    def ranks(self) -> dict[int, dict[str, int]]:
        """Each chunk's place in each list that holds it."""
        ranks: dict[int, dict[str, int]] = defaultdict(dict)
        for name, order in self.lists.items():
            for place, id in enumerate(order, 1):
                ranks[id][name] = place
        return ranks

    @cached_property
    def is_settled(self) -> bool:
        """Whether the query's own words have found a clear winner."""
        scores = self.scores()
        best, second, *_ = [*scores.values(), 0.0, 0.0]
        covered, *others = [self.lines[id].covered for id in scores] + [0.0, 0.0]
        leads = best >= _CLEAR_LEAD * second or covered > _ONLY_HOLDER * max(others)
        return self.reading.in_other_words <= _FEW_OTHER_WORDS and leads

    def rescore(self, encoder: Encoder, tokens: int) -> None:
        if self.weights.rescore and not (self.reading.is_lookup or self.is_settled):
            candidates = {id: (self.chunks[id][1], self.lines[id]) for id in self.scores()}
            ranking = self.config.ranking
            self.lists["rescore"] = rescore(encoder, self.reading, candidates, ranking, tokens)


def look_of(source: Source, chunk: Chunk, line: bytes) -> tuple[int, bytes]:
    """Equal for repeats. Logs repeat each other; anything else only repeats itself."""
    return (0 if chunk.kind == Kind.LOG else source.id), template(line)


def shortlist(
    db: apsw.Connection, scope: Extent, reading: Reading, config: Config, most_bytes: int
) -> Shortlist:
    """The lines of the leading `most_bytes` of chunks are scored."""
    weights = reading.weights(config.fusion)
    found = _retrieve(db, scope, reading, weights, config.ranking)
    sources = sources_of(db, {id for scores in found.values() for id in scores})
    newer_runs = {s.id: label for s in set(sources.values()) if (label := newer_run(db, s))}
    by_source = {s: standing(s, s.id in newer_runs, reading.query) for s in set(sources.values())}
    standings = {id: by_source[source] for id, source in sources.items()}
    in_order = sorted(sources, key=lambda id: (-sources[id].sequence, id))  # which breaks ties
    lists = {
        name: ranked(
            ((id, scores[id] * standings[id]) for id in in_order if id in scores),
            config.ranking.depth,
        )
        for name, scores in found.items()
    }
    leading = _leading(db, fuse(lists, weights, config.fusion), most_bytes)
    chunks = {id: (sources[id], chunk) for id, chunk in leading.items()}
    lines = focus(chunks, reading, needs_of(db, reading, scope.chunks), config.ranking)
    lists["focus"] = ranked((id, max(lines[id].scores)) for id in chunks)
    return Shortlist(reading, config, weights, lists, chunks, lines, standings, newer_runs)


def _retrieve(
    db: apsw.Connection,
    scope: Extent,
    reading: Reading,
    weights: Weights,
    ranking: Ranking,
) -> dict[str, Ranked]:
    """Completions and corrections are ranked together with the query's other terms."""
    depth = ranking.depth * (1 if scope.is_one_source else _SPARE)

    def with_terms(more: Iterable[Term]) -> Ranked:
        terms = [*reading.query.terms, *more]
        return _with_whole_record(db, bm25.retrieve(db, scope, terms, ranking.title_weight, depth))

    lists = {"bm25": with_terms(())} if weights.bm25 else {}
    if reading.completions or reading.verbatim:
        scores = with_terms(chain.from_iterable(reading.completions.values()))
        above_all = 2 * max(scores.values(), default=1.0)
        for id in chain.from_iterable(reading.verbatim.values()):
            scores[id] = scores.get(id, 0.0) + above_all
        lists["trigram"] = ranked(scores.items())
    if reading.corrections:
        lists["fuzzy"] = with_terms(token.terms[0] for token in reading.corrections.values())
    if (embedder := reading.embedder) and weights.vector and (reading.needs_meaning or not lists):
        lists["vector"] = vector.retrieve(db, scope, embedder, reading.query.text, depth)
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
