"""Counts the lines that hold what a look-up names, so that a reader knows if it has seen all."""

import re
from typing import NamedTuple

from ctxsieve_retrieval.query.analysis import Query
from ctxsieve_retrieval.query.parsing import phrase
from ctxsieve_retrieval.terms import words

_MAX_CHUNKS = 500  # Reading more would take longer than the search itself.
_MAX_NAME = 70  # The note quotes at most this many characters.
MAX_WORDS = 3  # A query of at most this many words is counted as a whole.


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
        total = f"{self.total:,}" if self.is_complete else f"At least {self.total:,}"
        matches = "match" if self.total == 1 else "matches"
        rest = "" if shown >= self.total and self.is_complete else "; read with grep for all"
        return f"[{total} {matches} for {self.name}, {min(shown, self.total):,} shown{rest}]"


def tally(query: Query) -> MatchCount | None:
    """Counts a short query as a whole if it occurs so, and else the rarest name in it."""
    db, scope, tokens = query.db, query.scope, query.corrected_tokens
    # A number of one or two digits is found anywhere by chance.
    names = [t for t in tokens if not (t.is_plain or (t.text.isdecimal() and len(t.text) < 3))]
    names = [token for token in (tokens if len(tokens) == 1 else names) if token.found]
    wanted = [query.text] if 1 < len(query.text.split()) <= MAX_WORDS else []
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
