"""Measures lines by their words: how far each meets each need, and how unusual it is."""

import re
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ctxsieve_retrieval.models.embedding import Embedder, similarities
from ctxsieve_retrieval.query.needs import Need
from ctxsieve_retrieval.terms import (
    CJK_RUN,
    ONLY_WORDS,
    composed,
    split_identifiers,
    with_bigrams,
)

Matrix = NDArray[np.float32]

_LINE_START = "\0"  # as a word; it sorts before all others
_WIDE_PUNCTUATION = re.compile(r"[^\x00-\x7f\w]")
_MOST_FOR_A_RELATIVE = 0.9
_OTHER_CASE, _INSIDE_A_WORD = 0.7, 0.85


class Lines:
    """The words of all lines in one array, so that every measure takes one pass."""

    def __init__(self, lines: Sequence[bytes]) -> None:
        self._lines = list(map(composed, lines))
        self.split = split_identifiers([line.replace(b"\n", b" ") for line in lines])
        text = with_bigrams(b"\n".join(self.split)).translate(ONLY_WORDS).decode().lower()
        if not text.isascii():
            text = _WIDE_PUNCTUATION.sub(" ", text)
        tokens = f"\n{text}".replace("\n", f" {_LINE_START} ").split()
        self._words = sorted(set(tokens))
        self._place = dict(zip(self._words, range(len(self._words)), strict=True))
        self._sequence = np.fromiter(map(self._place.__getitem__, tokens), np.intp, len(tokens))
        self._starts = np.flatnonzero(self._sequence == 0)
        self._is_letters = np.array(list(map(str.isalpha, self._words)))
        self.lengths = np.add.reduceat(self._is_letters[self._sequence], self._starts)
        """In words, numbers aside."""

    def rarity(self) -> Matrix:
        """For each line, the mean inverse frequency of its words among these lines."""
        by_word = np.log(1 + len(self._lines) / (1 + np.bincount(self._sequence)))
        totals = np.add.reduceat((by_word * self._is_letters)[self._sequence], self._starts)
        return np.asarray(totals / np.maximum(1, self.lengths), np.float32)

    def coverage(self, needs: Sequence[Need], embedder: Embedder | None, related: float) -> Matrix:
        """A row for each line and a column for each need, from 0 to 1."""
        words, by_word = self._words, self._likeness(needs, embedder, related)
        for column, need in enumerate(needs):
            if stem := need.stem:
                by_word[bisect_left(words, stem) : bisect_left(words, f"{stem}~"), column] = 1
            for form in (need.word, f"{need.word}s", need.word.removesuffix("s")):
                if need.word and form in self._place:
                    by_word[self._place[form], column] = 1
        by_token = by_word[self._sequence]

        lowered = b"".join(self._lines).lower()
        found: Matrix = np.maximum.reduceat(by_token, self._starts)
        for column, need in enumerate(needs):
            if need.is_count:
                found[:, column] = self._counts(by_token.max(axis=1))
            for wanted, share in need.verbatim:
                if wanted.encode().lower() in lowered:
                    exactness = _exactness(wanted.encode(), self._lines)
                    found[:, column] = np.maximum(found[:, column], share * exactness)
        return found

    def _likeness(self, needs: Sequence[Need], embedder: Embedder | None, related: float) -> Matrix:
        likeness = np.zeros((len(self._words), len(needs)), np.float32)
        asked = {
            column: need.word
            for column, need in enumerate(needs)
            if need.word.isalpha() and not CJK_RUN.match(need.word)
        }
        if embedder and asked:
            rows = np.flatnonzero(self._is_letters).tolist()
            vectors = embedder.encode([*asked.values(), *(self._words[at] for at in rows)])
            similarity = similarities(vectors[len(asked) :, None], vectors[: len(asked)])
            scaled = (similarity - related) / max(1 - related, 1e-6)
            likeness[np.ix_(rows, list(asked))] = scaled.clip(0, _MOST_FOR_A_RELATIVE)
        return likeness

    def _counts(self, wanted: Matrix) -> Matrix:
        """For each line, how far the word after a number is wanted, as in `3 failed`."""
        is_number = np.array(list(map(str.isdecimal, self._words)))[self._sequence]
        return np.asarray(np.maximum.reduceat(wanted * np.roll(is_number, 1), self._starts))


def _exactness(wanted: bytes, lines: Sequence[bytes]) -> Matrix:
    alone = re.compile(rb"(?<!\w)%s(?!\w)" % re.escape(wanted))
    lowered = wanted.lower()

    def of(line: bytes) -> float:
        if wanted in line:
            return 1.0 if alone.search(line) else _INSIDE_A_WORD
        return _OTHER_CASE * (lowered in line.lower())

    return np.array([of(line) for line in lines], np.float32)
