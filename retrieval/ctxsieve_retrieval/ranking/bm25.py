"""FTS5 BM25 over stemmed words, split identifiers and CJK bigrams."""

from collections.abc import Iterable

import apsw

from ctxsieve_retrieval.query.parsing import COMMON, Term
from ctxsieve_retrieval.ranking.fusion import Ranked, ranked
from ctxsieve_retrieval.storage.scope import Extent

_NEWEST = f"ORDER BY rowid DESC LIMIT {COMMON}"


def retrieve(
    db: apsw.Connection, scope: Extent, terms: Iterable[Term], title_weight: float, depth: int
) -> Ranked:
    """Any term may match. The work is bounded, however common the terms are."""
    present = sorted(
        {term for term in terms if term.matches}, key=lambda term: (term.matches, term)
    )
    rare = " OR ".join(term.phrase for term in present if term.matches < COMMON)
    common = [term.phrase for term in present if term.matches >= COMMON]

    among_equals = "rowid" if scope.is_one_source else "rowid DESC"  # first line, newest source

    def best(match: str, among: str = "") -> dict[int, float]:
        scored = (
            f"SELECT rowid, -bm25(terms, :title, 1) AS score FROM terms(:match)"
            f" WHERE {scope.on_index('terms')} {among}"
        )
        values = {"title": title_weight, "match": match, "depth": depth}
        top = db.execute(
            f"SELECT * FROM ({scored}) ORDER BY score DESC, {among_equals} LIMIT :depth", values
        )
        return dict(top)

    if not common:
        return best(rare) if rare else {}
    # Common terms propose only the chunks that hold them all, and otherwise just add to scores.
    any_common = " OR ".join(common)
    scores = best(" AND ".join(common), _NEWEST)
    if rare:
        scores |= best(rare) | best(f"({rare}) AND ({any_common})")
    scores = scores or best(any_common, _NEWEST)
    return ranked(scores.items(), depth)
