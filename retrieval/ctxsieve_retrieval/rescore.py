"""Ranks the best candidates by how a sentence transformer reads them."""

import os
import re
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

from ctxsieve_retrieval.chunking import Chunk
from ctxsieve_retrieval.encoder import Encoder
from ctxsieve_retrieval.focus import Focus
from ctxsieve_retrieval.fusion import Ranked, ranked
from ctxsieve_retrieval.terms import split_identifiers

_WORD = re.compile(r"(?<![^\W_])[^\W\d_]{2,}(?![^\W_])")
_WINDOW = 300


def rescore(encoder: Encoder, query: str, candidates: Mapping[int, tuple[Chunk, Focus]]) -> Ranked:
    excerpts = [
        chunk.title.encode() + b" " + lines.text(lines.window(_WINDOW))
        for chunk, lines in candidates.values()
    ]
    texts = [
        " ".join(dict.fromkeys(_WORD.findall(text.decode().lower())))
        for text in split_identifiers(excerpts)
    ]
    distinct = list(dict.fromkeys([query, *texts]))
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        vectors = dict(zip(distinct, pool.map(encoder.encode, distinct), strict=True))
    similarities = (float(vectors[text] @ vectors[query]) for text in texts)
    return ranked(zip(candidates, similarities, strict=True))
