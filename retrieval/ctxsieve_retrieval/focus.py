"""Looks inside the candidates for the line that answers.

Retrievers see a chunk as a bag of words. Here every line is scored by how much of the query it
covers, a related word counting in part. The best line ranks its chunk, is what the rescorer reads,
and is where the passage centres.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctxsieve_retrieval.chunking import Chunk
from ctxsieve_retrieval.config import Ranking
from ctxsieve_retrieval.embedding import Embedder
from ctxsieve_retrieval.terms import ONLY_WORDS, split_identifiers, with_bigrams

_LONG_LINE = 240
_PIECE_OF_LONG_LINE = re.compile(
    rb".{0,100}\Z|.{30,300}?(?:[.!?] |\xe3\x80\x82|\},)|.{0,240}\Z|.{60,200}[ ,]|.{1,200}(?![\x80-\xbf])",
    re.DOTALL,
)
_NO_DIGITS = str.maketrans("0123456789", " " * 10)

Matrix = NDArray[np.float32]


class Need(NamedTuple):
    """Something the query asks for."""

    weight: float
    words: Sequence[tuple[str, float]] = ()
    """Patterns over a line's lower-case words, each with the share of `weight` it earns."""
    verbatim: str = ""
    """Text that earns all of `weight` as typed, and most of it in another case."""
    meaning: str = ""
    """A word whose relatives earn part of `weight`."""


class Focus(NamedTuple):
    lines: list[bytes]
    """Joined, the chunk's text. A long line is cut into sentences."""
    scores: list[float]

    @property
    def best(self) -> int:
        return self.scores.index(max(self.scores))

    def window(self, size: int) -> range:
        """The best line, and as many around it as fit in `size` bytes, the better ones first."""
        start, stop = self.best, self.best + 1
        size -= len(self.lines[start])
        while True:
            fitting = [
                at
                for at in (stop, start - 1)
                if 0 <= at < len(self.lines) and len(self.lines[at]) <= size
            ]
            if not fitting:
                return range(start, stop)
            # Between equals, grow evenly, what follows first.
            at = max(
                fitting, key=lambda at: (round(self.scores[at], 1), -abs(at - self.best - 0.4))
            )
            start, stop, size = min(start, at), max(stop, at + 1), size - len(self.lines[at])

    def text(self, window: range) -> bytes:
        return b"".join(self.lines[window.start : window.stop])


def focus(
    chunks: Mapping[int, Chunk], needs: Sequence[Need], embedder: Embedder | None, ranking: Ranking
) -> dict[int, Focus]:
    if not chunks:
        return {}
    # Each chunk's title goes first, as a line that lends its terms to the others.
    groups = [[f"{c.title} {c.header}".encode(), *_lines(c.text)] for c in chunks.values()]
    sizes = list(map(len, groups))
    starts = [0, *accumulate(sizes)]
    found = _coverage(list(chain.from_iterable(groups)), needs, embedder, ranking)

    in_chunk = np.repeat(np.maximum.reduceat(found, starts[:-1]), sizes, axis=0)
    in_title = np.repeat(found[starts[:-1]], sizes, axis=0)
    nearby = np.maximum(in_chunk * ranking.context, in_title * 0.9)
    weights = np.array([need.weight for need in needs])
    scores = (np.maximum(found, nearby) @ (weights / weights.sum())).round(5).tolist()
    return {
        id: Focus(group[1:], scores[start + 1 : stop])
        for id, group, (start, stop) in zip(chunks, groups, pairwise(starts), strict=True)
    }


def _lines(text: bytes) -> list[bytes]:
    lines = text.splitlines(keepends=True)
    if max(map(len, lines)) <= _LONG_LINE:
        return lines
    return [
        piece
        for line in lines
        for piece in ([line] if len(line) <= _LONG_LINE else _PIECE_OF_LONG_LINE.findall(line))
        if piece
    ]


def _coverage(
    lines: list[bytes], needs: Sequence[Need], embedder: Embedder | None, ranking: Ranking
) -> Matrix:
    """For each line and need, from 0 to 1, how far the line meets the need."""
    raw = b"\n".join([line.replace(b"\n", b"") for line in lines])
    [split] = split_identifiers([raw])
    as_words = _Lines(with_bigrams(split).translate(ONLY_WORDS).decode().lower())
    found = np.zeros((len(lines), len(needs)), np.float32)

    related = [column for column, need in enumerate(needs) if need.meaning]
    if embedder and related:
        meanings = [needs[column].meaning for column in related]
        similarity = _nearest_word(as_words.text, meanings, embedder)
        found[:, related] = ((similarity - ranking.related) / (1 - ranking.related)).clip(0, 0.9)

    as_typed = _Lines(raw.decode())
    as_lower = _Lines(as_typed.text.lower())
    for column, need in enumerate(needs):
        tests = [(as_words, pattern, share) for pattern, share in need.words]
        if text := need.verbatim:
            tests += [
                (as_lower, re.escape(text.lower()), 0.7),
                (as_typed, re.escape(text), 0.85),
                (as_typed, rf"{re.escape(text)}(?<!\w.{{{len(text)}}})(?!\w)", 1.0),
            ]
        for searched, pattern, share in tests:
            if len(rows := searched.matching(pattern)):
                found[rows, column] = np.maximum(found[rows, column], share)
    return found


def _nearest_word(text: str, meanings: list[str], embedder: Embedder) -> Matrix:
    """For each line and meaning, the similarity of the line's closest word."""
    tokens = f"¶ {text}".translate(_NO_DIGITS).replace("¶", " ").replace("\n", " ¶ ").split()
    place = {word: at for at, word in enumerate(dict.fromkeys(["¶", *tokens]))}
    vectors = embedder.encode([*meanings, *place])
    similarity = vectors[len(meanings) :] @ vectors[: len(meanings)].T
    similarity[0] = 0
    sequence = np.array([0, *map(place.__getitem__, tokens)])
    return np.maximum.reduceat(similarity[sequence], np.flatnonzero(sequence == 0))


class _Lines:
    """Lines joined into one text, since one search through it beats a search for each line."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._ends = np.flatnonzero(np.frombuffer(text.encode("utf-32-le"), np.uint32) == 10)

    def matching(self, pattern: str) -> NDArray[np.intp]:
        return self._ends.searchsorted([found.start() for found in re.finditer(pattern, self.text)])
