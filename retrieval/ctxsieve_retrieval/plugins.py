"""The parts of a search that can be replaced, and how one is named from outside the package.

The built-in parts have these same signatures. A retriever's is in `ranking.retrievers`, and the
embedder's is the class `Embedder`.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pkgutil import resolve_name
from typing import Any, TypeAlias

from ctxsieve_retrieval.chunking import Chunk
from ctxsieve_retrieval.config import Chunking

Ranked: TypeAlias = dict[int, float]
"""Chunk ids with their scores, best first."""

Fusion: TypeAlias = Callable[[Mapping[str, Ranked], Mapping[str, float], float], Ranked]
"""Takes the retrievers' lists and their weights by name, and `k`. Its scores are above zero."""

Reranker: TypeAlias = Callable[[str, Sequence[str]], Sequence[float]]
"""Takes the query and some passages, and scores each from about 0 to 1."""

Chunker: TypeAlias = Callable[[bytes, Chunking, str], Iterable[Chunk]]
"""Takes UTF-8 text, the sizes and a file name. Joined, its chunks must be the text."""


def is_name(text: str) -> bool:
    """Whether `text` has the form `module:name`, and so is no hub id or folder."""
    return re.fullmatch(r"[\w.]+:[\w.]+", text) is not None


def load(name: str) -> Any:
    """The callable that `module:name` stands for. Raises ValueError if there is none."""
    try:
        found = resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise ValueError(f"cannot load the plugin {name!r}: {error}") from error
    if not callable(found):
        raise ValueError(f"the plugin {name!r} is not callable; write it as module:name")
    return found
