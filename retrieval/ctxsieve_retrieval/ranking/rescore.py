"""Ranks the best candidates by how a sentence transformer reads them.

Its time goes by the token, so it reads many short excerpts rather than a few whole chunks.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ctxsieve_retrieval.chunking import Chunk, Kind
from ctxsieve_retrieval.config import Ranking
from ctxsieve_retrieval.models.encoder import Encoder
from ctxsieve_retrieval.ranking.chances import Candidate
from ctxsieve_retrieval.ranking.fusion import ranked
from ctxsieve_retrieval.terms import split_identifiers, without_addresses

_WORD = re.compile(r"(?<![^\W_])[^\W\d_]{2,}(?![^\W_])")  # ids and punctuation only cost tokens
_KEY = re.compile(rb'"\w+":')
_OWN_FIELDS = re.compile(rb".{0,60}[^{[]{0,240}", re.DOTALL)  # up to the first nested value
_LONG_RECORD = 300  # bytes; it then starts with its name and what it is
_MAX_EXCERPT = 200  # letters

# Excerpts are read in the order of their worth: a power of their chance, which favours breadth.
_BREADTH = 0.6
_HOPELESS = 0.012  # of the greatest worth; so a clear winner takes few tokens
_SAME_DOCUMENT = 0.4  # for each excerpt before it: those of one section say much the same
_OPENING = 0.6  # the part of a record's similarity that is its opening's
_FEWEST_WORDS = 4  # a shorter excerpt, such as a banner, resembles too many questions
_UNREAD = 0.1  # a line that is not read is taken to be this much less similar than the best


class _Excerpt(NamedTuple):
    worth: float
    place: int
    """Of its candidate."""
    text: bytes
    lines: range = range(0)
    is_sentence: bool = False
    """Read as it stands. Of the others, only the words are read."""


def rescore(
    encoder: Encoder, candidates: Sequence[Candidate], chances: Sequence[float], ranking: Ranking
) -> None:
    """Set the `similarity` and rank of those that it reads, and adjust their lines' scores."""
    least = _HOPELESS * max(chances) ** _BREADTH
    excerpts = [
        excerpt
        for place, (candidate, chance) in enumerate(zip(candidates, chances, strict=True))
        if (worth := chance**_BREADTH) > least
        for excerpt in _excerpts(place, candidate, worth, ranking)
        if excerpt.worth > least
    ]
    excerpts.sort(key=lambda excerpt: -excerpt.worth)
    read = list(_affordable(encoder, excerpts, ranking.rescored))

    texts = dict.fromkeys([*(c.reading.query.text for c in candidates), *(t for _, t in read)])
    vectors = dict(zip(texts, encoder.encode([*texts]), strict=True))
    found = defaultdict(list)
    for excerpt, text in read:
        asked = vectors[candidates[excerpt.place].reading.query.text]
        trust = min(1, (1 + len(text.split())) / _FEWEST_WORDS) if text.isascii() else 1
        found[excerpt.place].append((trust * float(vectors[text] @ asked), excerpt))
    for place, own in found.items():
        _judge(candidates[place], own)
    similarities = ((place, candidates[place].similarity or 0) for place in found)
    for rank, place in enumerate(ranked(similarities), 1):
        candidates[place].ranks["rescore"] = rank


def _affordable(
    encoder: Encoder, excerpts: list[_Excerpt], tokens: int
) -> Iterator[tuple[_Excerpt, str]]:
    """The leading excerpts, each with the text that is read of it. A repeat costs nothing."""
    paid: set[str] = set()
    for excerpt, split in zip(excerpts, split_identifiers([e.text for e in excerpts]), strict=True):
        words = _WORD.findall(without_addresses(split).decode(errors="ignore").lower())
        text = excerpt.text.decode() if excerpt.is_sentence else " ".join(words)
        if text and text not in paid and tokens > 0:
            paid.add(text)
            tokens -= encoder.cost(text)
        if text in paid:
            yield excerpt, text


def _judge(candidate: Candidate, found: list[tuple[float, _Excerpt]]) -> None:
    best = max(similarity for similarity, _ in found)
    opening = best
    for similarity, excerpt in found:
        for line in excerpt.lines:
            candidate.focus.scores[line] += similarity - best + _UNREAD
        if candidate.chunk.kind == Kind.RECORD and not excerpt.lines:
            opening = similarity
    candidate.similarity = best + _OPENING * (opening - best)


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
    place: int, candidate: Candidate, worth: float, ranking: Ranking
) -> Iterator[_Excerpt]:
    chunk, odds = candidate.chunk, candidate.focus.odds
    heading, size, decay = b"", ranking.output_excerpt, 1.0
    if chunk.kind in (Kind.PROSE, Kind.CODE):
        heading, size, decay = _heading(chunk), ranking.document_excerpt, _SAME_DOCUMENT
    if heading.count(b" ") > 2:  # long enough to say something by itself
        yield _Excerpt(worth, place, heading, is_sentence=True)
    if opening := _opening(chunk):
        yield _Excerpt(worth, place, opening)
        worth *= decay**2  # the opening is as long as two
    # Sizes are meant in letters, and one of another script takes two or three bytes.
    width = len(chunk.text) / len(chunk.text.decode())
    lines = [b" ".join(line.split()) for line in candidate.focus.lines]
    shares = {run: sum(odds[at] for at in run) / sum(odds) for run in _runs(lines, size * width)}
    for run in sorted(shares, key=lambda run: -shares[run]):
        text = b" ".join(lines[run.start : run.stop])[: int(_MAX_EXCERPT * width)]
        yield _Excerpt(worth * shares[run], place, b"%s %s" % (heading, text), run)
        worth *= decay


def _runs(lines: Sequence[bytes], size: float) -> Iterator[range]:
    """Neighbouring lines of about `size` bytes together. A scrap goes with the line after it."""
    start = taken = 0
    for at, line in enumerate(lines):
        if taken > size / 4 and taken + len(line) > size:
            yield range(start, at)
            start, taken = at, 0
        taken += len(line)
    yield range(start, len(lines))
