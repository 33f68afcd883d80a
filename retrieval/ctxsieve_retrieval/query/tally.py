"""Counts the lines that hold what a look-up names, so that a reader knows if it has seen all."""

import re
from typing import NamedTuple

import apsw

from ctxsieve_retrieval.query.parsing import Token, phrase
from ctxsieve_retrieval.query.reading import Reading
from ctxsieve_retrieval.terms import words

_MAX_CHUNKS = 500  # reading more would take longer than the search itself
_MAX_NAME = 70  # characters that the note may quote
_MAX_WORDS = 3  # of a query that is counted as a whole


class MatchCount(NamedTuple):
    name: str
    """Matched as whole words, and in any case unless it has a capital after its start."""
    total: int = 0
    is_complete: bool = True

    def count_in(self, text: bytes) -> int:
        name = self.name.encode()
        if name[1:] == name[1:].lower():
            name, text = name.lower(), text.lower()
        name = re.escape(name)
        # The name goes first in the pattern, which lets the search for it run at full speed.
        pattern = rb"%s(?<!\w%s)(?!\w)[^\n]*" % (name, name)
        return len(re.findall(pattern, text))

    def line(self, shown: int) -> str:
        total = f"{'At least ' * (not self.is_complete)}{self.total:,}"
        matches = "match" if self.total == 1 else "matches"
        rest = "; read with grep for all" * (shown < self.total or not self.is_complete)
        return f"[{total} {matches} for {self.name}, {min(shown, self.total):,} shown{rest}]"


def _is_code(token: Token) -> bool:
    return token.is_name and not token.is_plain


def tally(db: apsw.Connection, reading: Reading) -> MatchCount | None:
    """Of a short query as a whole if it occurs so, else of the rarest name in it."""
    query, scope = reading.query, reading.scope
    tokens = [reading.corrections.get(token, token) for token in query.tokens]
    names = [token for token in tokens if token.found and (len(tokens) == 1 or _is_code(token))]
    wanted = [query.text] if 1 < len(query.text.split()) <= _MAX_WORDS else []
    if names:
        wanted.append(min(names, key=lambda token: token.terms[0].matches).text)
    for name in wanted:
        if name.isascii() and len(name) <= _MAX_NAME and (parts := words(name)):
            chunks, text = db.execute(
                "SELECT count(*), CAST(group_concat(text, char(10)) AS BLOB) FROM chunks WHERE id"
                f" IN (SELECT rowid FROM terms(?) WHERE {scope.on_index('terms')} LIMIT ?)",
                (phrase(parts), _MAX_CHUNKS),
            ).get
            if count := MatchCount(name).count_in(text or b""):
                return MatchCount(name, count, chunks < _MAX_CHUNKS)
    return None
