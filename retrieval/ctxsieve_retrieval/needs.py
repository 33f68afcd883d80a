"""What a line must hold to answer a query, and how much each part matters."""

import math
import os.path
import re
from collections.abc import Mapping, Sequence

import apsw

from ctxsieve_retrieval.focus import Need
from ctxsieve_retrieval.query import Query, Term, Token


def needs_of(
    db: apsw.Connection,
    query: Query,
    stand_ins: Mapping[Token, Sequence[Term]],
    trust: float,
    chunks: int,
) -> list[Need]:
    """`stand_ins` are completions and corrections, each worth `trust` of the token itself."""
    stemmer = db.fts5_tokenizer("porter", ["unicode61", "remove_diacritics", "0"])

    def rarity(count: int) -> float:
        return math.log(1 + chunks / max(count, 1))

    def pattern(term: Term) -> str:
        first, *_ = parts = list(term.words)
        ending = ""
        if parts[-1].isalpha() and parts[-1].isascii():
            [stem] = stemmer(
                parts[-1].encode(),
                apsw.FTS5_TOKENIZE_QUERY,
                None,
                include_offsets=False,
                include_colocated=False,
            )
            parts[-1] = os.path.commonprefix([parts[-1], stem])
            ending = "[a-z]{0,6}" if len(parts[-1]) > 3 else "(?:y|ie|.?ing|.?ed|e)?s?"
        first = parts[0]
        # The boundary check follows the first word, so that the search can skip ahead to it.
        rest = "".join(f" +{re.escape(part)}" for part in parts[1:])
        return rf"{re.escape(first)}(?<!\w.{{{len(first)}}}){rest}{ending}\b"

    needs = []
    for token in query.tokens:
        others = [(pattern(term), trust) for term in stand_ins.get(token, ())]
        weight = rarity(token.terms[0].matches if token.terms else 1)
        if token.is_plain and len(token.terms) == 1:
            [term] = token.terms
            needs.append(Need(weight, [(pattern(term), 1.0), *others], meaning=term.words[0]))
            continue
        whole = [(pattern(term), 0.7) for term in token.terms[:1] if term.matches]
        if token.found or not token.is_cjk:
            needs.append(Need(weight, [*whole, *others], verbatim=token.text))
        parts = token.terms[1:]
        for part in parts:
            meaning = part.words[0] if part.words[0].isalpha() else ""
            share = 1 / math.sqrt(len(parts))
            needs.append(Need(rarity(part.matches) * share, [(pattern(part), 1.0)], meaning=meaning))
    if len(query.text.split()) > 1:
        needs.append(Need(rarity(1), verbatim=query.text))
    return needs or [Need(1.0, verbatim=query.text)]
