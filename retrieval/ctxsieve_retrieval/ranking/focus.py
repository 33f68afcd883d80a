"""Looks inside the candidates for the line that answers.

Retrievers see a chunk as a bag of words. Here every line is scored by how much of the query it
covers. The best lines rank their chunk, are what the rescorer reads, and are the first shown.
"""

from collections.abc import Mapping
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

import apsw
import numpy as np

from ctxsieve_retrieval.chunking import Chunk, Kind
from ctxsieve_retrieval.chunking.lines import lines_of
from ctxsieve_retrieval.config import Ranking
from ctxsieve_retrieval.models.embedding import similarities
from ctxsieve_retrieval.query.needs import needs_of
from ctxsieve_retrieval.query.reading import Reading
from ctxsieve_retrieval.ranking.coverage import Lines, Matrix
from ctxsieve_retrieval.storage.sources import Source
from ctxsieve_retrieval.storage.vectors import embed

_RARITY = 0.06  # its weight in a line's score; people ask about the unusual line, not the routine
_TITLE = 0.8  # what a name counts in a title; the line that holds it is what a look-up wants
_MAX_COMMAND = 200  # characters; beyond this it is a script, not a name


class Scoring(NamedTuple):
    """The same in every scope of a search, or their odds could not be compared."""

    sharpness: float
    """Turns a score into log-odds."""
    described: float
    """As in `Reading`."""


class Focus(NamedTuple):
    lines: list[bytes]
    """Joined, the chunk's text."""
    scores: list[float]
    odds: list[float]
    """Of each line holding the answer, by its score and its part of the chunk."""
    covered: float
    """The share of the query that the best line holds, with its title and surroundings."""

    @property
    def best(self) -> int:
        return self.scores.index(max(self.scores))


def focus(
    db: apsw.Connection,
    chunks: Mapping[int, tuple[Source, Chunk]],
    reading: Reading,
    ranking: Ranking,
    scoring: Scoring,
) -> dict[int, Focus]:
    if not chunks:
        return {}
    # What names a chunk goes first, as a line that lends its terms to the others.
    groups = [
        [f"{names_of(source)} {chunk.title} {chunk.header}".encode(), *lines_of(chunk)]
        for source, chunk in chunks.values()
    ]
    sizes = list(map(len, groups))
    starts = [0, *accumulate(sizes)]
    lines = Lines(list(chain.from_iterable(groups)))

    needs = needs_of(db, reading)
    embedder = reading.embedder if reading.needs_meaning else None
    own = lines.coverage(needs, embedder, ranking.related)
    own[starts[:-1]] *= max(_TITLE, scoring.described)
    met = _in_context(own, starts, [chunk for _, chunk in chunks.values()], ranking.context)
    total = np.average(met, axis=1, weights=[need.weight for need in needs])
    required = np.average(met, axis=1, weights=[need.weight * need.is_required for need in needs])
    covered = np.maximum.reduceat(required, starts[:-1]).tolist()

    total += scoring.described * _RARITY * lines.rarity()
    if embedder and (share := scoring.described * ranking.line_meaning):
        total += share * similarities(embed(embedder, lines.split), reading.vector)
    chunk_bytes = np.repeat([len(chunk.text) for _, chunk in chunks.values()], sizes)
    shares = (1 + lines.lengths) / chunk_bytes
    if not scoring.sharpness:  # this list is left out, so every chunk's odds add up to 1
        shares = 1 / (np.repeat(sizes, sizes) - 1)
    odds = (shares * np.exp(scoring.sharpness * total)).tolist()
    scores = total.round(5).tolist()
    return {
        id: Focus(group[1:], scores[start + 1 : stop], odds[start + 1 : stop], best)
        for id, group, (start, stop), best in zip(
            chunks, groups, pairwise(starts), covered, strict=True
        )
    }


def _in_context(own: Matrix, starts: list[int], chunks: list[Chunk], context: float) -> Matrix:
    """A line meets what its title does, and in part what any line of its chunk does."""
    sizes = np.diff(starts)
    own = np.maximum(own, np.repeat(own[starts[:-1]], sizes, axis=0))
    in_chunk = np.maximum.reduceat(own, starts[:-1])
    records = [chunk.header if chunk.kind == Kind.RECORD else "" for chunk in chunks]
    for record in set(filter(None, records)):  # the pieces of a large one count as one chunk
        pieces = np.equal(records, record)
        in_chunk[pieces] = in_chunk[pieces].max(axis=0)
    return np.asarray(own + context * (np.repeat(in_chunk, sizes, axis=0) - own))


def names_of(source: Source) -> str:
    """What a query may call a source by. The folders above a project say nothing of a file."""
    return source.name if source.origin else source.command[:_MAX_COMMAND] or source.label
