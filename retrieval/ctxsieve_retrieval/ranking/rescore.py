"""Ranks the best candidates by how a sentence transformer reads them.

Its time goes by the token, so it reads many short excerpts rather than a few whole chunks.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ctxsieve_retrieval.chunking import Chunk, Kind
from ctxsieve_retrieval.config import Ranking
from ctxsieve_retrieval.models.encoder import Encoder
from ctxsieve_retrieval.ranking.focus import Focus
from ctxsieve_retrieval.ranking.fusion import Ranked, ranked
from ctxsieve_retrieval.terms import split_identifiers, without_addresses

_WORD = re.compile(r"(?<![^\W_])[^\W\d_]{2,}(?![^\W_])")  # in output, ids only cost tokens
_DOCUMENTS = (Kind.PROSE, Kind.CODE)
# A chunk's nth excerpt waits until the chunk this many times further down has had its first.
_OUTPUT_TURNS = (1, 2, 3, 4, 5)
_DOCUMENT_TURNS = (1, 7)
_SAY_OVER_LINES = 3  # the weight of its verdict in choosing a chunk's best line


class _Excerpt(NamedTuple):
    turn: int
    chunk: int
    line: int
    text: bytes


def rescore(
    encoder: Encoder, query: str, candidates: Mapping[int, tuple[Chunk, Focus]], ranking: Ranking
) -> Ranked:
    """`candidates` come best first. The scores of the lines it reads are raised in place."""
    excerpts = sorted(
        excerpt
        for place, (id, (chunk, lines)) in enumerate(candidates.items(), 2)
        for excerpt in _excerpts(place, id, chunk, lines, ranking)
    )
    readers: dict[str, list[_Excerpt]] = {}
    room = ranking.rescored
    for excerpt, split in zip(excerpts, split_identifiers([e.text for e in excerpts]), strict=True):
        words = split.decode().lower()
        is_document = candidates[excerpt.chunk][0].kind in _DOCUMENTS
        text = " ".join(words.split() if is_document else _WORD.findall(words))
        if text in readers:
            readers[text].append(excerpt)
        elif text and room > 0:
            readers[text] = [excerpt]
            room -= encoder.cost(text)

    asked, *vectors = encoder.encode([query, *readers])
    best: dict[int, float] = {}
    for vector, alike in zip(vectors, readers.values(), strict=True):
        similarity = max(0.0, float(vector @ asked))
        for _, id, line, _ in alike:
            candidates[id][1].scores[line] += _SAY_OVER_LINES * similarity
            best[id] = max(best.get(id, 0.0), similarity)
    return ranked(best.items())


def _excerpts(
    place: int, id: int, chunk: Chunk, lines: Focus, ranking: Ranking
) -> Iterator[_Excerpt]:
    """Lines of output stand alone and each deserves a reading. A document's belong together."""
    is_document = chunk.kind in _DOCUMENTS
    size = ranking.document_excerpt if is_document else ranking.output_excerpt
    title = chunk.title.encode() + b" " if is_document else b""
    heading = title.rpartition(b" > ")[2]
    if heading.count(b" ") > 2:
        yield _Excerpt(place, id, lines.best, heading)
    if chunk.kind == Kind.RECORD and len(chunk.text) > 2 * ranking.document_excerpt:
        # A record of some length starts with its name and what it is.
        opening = lines.text(lines.window(0, ranking.document_excerpt))
        yield _Excerpt(place, id, lines.best, without_addresses(opening))
        place *= 3
    read: set[int] = set()
    turns = iter(_DOCUMENT_TURNS if is_document else _OUTPUT_TURNS)
    for line in sorted(range(len(lines.lines)), key=lambda line: -lines.scores[line]):
        if line not in read:
            if not (turn := next(turns, 0)):
                return
            window = lines.window(line, size)
            read.update(window)
            yield _Excerpt(place * turn, id, line, title + without_addresses(lines.text(window)))
