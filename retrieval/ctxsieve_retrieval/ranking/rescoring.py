"""The features that a transformer gives the likeliest lines.

Its time goes by the token, so it reads many short passages rather than a few whole chunks.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctxsieve_retrieval.chunking import Chunk, Kind
from ctxsieve_retrieval.plugins import Reranker
from ctxsieve_retrieval.query.analysis import Query
from ctxsieve_retrieval.ranking.features import Features
from ctxsieve_retrieval.terms import split_identifiers, without_addresses

_WORD = re.compile(r"(?<![^\W_])[^\W\d_]{2,}(?![^\W_])")  # Ids and punctuation only cost tokens.
_JSON_KEY = re.compile(rb'"\w+":')
_OWN_FIELDS = re.compile(rb".{0,60}[^{[]{0,240}", re.DOTALL)  # It stops at the first nested value.
_LONG_RECORD = 300  # A record of this many bytes starts with its name and what it is.
_PASSAGE = 140  # A passage has about this many bytes.
_MAX_WORDS = 36  # The rescorer reads at most this many words of a passage.
_BREADTH = 0.6  # This power of a chunk's probability is its priority, so that more get a turn.
_SAME_CHUNK = 0.5  # The passages of one chunk say much the same, so each further one counts less.
_LEAST_PRIORITY = 0.008  # The passages that are less likely than this are not worth reading.
_UNREAD = 0.1  # A line that is not read is taken to score this much below its chunk's best.


class _Passage(NamedTuple):
    priority: float
    chunk: int
    lines: range
    """This is empty if the passage is the chunk's title or opening."""
    text: bytes
    is_prose: bool = False


def rescorer_features(
    query: Query,
    reranker: Reranker,
    chunks: Sequence[Chunk],
    lines: Sequence[list[bytes]],
    probabilities: Sequence[NDArray[np.float64]],
) -> Features:
    passages = [
        passage
        for place, own in enumerate(probabilities)
        if own.sum() ** _BREADTH > _LEAST_PRIORITY
        for passage in _passages(place, chunks[place], lines[place], own.tolist())
        if passage.priority > _LEAST_PRIORITY
    ]
    passages.sort(key=lambda passage: -passage.priority)
    read = dict(_affordable(passages, query.config.ranking.rescored_tokens))
    if not (texts := list(dict.fromkeys(read.values()))):
        return {}
    by_text = dict(zip(texts, reranker(query.topic, texts), strict=True))

    best: dict[int, float] = {}
    for passage, text in read.items():
        best[passage.chunk] = max(best.get(passage.chunk, -1.0), by_text[text])
    # A chunk that is not read is taken to be like the poorer of those that are.
    unread = sorted(best.values())[len(best) // 4]
    by_line = [np.full(len(own), -_UNREAD, np.float32) for own in lines]
    by_chunk = np.array([best.get(place, unread) for place in range(len(chunks))], np.float32)
    for passage, text in read.items():
        below_best = by_text[text] - best[passage.chunk]
        by_line[passage.chunk][passage.lines] = below_best
        if not passage.lines:  # A chunk's opening makes up a third of its score.
            by_chunk[passage.chunk] += below_best / 3
    sizes = list(map(len, lines))
    return {"rescorer": by_chunk.repeat(sizes), "rescorer_line": np.concatenate(by_line)}


def _affordable(passages: list[_Passage], tokens: int) -> Iterator[tuple[_Passage, str]]:
    """Yield the passages that fit the budget, with the words to read. A repeat costs nothing."""
    paid: set[str] = set()
    for passage, split in zip(passages, split_identifiers([p.text for p in passages]), strict=True):
        words = _WORD.findall(without_addresses(split).decode(errors="ignore").lower())[:_MAX_WORDS]
        is_heading = not passage.lines and passage.is_prose
        if (
            (text := passage.text.decode() if is_heading else " ".join(words))
            and text not in paid
            and tokens > 0
        ):
            paid.add(text)
            tokens -= 2 + len(text.encode()) // 5  # A token has about five bytes.
        if text in paid:
            yield passage, text


def _passages(
    place: int, chunk: Chunk, lines: list[bytes], probabilities: list[float]
) -> Iterator[_Passage]:
    total = sum(probabilities)
    priority = total**_BREADTH
    is_titled = chunk.kind in (Kind.PROSE, Kind.CODE)
    heading = chunk.title.rpartition(" > ")[2].encode() if is_titled else b""
    if opening := _opening(chunk, heading):
        yield _Passage(priority, place, range(0), opening, chunk.kind == Kind.PROSE)
    shares = {run: sum(probabilities[run.start : run.stop]) / total for run in _runs(lines)}
    for run in sorted(shares, key=shares.__getitem__, reverse=True):
        text = b" ".join([heading, *lines[run.start : run.stop]])
        yield _Passage(priority * shares[run], place, run, text)
        priority *= _SAME_CHUNK if is_titled else 1


def _opening(chunk: Chunk, heading: bytes) -> bytes:
    """Return the start of a record or a definition, or a section's heading."""
    if chunk.kind == Kind.RECORD and len(chunk.text) > _LONG_RECORD:
        [fields, *_] = _OWN_FIELDS.findall(chunk.header.encode() + chunk.text[:_LONG_RECORD])
        return _JSON_KEY.sub(b"", fields)
    if chunk.kind == Kind.CODE and heading and not chunk.header:
        return b" ".join([heading, *chunk.text.split()])[:220]
    return heading if heading.count(b" ") > 2 else b""


def _runs(lines: Sequence[bytes]) -> Iterator[range]:
    """Group neighbouring lines into passages. A very short line goes with the one after it."""
    start = taken = 0
    for at, size in enumerate(len(line.strip()) for line in lines):
        if taken > _PASSAGE / 4 and taken + size > _PASSAGE:
            yield range(start, at)
            start, taken = at, 0
        taken += size
    yield range(start, len(lines))
