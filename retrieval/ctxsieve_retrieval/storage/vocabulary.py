"""Lists each source's distinct words, as they are written.

Trigram and fuzzy matching work on these rather than on the text: there are far fewer of them, and
what they find is then ranked by the one BM25 index.

Listing the words is a fifth of the work of indexing, and most questions need none of them. So it
can be put off. Until then they are taken from the text when they are asked for, with equal results.
"""

import json
import re
from collections.abc import Sequence
from functools import cache
from itertools import filterfalse
from typing import Any

import apsw

from ctxsieve_retrieval.chunking import Chunk
from ctxsieve_retrieval.storage.chunks import batches, chunks_between
from ctxsieve_retrieval.storage.scope import Extent
from ctxsieve_retrieval.terms import CJK_RUN, ONLY_LETTERS, composed

TABLE = "vocabulary (rowid, words)"

_UNLISTED = "SELECT id, first_chunk, last_chunk FROM unlisted CROSS JOIN sources ON id = source"
_WORDS_PER_ROW = 400
_MAX_REMEMBERED = 200_000  # Past this many words, one may be listed twice, which is harmless.
_LONGEST = 48  # A word of more letters is listed in pieces.
_LETTERS = re.compile(rf"[^\W\d_]{{3,{_LONGEST}}}")
_AND_MORE = "???"  # This entry marks a source that has letters which its list lacks.
_MAX_ROWS = 500  # At most this many rows are read for one fragment.
_RUNS_TRIED = 4  # This many of a text's runs of letters are looked up to find a rare one.
_COMMON = 2000  # A run of letters that is in this many rows rules out too few sources.

# Base64 would add a "word" for every ten bytes, none of which anyone will misspell.
_ENCODED_FROM = 60
_BASE64_AS_X = bytes(
    ord("x") if byte < 128 and (chr(byte).isalnum() or chr(byte) in "+/=_-") else 32
    for byte in range(256)
)
_DIGIT_BEFORE_LETTER = re.compile(rb"\d[A-Za-z]")


def new_words(ids: range, chunks: Sequence[Chunk], seen: set[bytes]) -> list[tuple[int, str]]:
    """Return rows of the words not in `seen`, each under a chunk id of the same source."""
    if len(seen) > _MAX_REMEMBERED:
        seen.clear()
    text = _without_encoded(whole := composed(b" ".join([piece.text for piece in chunks])))
    fresh = set(filterfalse(seen.__contains__, text.translate(ONLY_LETTERS).split()))
    seen |= fresh
    found = _LETTERS.findall(CJK_RUN.sub(" ", b" ".join(sorted(fresh)).decode()))
    if len(text) < len(whole) or _LONGEST in map(len, found):
        found.append(_AND_MORE)
    step = max(_WORDS_PER_ROW, -(-len(found) // len(ids)))
    return [(ids[at // step], " ".join(found[at : at + step])) for at in range(0, len(found), step)]


def _without_encoded(text: bytes) -> bytes:
    """Remove Base64, which differs from a long path by the digits inside its words."""
    shape = text.translate(_BASE64_AS_X)
    kept, end = [], 0
    while (start := shape.find(b"x" * _ENCODED_FROM, end)) >= 0:
        stop = shape.find(b" ", start) % (len(shape) + 1)
        is_encoded = len(_DIGIT_BEFORE_LETTER.findall(text, start, start + _ENCODED_FROM)) >= 2
        kept.append(text[end : start if is_encoded else stop])
        end = stop
    return b"".join([*kept, text[end:]])


def has_unlisted(db: apsw.Connection) -> bool:
    return bool(db.execute("SELECT 1 FROM unlisted LIMIT 1").get)


def list_one(db: apsw.Connection) -> None:
    """List the words of one source whose listing was put off."""
    for id, first, last in db.execute(f"{_UNLISTED} LIMIT 1").fetchall():
        db.executemany(f"INSERT INTO {TABLE} VALUES (?, ?)", _from_text(db, id, first, last))
        db.execute("DELETE FROM unlisted WHERE source = ?", (id,))
    _from_text.cache_clear()


@cache
def _from_text(db: apsw.Connection, _source: int, first: int, last: int) -> list[tuple[int, str]]:
    """Chunk ids are used again, so only the source's id keeps the cache from going stale."""
    seen: set[bytes] = set()
    stored = batches(chunks_between(db, first, last), first)
    return [row for ids, batch in stored for row in new_words(ids, batch, seen)]


def words_in(db: apsw.Connection, scope: Extent, containing: str = "") -> list[str]:
    """Return the words in `scope` that hold `containing`, which is in lower case."""
    rows = _listed(db, scope, "words", containing, _MAX_ROWS if containing else -1)
    for source in db.execute(f"{_UNLISTED} WHERE {scope.on_sources()}").fetchall():
        rows += (words for id, words in _from_text(db, *source) if id >= scope.first)
    return sorted({word for words in rows for word in _holding(words, containing)} - {_AND_MORE})


def sources_that_may_hold(db: apsw.Connection, scope: Extent, text: str) -> list[int] | None:
    """Return the sources whose words hold the rarest run of letters in `text`, or None for all."""
    runs = sorted(re.findall("[A-Za-z]{3,}", text), key=len)[-_RUNS_TRIED:]
    rows = min((_listed(db, scope, "rowid", run, _COMMON) for run in runs), key=len, default=None)
    if rows is None or len(rows) == _COMMON:
        return None
    rows += _listed(db, scope, "rowid", _AND_MORE)
    sources = db.execute(
        "SELECT source FROM chunks WHERE id IN (SELECT value FROM json_each(?))"
        " UNION SELECT source FROM unlisted",
        (json.dumps(rows),),
    )
    return [source for (source,) in sources]


def _listed(
    db: apsw.Connection, scope: Extent, column: str, fragment: str, most: int = -1
) -> list[Any]:
    """Return a column of the rows that have all trigrams of `fragment`."""
    where = scope._replace(condition="").on_index("vocabulary")
    trigrams = " ".join(f'"{fragment[at : at + 3]}"' for at in range(len(fragment) - 2))
    table = "vocabulary(:trigrams)" if trigrams else "vocabulary"
    rows = db.execute(
        f"SELECT {column} FROM {table} WHERE {where} LIMIT {most}", {"trigrams": trigrams}
    )
    return [value for (value,) in rows]


def _holding(words: str, fragment: str) -> list[str]:
    if not fragment:
        return words.split()
    lowered, found, at = words.lower(), [], 0
    if len(lowered) != len(words):  # A few letters grow in lower case, which shifts the offsets.
        return [word for word in words.split() if fragment in word.lower()]
    while (at := lowered.find(fragment, at)) >= 0:
        start = words.rfind(" ", 0, at) + 1
        found.append(words[start : start + _LONGEST + 1].partition(" ")[0])
        at = start + len(found[-1])
    return found
