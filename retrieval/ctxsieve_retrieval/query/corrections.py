"""Corrects each unknown word to the nearest stored one, by Levenshtein distance."""

import re
from collections import defaultdict
from collections.abc import Iterable

import apsw

from ctxsieve_retrieval.query.parsing import Token, look_up
from ctxsieve_retrieval.storage.scope import Scope
from ctxsieve_retrieval.storage.vocabulary import words_in
from ctxsieve_retrieval.terms import words

# A word of its own, or a long one beside digits; never a piece of `TS2322` or of a hash.
_WORD = re.compile(r"(?<![^\W_])[^\W\d_]{4,48}(?![^\W_])|(?![a-fA-F]+(?![^\W\d_]))[^\W\d_]{6,48}")
_TWO_EDITS_FROM = 7  # letters; two edits turn a shorter word into too many others


class Speller:
    """Keeps the vocabulary of the last scope, which the next query usually shares."""

    def __init__(self) -> None:
        self._key: tuple[int, ...] | None = None
        self._by_length: dict[int, list[str]] = {}
        self._as_written: dict[str, str] = {}

    def corrections(
        self, db: apsw.Connection, scope: Scope, unknown: Iterable[Token]
    ) -> dict[Token, Token]:
        corrected = {}
        for token in unknown:
            text = _WORD.sub(lambda word: self._nearest(db, scope, word[0]), token.text)
            if text.lower() != token.text.lower():
                term = look_up(db, scope, words(text))
                if term.matches:
                    corrected[token] = Token(text, (term,))
        return corrected

    def _nearest(self, db: apsw.Connection, scope: Scope, typed: str) -> str:
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        self._load(db, scope)
        word = typed.lower()
        edits = 1 + (len(word) >= _TWO_EDITS_FROM)
        near = [
            (distance, other[0] != word[0], -len(set(other) & set(word)), other)
            for length in range(len(word) - edits, len(word) + edits + 1)
            for other, distance, _ in process.extract(
                word, self._by_length.get(length, ()), scorer=OSA.distance, score_cutoff=edits
            )
        ]
        # Two edits that include the first letter make another word: `unsupported`, `supported`.
        near = [found for found in near if found[:2] != (2, True)]
        return self._as_written[min(near)[-1]] if near else typed

    def _load(self, db: apsw.Connection, scope: Scope) -> None:
        if scope.key == self._key:
            return
        stored = words_in(db, scope)
        parts = words(" ".join(word for word in stored if not word[1:].islower()))
        self._as_written = {word.lower(): word for word in (*parts, *stored)}
        self._by_length = defaultdict(list)
        for word in self._as_written:
            self._by_length[len(word)].append(word)
        self._key = scope.key
