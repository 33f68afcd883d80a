"""The four retrievers. Each proposes chunks, and is empty where it has nothing to add."""

import re
from collections.abc import Callable, Iterable
from itertools import chain

from ctxsieve_retrieval.chunking import Kind
from ctxsieve_retrieval.plugins import Ranked
from ctxsieve_retrieval.query.analysis import Query
from ctxsieve_retrieval.query.parsing import COMMON, Term, phrase
from ctxsieve_retrieval.ranking.fusion import ranked
from ctxsieve_retrieval.storage import vectors
from ctxsieve_retrieval.storage.scope import Extent
from ctxsieve_retrieval.terms import words

Retriever = Callable[[Query, Extent, int], Ranked]
"""Takes the query, the chunks that may be proposed, and how many are wanted."""

_NEWEST = f"ORDER BY rowid DESC LIMIT {COMMON}"
_PASTED = re.compile(r"""\w: |["`]| '|(?:[Ee]rror|Exception)\b""")
_MAX_PHRASES = 40
_RECENT = 5000  # For a name that is not stored, only this many of the newest vectors are read.


def bm25(query: Query, scope: Extent, depth: int) -> Ranked:
    """FTS5 BM25 over stemmed words, split identifiers and CJK bigrams."""
    # The words of a pasted error are common, but any three of them in a row are rare.
    said = words(query.text)[:_MAX_PHRASES] if _PASTED.search(query.text) else []
    phrases = [Term(tuple(said[at : at + 3]), matches=1) for at in range(len(said) - 2)]
    scores = _bm25(query, scope, depth, phrases)
    # BM25 would bury a name's definition among its uses, so that is put first.
    symbols = query.symbols if query.is_short else ()
    first = [id for name in symbols for id in _definitions(query, scope, name)]
    leading = dict.fromkeys(first, max(scores.values(), default=1.0))
    return ranked((leading | scores | leading).items(), depth)


def trigram(query: Query, scope: Extent, depth: int) -> Ranked:
    """BM25 with the stored words that hold a fragment, after the chunks that a scan found."""
    if not (query.completions or query.scanned):
        return {}
    scores = _bm25(query, scope, depth, chain.from_iterable(query.completions.values()))
    above_all = 2 * max(scores.values(), default=1.0)
    for id in chain.from_iterable(query.scanned.values()):
        if scope.first <= id <= scope.last:
            scores[id] = scores.get(id, 0.0) + above_all
    return ranked(scores.items(), depth)


def fuzzy(query: Query, scope: Extent, depth: int) -> Ranked:
    """BM25 with the typos corrected."""
    corrected = [token.terms[0] for token in query.corrections.values()]
    return _bm25(query, scope, depth, corrected) if corrected else {}


def vector(query: Query, scope: Extent, depth: int) -> Ranked:
    """The chunks whose Model2Vec vectors are nearest. A look-up that is met needs none."""
    if not (query.embedder and query.needs_meaning and query.vector.any()):
        return {}
    if query.is_hopeless and scope.sources is None:
        scope = scope._replace(first=max(scope.first, scope.last - _RECENT))
    return ranked(vectors.nearest(query.db, scope, query.embedder, query.vector, depth), depth)


BUILT_IN: dict[str, Retriever] = {
    "bm25": bm25,
    "trigram": trigram,
    "fuzzy": fuzzy,
    "vector": vector,
}


def _definitions(query: Query, scope: Extent, symbol: str) -> list[int]:
    rows = query.db.execute(
        "SELECT id FROM chunks WHERE id IN"
        f" (SELECT rowid FROM terms(?1) WHERE {scope.on_index('terms')} {_NEWEST})"
        " AND kind = ?2 AND header = '' AND ' ' || title GLOB '*[ .:]' || ?3 LIMIT 20",
        (f"title: {phrase(words(symbol))}", Kind.CODE, symbol),
    )
    return [id for (id,) in rows]


def _bm25(query: Query, scope: Extent, depth: int, extra_terms: Iterable[Term]) -> Ranked:
    """Any term may match. The work is bounded, however common the terms are."""
    terms = dict.fromkeys(chain(*(token.terms for token in query.tokens), extra_terms))
    rare = " OR ".join(term.phrase for term in terms if 0 < term.matches < COMMON)
    common = [term.phrase for term in terms if term.matches >= COMMON]
    tie_order = "rowid" if scope.is_one_source else "rowid DESC"

    def best(match: str, sql_limit: str = "") -> Ranked:
        rows = query.db.execute(
            "SELECT * FROM (SELECT rowid, -bm25(terms, ?, 1) AS score FROM terms(?)"
            f" WHERE {scope.on_index('terms')} {sql_limit})"
            f" ORDER BY score DESC, {tie_order} LIMIT ?",
            (query.config.ranking.title_weight, match, depth),
        )
        return dict(rows)

    scores = best(rare) if rare else {}
    if common:
        # Common terms propose only the chunks that hold them all, and otherwise add to scores.
        any_common = " OR ".join(common)
        with_rare = best(f"({rare}) AND ({any_common})") if rare else {}
        scores = best(" AND ".join(common), _NEWEST) | scores | with_rare
        scores = scores or best(any_common, _NEWEST)
    return ranked(scores.items(), depth)
