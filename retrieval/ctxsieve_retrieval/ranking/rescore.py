"""Ranks the best candidates by how a sentence transformer reads them.

Its time goes by the token, so it reads many short excerpts rather than a few whole chunks.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ctxsieve_retrieval.chunking import Chunk, Kind
from ctxsieve_retrieval.config import Ranking
from ctxsieve_retrieval.models.encoder import Encoder
from ctxsieve_retrieval.query.reading import Reading
from ctxsieve_retrieval.ranking.focus import Focus
from ctxsieve_retrieval.ranking.fusion import Ranked, ranked
from ctxsieve_retrieval.terms import split_identifiers, without_addresses

_WORD = re.compile(r"(?<![^\W_])[^\W\d_]{2,}(?![^\W_])")  # ids and punctuation only cost tokens
_KEY = re.compile(rb'"\w+":')
_OWN_FIELDS = re.compile(rb".{0,60}[^{[]{0,240}", re.DOTALL)  # up to the first nested value
_LONG_RECORD = 300  # bytes; it then starts with its name and what it is
_MAX_EXCERPT = 200  # letters

# A chunk's nth excerpt waits until the chunk this many times further down has had its first.
# Lines of output stand alone, and each deserves a reading. A document's say much the same.
_OUTPUT_TURNS = (1, 2, 3, 4, 5)
_DOCUMENT_TURNS = (1, 4, 7)
_OPENING = 0.6  # the part of a record's or a definition's score that is its opening's
_UNREAD = 0.7  # a line that is not read is taken to be so similar, beside the best of its chunk
_LINE_WEIGHT = 2.0  # of a line's similarity, beside its coverage, in choosing the lines to show


class _Excerpt(NamedTuple):
    turn: int
    chunk: int
    line: int
    text: bytes
    is_sentence: bool = False
    """Read as it stands. Of the others, only the words are read."""


def rescore(
    encoder: Encoder,
    reading: Reading,
    candidates: Mapping[int, tuple[Chunk, Focus]],
    ranking: Ranking,
    tokens: int,
) -> Ranked:
    """`candidates` come best first. The scores of the lines that it reads change in place."""
    excerpts = sorted(
        excerpt
        for place, (id, (chunk, lines)) in enumerate(candidates.items(), 2)
        for excerpt in _excerpts(place, id, chunk, lines, ranking)
    )
    read: list[tuple[_Excerpt, str]] = []
    texts: dict[str, None] = {}  # a repeat costs nothing, so it is read even when tokens are out
    for excerpt, split in zip(excerpts, split_identifiers([e.text for e in excerpts]), strict=True):
        words = _WORD.findall(without_addresses(split).decode(errors="ignore").lower())
        text = excerpt.text.decode() if excerpt.is_sentence else " ".join(words)
        if text and text not in texts and tokens > 0:
            texts[text] = None
            tokens -= encoder.cost(text)
        if text in texts:
            read.append((excerpt, text))

    asked, *vectors = encoder.encode([reading.query.text, *texts])
    similarity = {t: max(0.0, float(v @ asked)) for t, v in zip(texts, vectors, strict=True)}
    by_chunk = defaultdict(list)
    for excerpt, text in read:
        by_chunk[excerpt.chunk].append((similarity[text], excerpt.line))
    # A query in other words is mostly after some detail, which no opening mentions.
    opening = _OPENING * (1 - reading.in_other_words)
    return ranked((id, _judged(*candidates[id], found, opening)) for id, found in by_chunk.items())


def _judged(chunk: Chunk, lines: Focus, found: list[tuple[float, int]], opening: float) -> float:
    """A chunk's score, from the similarity and line of each excerpt, in the order of reading."""
    best = max(found)[0]
    for line, similarity in {line: similarity for similarity, line in sorted(found)}.items():
        lines.scores[line] += _LINE_WEIGHT * (similarity - best * _UNREAD)
    return best + opening * (found[0][0] - best) if _opening(chunk) else best


def _opening(chunk: Chunk) -> bytes:
    """What a record or a definition says of itself at its start."""
    if chunk.kind == Kind.RECORD and len(chunk.text) > _LONG_RECORD:
        [fields, *_] = _OWN_FIELDS.findall(chunk.header.encode() + chunk.text[:_LONG_RECORD])
        return _KEY.sub(b"", fields)
    if chunk.kind == Kind.CODE and chunk.title and not chunk.header:
        return b"%s %s" % (_heading(chunk), b" ".join(chunk.text.split())[:_MAX_EXCERPT])
    return b""


def _heading(chunk: Chunk) -> bytes:
    return chunk.title.rpartition(" > ")[2].encode()


def _excerpts(
    place: int, id: int, chunk: Chunk, lines: Focus, ranking: Ranking
) -> Iterator[_Excerpt]:
    heading, size, turns = b"", ranking.output_excerpt, list(_OUTPUT_TURNS)
    if chunk.kind in (Kind.PROSE, Kind.CODE):
        heading, size, turns = _heading(chunk), ranking.document_excerpt, list(_DOCUMENT_TURNS)
    if heading.count(b" ") > 2:  # long enough to say something by itself
        yield _Excerpt(place, id, lines.best, heading, is_sentence=True)
    if opening := _opening(chunk):
        yield _Excerpt(place - 1, id, lines.best, opening)
        turns.pop(0)
    # Sizes are meant in letters, and one of another script takes two or three bytes.
    width = len(chunk.text) / len(chunk.text.decode())
    read: set[int] = set()
    for line in sorted(range(len(lines.lines)), key=lambda line: -lines.scores[line]):
        if turns and line not in read:
            window = _around(lines, line, size * width)
            read.update(window)
            text = b" ".join(b"".join(lines.lines[window.start : window.stop]).split())
            text = b"%s %s" % (heading, text[: int(_MAX_EXCERPT * width)])
            yield _Excerpt(place * turns.pop(0), id, line, text)


def _around(focus: Focus, centre: int, size: float) -> range:
    """The line at `centre`, and as many around it as fit in `size` bytes, the better first."""
    lines, start, stop = focus.lines, centre, centre + 1
    size -= len(lines[centre])
    while fitting := [
        at for at in (stop, start - 1) if 0 <= at < len(lines) and len(lines[at]) <= size
    ]:
        at = max(fitting, key=focus.scores.__getitem__)
        start, stop, size = min(start, at), max(stop, at + 1), size - len(lines[at])
    return range(start, stop)
