"""Measures how far each line meets each need."""

import re
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ctxsieve_retrieval.models.embedding import Embedder, similarities
from ctxsieve_retrieval.query.needs import Need
from ctxsieve_retrieval.terms import CJK_RUN, ONLY_WORDS, composed, with_bigrams

Matrix = NDArray[np.float32]

_LINE_START = "\0"  # as a word; it sorts before all others
_WIDE_PUNCTUATION = re.compile(r"[^\x00-\x7f\w]")
_MOST_FOR_A_RELATIVE = 0.9
_OTHER_CASE, _INSIDE_A_WORD = 0.7, 0.85


def coverage(
    lines: Sequence[bytes],
    split: Sequence[bytes],
    needs: Sequence[Need],
    embedder: Embedder | None,
    related: float,
) -> Matrix:
    """A row for each line and a column for each need, from 0 to 1.

    `split` is `lines` with their identifiers split, and without line breaks.
    """
    text = with_bigrams(b"\n".join(split)).translate(ONLY_WORDS).decode().lower()
    if not text.isascii():
        text = _WIDE_PUNCTUATION.sub(" ", text)
    tokens = f"\n{text}".replace("\n", f" {_LINE_START} ").split()
    words = sorted(set(tokens))
    place = dict(zip(words, range(len(words)), strict=True))
    sequence = np.fromiter(map(place.__getitem__, tokens), np.intp, len(tokens))

    by_word = _likeness(words, needs, embedder, related)
    for column, need in enumerate(needs):
        if need.stem:
            by_word[bisect_left(words, need.stem) : bisect_left(words, f"{need.stem}~"), column] = 1
        for form in (need.word, f"{need.word}s", need.word.removesuffix("s")):
            if need.word and form in place:
                by_word[place[form], column] = 1
    found: Matrix = np.maximum.reduceat(by_word[sequence], np.flatnonzero(sequence == 0))

    lines = list(map(composed, lines))
    lowered = b"".join(lines).lower()
    for column, need in enumerate(needs):
        for wanted, share in need.verbatim:
            if wanted.encode().lower() in lowered:
                exactness = _exactness(wanted.encode(), lines)
                found[:, column] = np.maximum(found[:, column], share * exactness)
    return found


def _likeness(
    words: list[str], needs: Sequence[Need], embedder: Embedder | None, related: float
) -> Matrix:
    likeness = np.zeros((len(words), len(needs)), np.float32)
    columns = [
        at for at, need in enumerate(needs) if need.word.isalpha() and not CJK_RUN.match(need.word)
    ]
    if embedder and columns:
        rows = [at for at, word in enumerate(words) if word.isalpha()]
        vectors = embedder.encode([needs[at].word for at in columns] + [words[at] for at in rows])
        similarity = similarities(vectors[len(columns) :, None], vectors[: len(columns)])
        scaled = (similarity - related) / max(1 - related, 1e-6)
        likeness[np.ix_(rows, columns)] = scaled.clip(0, _MOST_FOR_A_RELATIVE)
    return likeness


def _exactness(wanted: bytes, lines: Sequence[bytes]) -> Matrix:
    alone = re.compile(rb"(?<!\w)%s(?!\w)" % re.escape(wanted))
    lowered = wanted.lower()

    def of(line: bytes) -> float:
        if wanted in line:
            return 1.0 if alone.search(line) else _INSIDE_A_WORD
        return _OTHER_CASE * (lowered in line.lower())

    return np.array([of(line) for line in lines], np.float32)
