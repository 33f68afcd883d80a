"""Cuts source code by definition, with the comments and decorators above each.

A chunk's title is the path of the definitions that it lies in, such as `Reader > next`. So the
chunks whose titles start alike are, together, exactly one definition.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from ctxsieve_retrieval.chunking.cuts import Cut, Kind, caption, every, path_title
from ctxsieve_retrieval.config import Chunking
from ctxsieve_retrieval.outline import Definition, definitions

_PARAGRAPH = re.compile(rb"\n[ \t*/#]*+\n")
_TINY = 100  # A definition of fewer bytes stays in the chunk of the code around it.
_MAX_SIGNATURE = 120


def cuts(text: bytes, sizes: Chunking) -> Iterator[Cut]:
    """A long definition is cut between paragraphs, and its later pieces note its signature."""
    for (start, around), (end, _) in pairwise(_stretches(text)):
        title = path_title([definition.name for definition in around])
        later = every(sizes.code * 2 // 3, _PARAGRAPH, text, start, end - sizes.code // 3)
        for at, stop in pairwise([*dict.fromkeys([start, *later]), end]):
            lacks_signature = around and not at <= around[-1].signature < stop
            yield Cut(at, Kind.CODE, title, _signature(text, around[-1]) if lacks_signature else "")


def _stretches(text: bytes) -> Iterator[tuple[int, list[Definition]]]:
    """Yield each offset at which a definition starts or ends, with those that are open there."""
    around: list[Definition] = []
    yield 0, around
    for definition in definitions(text):
        if definition.end - definition.start >= _TINY:
            while around and around[-1].end <= definition.start:
                yield around[-1].end, (around := around[:-1])
            yield definition.start, (around := [*around, definition])
    while around:
        yield around[-1].end, (around := around[:-1])
    yield len(text), around


def _signature(text: bytes, definition: Definition) -> str:
    line = text[definition.signature : definition.signature + 4 * _MAX_SIGNATURE]
    return caption(line.partition(b"\n")[0], _MAX_SIGNATURE)
