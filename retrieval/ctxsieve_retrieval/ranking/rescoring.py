"""The features that a transformer gives the likeliest lines.

Its time goes by the token, so it reads many single lines rather than a few whole chunks.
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
_MAX_BYTES, _MAX_WORDS = 600, 30  # The rescorer reads at most this much of a passage.
_LINES_OF_A_CHUNK = 3
_BREADTH = 0.6  # This power of a chunk's probability is its priority, so that more get a turn.
_LEAST_PRIORITY = 0.008  # The passages that are less likely than this are not worth reading.
_UNREAD = 0.1  # A line that is not read is taken to score this much below its chunk's best.


class _Passage(NamedTuple):
    priority: float
    chunk: int
    line: int | None
    """None stands for the opening of a definition or record, which says what it is."""
    text: bytes


def rescorer_features(
    query: Query,
    reranker: Reranker,
    chunks: Sequence[Chunk],
    lines: Sequence[list[bytes]],
    probabilities: Sequence[NDArray[np.float64]],
) -> Features:
    places = range(len(chunks))
    passages = [p for at in places for p in _passages(at, chunks[at], lines[at], probabilities[at])]
    passages.sort(key=lambda passage: -passage.priority)
    read = dict(_affordable(passages, query.config.ranking.rescored_tokens))
    if not (texts := list(dict.fromkeys(read.values()))):
        return {}
    if len(given := list(reranker(query.topic, texts))) != len(texts):
        raise ValueError(f"the reranker must give {len(texts)} scores, one for each passage")
    scores = dict(zip(texts, given, strict=True))

    best: dict[int, float] = {}
    for passage, text in read.items():
        best[passage.chunk] = max(best.get(passage.chunk, -1.0), scores[text])
    # A chunk that is not read is taken to be like the poorer of those that are.
    unread = sorted(best.values())[len(best) // 4]
    by_chunk = np.array([best.get(at, unread) for at in places], np.float32)
    by_line = [np.full(len(own), -_UNREAD, np.float32) for own in lines]
    for passage, text in read.items():
        if passage.line is not None:
            by_line[passage.chunk][passage.line] = scores[text] - best[passage.chunk]
    sizes = list(map(len, lines))
    return {"rescorer": by_chunk.repeat(sizes), "rescorer_line": np.concatenate(by_line)}


def _passages(
    place: int, chunk: Chunk, lines: list[bytes], probabilities: NDArray[np.float64]
) -> Iterator[_Passage]:
    total = probabilities.sum()
    priority = total**_BREADTH
    is_titled = chunk.kind in (Kind.PROSE, Kind.CODE)
    heading = chunk.title.rpartition(" > ")[2].encode() + b" " if is_titled else b""
    if chunk.kind in (Kind.CODE, Kind.RECORD) and not chunk.header:
        yield _Passage(priority, place, None, heading + chunk.text)
    for at in np.argsort(-probabilities)[:_LINES_OF_A_CHUNK].tolist():
        share = probabilities[at] / total
        yield _Passage(priority * share**0.5, place, at, heading + lines[at])
        priority /= 2  # The lines of one chunk say much the same.


def _affordable(passages: list[_Passage], tokens: int) -> Iterator[tuple[_Passage, str]]:
    """Yield the passages that fit the budget, with the words to read. A repeat costs nothing."""
    paid: set[str] = set()
    passages = [passage for passage in passages if passage.priority > _LEAST_PRIORITY]
    splits = split_identifiers([passage.text[:_MAX_BYTES] for passage in passages])
    for passage, split in zip(passages, splits, strict=True):
        words = _WORD.findall(without_addresses(split).decode(errors="ignore").lower())
        if (text := " ".join(words[:_MAX_WORDS])) and text not in paid and tokens > 0:
            paid.add(text)
            tokens -= 2 + len(text.encode()) // 5  # A token has about five bytes.
        if text in paid:
            yield passage, text
