"""Cuts between blocks of `Key: value` lines, as package managers and mail print them."""

import re
from collections.abc import Iterator

from ctxsieve_retrieval.chunking.cuts import Cut, Kind, caption, every
from ctxsieve_retrieval.config import Chunking

_GAP = re.compile(rb"\n\n(?=\S)")


def cuts(text: bytes, sizes: Chunking) -> Iterator[Cut]:
    for at in every(sizes.record, _GAP, text, 0, len(text)):
        yield Cut(at, Kind.RECORD, header=caption(text[at : at + 200].partition(b"\n")[0]))
