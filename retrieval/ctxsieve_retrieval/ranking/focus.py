"""Looks inside the candidates for the line that answers.

Retrievers see a chunk as a bag of words. Here every line is scored by how much of the query it
covers. The best line ranks its chunk, is what the rescorer reads, and is the first to be shown.
"""

from collections.abc import Mapping, Sequence
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

import numpy as np

from ctxsieve_retrieval.chunking import Chunk, Kind
from ctxsieve_retrieval.chunking.lines import lines_of
from ctxsieve_retrieval.config import Ranking
from ctxsieve_retrieval.models.embedding import similarities
from ctxsieve_retrieval.query.needs import Need
from ctxsieve_retrieval.query.reading import Reading
from ctxsieve_retrieval.ranking.coverage import coverage
from ctxsieve_retrieval.storage.sources import Source
from ctxsieve_retrieval.storage.vectors import embed
from ctxsieve_retrieval.terms import split_identifiers

_MAX_COMMAND = 200  # characters; beyond this it is a script, not a name


class Focus(NamedTuple):
    lines: list[bytes]
    """Joined, the chunk's text."""
    scores: list[float]
    covered: float
    """The share of the query that the best line holds, with its title and surroundings."""

    @property
    def best(self) -> int:
        return self.scores.index(max(self.scores))


def focus(
    chunks: Mapping[int, tuple[Source, Chunk]],
    reading: Reading,
    needs: Sequence[Need],
    ranking: Ranking,
) -> dict[int, Focus]:
    if not chunks:
        return {}
    embedder = reading.embedder if reading.needs_meaning else None
    # What names a chunk goes first, as a line that lends its terms to the others.
    groups = [
        [f"{names_of(source)} {chunk.title} {chunk.header}".encode(), *lines_of(chunk)]
        for source, chunk in chunks.values()
    ]
    sizes = list(map(len, groups))
    starts = [0, *accumulate(sizes)]
    lines = list(chain.from_iterable(groups))
    asked, *split = split_identifiers(
        [reading.query.text.encode(), *(line.replace(b"\n", b" ") for line in lines)]
    )

    own = coverage(lines, split, needs, embedder, ranking.related)
    in_chunk = np.maximum.reduceat(own, starts[:-1]) * ranking.context
    records = [c.header if c.kind == Kind.RECORD else "" for _, c in chunks.values()]
    # The pieces of a large record are each other's context.
    for record in set(filter(None, records)):
        pieces = np.equal(records, record)
        in_chunk[pieces] = in_chunk[pieces].max(axis=0)
    nearby = np.repeat(in_chunk, sizes, axis=0)
    weights = [need.weight for need in needs]
    total = np.average(np.maximum(own, nearby), axis=1, weights=weights)
    covered = np.maximum.reduceat(total, starts[:-1]).tolist()
    if embedder and (share := reading.described * ranking.line_meaning):
        vectors = embed(embedder, [asked, *split])
        total += share * similarities(vectors[1:], vectors[0]).clip(0)

    scores = total.round(5).tolist()
    return {
        id: Focus(group[1:], scores[start + 1 : stop], best)
        for id, group, (start, stop), best in zip(
            chunks, groups, pairwise(starts), covered, strict=True
        )
    }


def names_of(source: Source) -> str:
    """What a query may call a source by. The folders above a project say nothing of a file."""
    return source.name if source.origin else source.command[:_MAX_COMMAND] or source.label
