"""The features of a chunk that need no reading of its text."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from ctxsieve_retrieval.chunking import Kind
from ctxsieve_retrieval.plugins import Ranked
from ctxsieve_retrieval.query.analysis import Query
from ctxsieve_retrieval.ranking.candidates import Candidate
from ctxsieve_retrieval.roles import Role, role_of
from ctxsieve_retrieval.storage import vectors
from ctxsieve_retrieval.storage.sources import Source
from ctxsieve_retrieval.terms import words

Features = dict[str, NDArray[np.float32]]
"""By name, a value for each chunk or for each line."""

_MAX_COMMAND = 200  # A longer command is a script, and no longer a name for its output.
_ASKS_FOR_TESTS = re.compile(r"(?i)\btest|\bspecs?\b|fixture|benchmark|example")
_ASKS_FOR_CODE = re.compile(r"(?i)^where\b|\b(?:function|method|class|implement)")
_words = lru_cache(8192)(words)
_role_of = lru_cache(8192)(role_of)


def chunk_features(
    query: Query, candidates: Sequence[Candidate], lists: Mapping[str, Ranked]
) -> Features:
    best = {name: max(scores.values(), default=1.0) or 1.0 for name, scores in lists.items()}
    cosines = {}
    if query.embedder and lists["vector"]:
        cosines = vectors.cosines(query.db, query.embedder, query.vector, lists["fusion"])
    by_source: Counter[int] = Counter()
    for candidate in candidates:
        by_source[candidate.source.id] += lists["fusion"][candidate.id] / best["fusion"]
    symbols = {re.split(r"\.|::|#", token.text)[-1] for token in query.corrected_tokens}
    if not query.is_short:
        symbols -= {token.text for token in query.tokens if query.is_ordinary(token)}
    asks_for_tests = bool(_ASKS_FOR_TESTS.search(query.text))
    asks_for_code = bool(_ASKS_FOR_CODE.search(query.text))
    overlap = cache(lambda name: _overlap(query, name))
    lexical = [name for name in ("fuzzy", "trigram", "bm25") if lists[name]] or ["bm25"]

    def of(candidate: Candidate) -> dict[str, float]:
        id, source, chunk, is_newest, newer_run = candidate
        path = names_of(source)
        role = _role_of(path) if source.origin else Role.SOURCE
        file_name = path.rpartition("/")[2].partition(".")[0] if source.origin else ""
        defined = chunk.title.rpartition(" > ")[2] if chunk.kind == Kind.CODE else ""
        return {
            "fusion": math.log(lists["fusion"][id] / best["fusion"] + 0.01),
            "bm25": max(lists[name].get(id, 0) / best.get(name, 1) for name in lexical[:2]),
            "x_bm25only": lists["bm25"].get(id, 0) / best.get("bm25", 1),
            "x_trigram": lists["trigram"].get(id, 0) / best.get("trigram", 1),
            "x_fuzzy": lists["fuzzy"].get(id, 0) / best.get("fuzzy", 1),
            "vector": cosines.get(id, 0),
            "x_novector": bool(cosines) and id not in cosines,
            "newest": is_newest,
            "x_newest_size": is_newest * math.log(max(1, query.scope.chunks / source.chunks)),
            "older_run": bool(newer_run),
            "source_support": math.log1p(by_source[source.id]),
            "x_source_size": math.log(source.chunks),
            "path": overlap(path)[0],
            "file_name": overlap(file_name)[1],
            "x_file_name0": overlap(file_name)[0],
            "symbol_words": overlap(defined)[1],
            "x_symbol_words0": overlap(defined)[0],
            "defines": not chunk.header and not symbols.isdisjoint(defined.split(", ")),
            "x_opens": bool(defined) and not chunk.header,
            "test": role is Role.TEST and not asks_for_tests,
            "x_test_asked": role is Role.TEST and asks_for_tests,
            "example": role is Role.EXAMPLE and not asks_for_tests,
            "document": role is Role.DOCUMENT,
            "x_document_code": role is Role.DOCUMENT and asks_for_code,
            "x_code": bool(source.origin) and chunk.kind == Kind.CODE,
            "changelog": role is Role.CHANGELOG,
            "size": math.log(len(chunk.text)),
            "x_last": id == source.last_chunk and not source.origin and source.chunks > 5,
            "x_first": id == source.first_chunk,
        }

    rows = list(map(of, candidates))
    columns = np.array([list(row.values()) for row in rows], np.float32).T
    return dict(zip(rows[0], columns, strict=True))


def names_of(source: Source) -> str:
    """What a query may call a source by. The folders above a project say nothing of a file."""
    return source.name if source.origin else source.command[:_MAX_COMMAND] or source.label


def _overlap(query: Query, name: str) -> tuple[float, float]:
    """The share of the query that is in a name, and the share of the name that is in the query.

    Names shorten and join words, so `auth` matches `authentication`, and `urlparse` `parsing`.
    """
    parts, weights = _words(name), query.word_weights
    pairs = [
        (word, part)
        for word, stem in zip(weights, query.stems, strict=True)
        for part in parts
        if part == word
        or (len(stem) > 2 and stem in part)
        or (len(part) > 2 and word.startswith(part))
    ]
    if not pairs:
        return 0.0, 0.0
    in_name, in_query = map(set, zip(*pairs, strict=True))
    return sum(map(weights.__getitem__, in_name)) / sum(weights.values()), len(in_query) / len(
        parts
    )
