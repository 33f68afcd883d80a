"""The features of a chunk that need no reading of its text."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from ctxsieve_retrieval.chunking import Kind
from ctxsieve_retrieval.outline import definitions
from ctxsieve_retrieval.plugins import Ranked
from ctxsieve_retrieval.query.analysis import Query
from ctxsieve_retrieval.ranking.candidates import Candidate
from ctxsieve_retrieval.roles import Role, role_of
from ctxsieve_retrieval.storage import vectors
from ctxsieve_retrieval.storage.scope import names_of
from ctxsieve_retrieval.terms import words

Features = dict[str, NDArray[np.float32]]
"""Each feature has a value for every chunk, or for every line."""

_ASKS_FOR = {
    Role.TEST: re.compile(r"(?i)\btest|\bspecs?\b|fixture"),
    Role.EXAMPLE: re.compile(r"(?i)example|benchmark"),
    Role.DOCUMENT: re.compile(r"(?i)\bdocs\b|documentation|readme|\bguide|how (?:do|can) I\b"),
    Role.CHANGELOG: re.compile(r"(?i)change ?log|\breleas|\bversion|upgrad|\bv?\d+\.\d+"),
}
_words = lru_cache(8192)(words)
_role_of = lru_cache(8192)(role_of)


def chunk_features(
    query: Query, candidates: Sequence[Candidate], lists: Mapping[str, Ranked]
) -> Features:
    fused, best = lists["fusion"], max(lists["fusion"].values())
    lexical = [lists[name] for name in ("bm25", "trigram", "fuzzy") if lists.get(name)]
    cosines = {}
    if query.embedder and lists.get("vector"):
        cosines = vectors.cosines(query.db, query.embedder, query.vector, fused)
    by_file: dict[str, float] = defaultdict(float)
    for candidate in candidates:
        by_file[candidate.source.origin] += fused[candidate.id] / best
    defining = _defining(query, candidates)
    wanted = {role for role, pattern in _ASKS_FOR.items() if pattern.search(query.text)}
    overlap = cache(partial(_overlap, query, cache(partial(_words_like, query.stems))))

    def of(candidate: Candidate) -> dict[str, float]:
        id, source, chunk, is_newest, newer_run = candidate
        path, role, file_name = names_of(source), Role.SOURCE, ""
        if source.origin:
            role, file_name = _role_of(path), path.rpartition("/")[2].partition(".")[0]
        if role in wanted:
            role = Role.SOURCE
        is_code_file = source.origin and role is Role.SOURCE
        symbol = chunk.title.rpartition(" > ")[2] if chunk.kind == Kind.CODE else ""
        return {
            "fusion": math.log(fused[id] / best + 0.01),
            "bm25": max((scores.get(id, 0) for scores in lexical), default=0) / 20,
            "vector": cosines.get(id, 0),
            "newest": is_newest / len(query.tokens) ** 0.5,  # A short query leans more on context.
            "older_run": bool(newer_run),
            "file_support": math.log1p(by_file[source.origin] if is_code_file else 1),
            "path": overlap(path)[0],
            "name": (overlap(file_name)[1] + overlap(symbol)[1]) / 2,
            "defines": id in defining,
            "test": role is Role.TEST,
            "document": role in (Role.DOCUMENT, Role.CHANGELOG, Role.EXAMPLE),
            "size": math.log(len(chunk.text)),
        }

    rows = list(map(of, candidates))
    columns = np.array([list(row.values()) for row in rows], np.float32).T
    return dict(zip(rows[0], columns, strict=True))


def _defining(query: Query, candidates: Sequence[Candidate]) -> set[int]:
    """Find the chunks that define a queried name, by their titles or else by their text."""
    found = []
    for symbol in query.symbols:
        code = [c for c in candidates if c.chunk.kind == Kind.CODE]
        holding = [(c.id, c.chunk) for c in code if symbol.encode() in c.chunk.text]
        ids = [id for id, c in holding if not c.header and _last_name(c.title) == symbol]
        if not ids:
            names = ((id, one.name) for id, chunk in holding for one in definitions(chunk.text))
            ids = [id for id, name in names if _last_name(name) == symbol]
        found += ids
    return set(found)


def _last_name(title: str) -> str:
    return re.split(r" > |\.|::", title)[-1].rstrip("?!")


def _overlap(query: Query, like: Callable[[str], list[str]], name: str) -> tuple[float, float]:
    """Return the share of the query that is in a name, and of the name that is in the query."""
    parts, weights = _words(name), query.word_weights
    if not (matches := list(filter(None, map(like, parts)))):
        return 0.0, 0.0
    in_name = sum(weights[word] for word in set().union(*matches))
    return in_name / sum(weights.values()), len(matches) / len(parts)


def _words_like(stems: Mapping[str, str], part: str) -> list[str]:
    """Return the query's words that a part of a name stands for, as `auth` does for `authorise`."""
    return [
        word
        for word, stem in stems.items()
        if part == word
        or (len(stem) > 2 and stem in part)
        or (len(part) > 2 and word.startswith(part))
    ]
