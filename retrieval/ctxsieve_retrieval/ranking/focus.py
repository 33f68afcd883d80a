"""Looks inside the candidates for the line that answers.

Retrievers see a chunk as a bag of words. Here every line is scored by how much of the query it
covers. The best line ranks its chunk, is what the rescorer reads, and is where the passage centres.
"""

import re
from collections.abc import Container, Mapping, Sequence
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

import numpy as np

from ctxsieve_retrieval.chunking import Chunk, Kind
from ctxsieve_retrieval.config import Ranking
from ctxsieve_retrieval.models.embedding import Embedder, similarities
from ctxsieve_retrieval.query.needs import Need
from ctxsieve_retrieval.query.reading import Reading
from ctxsieve_retrieval.ranking.coverage import coverage
from ctxsieve_retrieval.storage.vectors import embed
from ctxsieve_retrieval.terms import split_identifiers

# A longer line is cut. A piece of a row or of an event is hard to read alone, a sentence is not.
_LONGEST = {Kind.PROSE: 360, Kind.CODE: 300, Kind.RECORD: 300, Kind.ROWS: 900, Kind.LOG: 600}
_ITEM = re.compile(rb"(?:[^\n#|][^\n]{0,130}+\n(?! *+(?:[-*#|>\n]|\d+\. |\Z)))*[^\n]*\n|[^\n]+")
_PIECE_OF_LONG_LINE = re.compile(
    rb".{1,100}\Z"
    rb"|.{30,300}?(?:[.!?]\s|\xe3\x80\x82|\},)"  # a sentence, or a record
    rb"|.{1,240}\Z|.{60,200}[ ,]|.{1,200}(?![\x80-\xbf])",
    re.DOTALL,
)
_PEAKS = 3
_IN_TITLE = 0.9  # what a term counts for a line when it is in the chunk's title
_OWN = 0.05  # decides between lines that their surroundings would leave level


class Focus(NamedTuple):
    lines: list[bytes]
    """Joined, the chunk's text. A long line is cut into sentences."""
    scores: list[float]

    @property
    def best(self) -> int:
        return self.scores.index(max(self.scores))

    def peaks(self) -> list[tuple[int, float]]:
        """The best lines, each with how far it stands out from the worst, the best being 1."""
        order = sorted(range(len(self.scores)), key=self.scores.__getitem__, reverse=True)
        best, worst = self.scores[order[0]], self.scores[order[-1]]
        rivals = [at for at in order[1:_PEAKS] if self.scores[at] > worst]
        return [
            (order[0], 1.0),
            *((at, (self.scores[at] - worst) / (best - worst)) for at in rivals),
        ]

    def window(self, centre: int, size: int, taken: Container[int] = ()) -> range:
        """The line at `centre`, and as many around it as fit in `size` bytes and are free."""
        start, stop = centre, centre + 1
        size -= len(self.lines[centre])
        while fitting := [
            at
            for at in (stop, start - 1)
            if 0 <= at < len(self.lines) and at not in taken and len(self.lines[at]) <= size
        ]:
            # The better neighbour first; between equals, grow evenly, starting with what follows.
            at = max(fitting, key=lambda at: (round(self.scores[at], 1), -abs(at - centre - 0.4)))
            start, stop, size = min(start, at), max(stop, at + 1), size - len(self.lines[at])
        return range(start, stop)

    def text(self, window: range) -> bytes:
        return b"".join(self.lines[window.start : window.stop])


def focus(
    chunks: Mapping[int, Chunk],
    reading: Reading,
    needs: Sequence[Need],
    embedder: Embedder | None,
    ranking: Ranking,
) -> dict[int, Focus]:
    if not chunks:
        return {}
    # Each chunk's title goes first, as a line that lends its terms to the others.
    groups = [[f"{c.title} {c.header}".encode(), *lines_of(c)] for c in chunks.values()]
    sizes = list(map(len, groups))
    starts = [0, *accumulate(sizes)]
    lines = list(chain.from_iterable(groups))
    asked, *split = split_identifiers(
        [reading.query.text.encode(), *(line.replace(b"\n", b" ") for line in lines)]
    )

    own = coverage(lines, split, needs, embedder, ranking.related)
    in_chunk = np.maximum.reduceat(own, starts[:-1]) * ranking.context
    records = [c.header if c.kind == Kind.RECORD else "" for c in chunks.values()]
    # The pieces of a large record are each other's context.
    for record in set(filter(None, records)):
        pieces = np.equal(records, record)
        in_chunk[pieces] = in_chunk[pieces].max(axis=0)
    nearby = np.repeat(np.maximum(in_chunk, own[starts[:-1]] * _IN_TITLE), sizes, axis=0)
    weights = [need.weight for need in needs]
    total = np.average(np.maximum(own, nearby) + own * _OWN, axis=1, weights=weights)
    if embedder and (share := reading.described * ranking.line_meaning):
        vectors = embed(embedder, [asked, *split])
        total += share * similarities(vectors[1:], vectors[0]).clip(0)

    scores = total.round(5).tolist()
    return {
        id: Focus(group[1:], scores[start + 1 : stop])
        for id, group, (start, stop) in zip(chunks, groups, pairwise(starts), strict=True)
    }


def lines_of(chunk: Chunk) -> list[bytes]:
    """In prose, a wrapped paragraph, list item or option is one line."""
    lines = _ITEM.findall(chunk.text) if chunk.kind == Kind.PROSE else chunk.text.splitlines(True)
    longest = _LONGEST[chunk.kind]
    return [
        piece
        for line in lines
        for piece in ((line,) if len(line) <= longest else _PIECE_OF_LONG_LINE.findall(line))
    ]
