"""Corrects each unknown word to the nearest stored one, by Levenshtein distance."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice, product

import apsw

from ctxsieve_retrieval.query.parsing import Token, look_up
from ctxsieve_retrieval.storage.scope import Extent
from ctxsieve_retrieval.storage.vocabulary import words_in
from ctxsieve_retrieval.terms import words

# This matches a whole word or a long one beside digits, but no piece of `TS2322` or of a hash.
_WORD = r"(?<![^\W_])[^\W\d_]{4,48}(?![^\W_])|(?![a-fA-F]+(?![^\W\d_]))[^\W\d_]{6,48}"
_TWO_EDITS_FROM = 9  # Two edits turn a word of fewer letters into too many others.
_MAX_CHOICES = 3  # Each word of a name gets several, since the nearest may not fit the rest.
_MAX_TRIES = 9
_SCOPES_KEPT = 4  # This is enough for the whole store and the few sources in use.


class _Dictionary:
    """The words of one scope. It only grows, so a word in it may have been deleted since."""

    def __init__(self) -> None:
        self.by_length: dict[int, list[str]] = defaultdict(list)
        self.as_written: dict[str, str] = {}
        self._last_source = 0

    def catch_up(self, db: apsw.Connection, scope: Extent) -> None:
        """Read only what was stored since the last time: chunk ids rise with source ids."""
        first, last_source = db.execute(
            f"SELECT min(first_chunk), max(id) FROM sources WHERE id > ? AND {scope.on_sources()}",
            (self._last_source,),
        ).get
        if last_source:
            stored = words_in(db, scope._replace(first=first) if scope.sources is None else scope)
            parts = words(" ".join(word for word in stored if not word[1:].islower()))
            for word in (*stored, *parts):
                if (lowered := word.lower()) not in self.as_written:
                    self.as_written[lowered] = word
                    self.by_length[len(lowered)].append(lowered)
            self._last_source = last_source


class Speller:
    def __init__(self) -> None:
        self._dictionary = lru_cache(_SCOPES_KEPT)(lambda _sources: _Dictionary())

    def corrections(
        self, db: apsw.Connection, scope: Extent, unknown: Iterable[Token]
    ) -> dict[Token, Token]:
        corrected = {}
        for token in unknown:
            # The words land at the odd indexes, and what stands between them at the even ones.
            parts = re.split(f"({_WORD})", token.text)
            choices = (
                self._nearest(db, scope, part) if at % 2 else [part]
                for at, part in enumerate(parts)
            )
            for text in islice(map("".join, product(*choices)), _MAX_TRIES):
                if text != token.text and (term := look_up(db, scope, words(text))).matches:
                    corrected[token] = Token(text, (term,))
                    break
        return corrected

    def _nearest(self, db: apsw.Connection, scope: Extent, typed: str) -> list[str]:
        """Return the stored words that may have been meant, the likeliest first."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        dictionary = self._dictionary(scope.sources)
        dictionary.catch_up(db, scope)
        word = typed.lower()
        edits = 2 if len(word) >= _TWO_EDITS_FROM else 1
        near = sorted(
            (distance, other[0] != word[0], -len(set(other) & set(word)), other)
            for length in range(len(word) - edits, len(word) + edits + 1)
            for other, distance, _ in process.extract(
                word, dictionary.by_length[length], scorer=OSA.distance, score_cutoff=edits
            )
        )
        # Two edits that include the first letter make another word: `unsupported`, `supported`.
        written = [dictionary.as_written[found[-1]] for found in near if found[:2] != (2, True)]
        return written[:_MAX_CHOICES] or [typed]
