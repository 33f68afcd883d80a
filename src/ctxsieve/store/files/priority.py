"""Orders the files that wait to be indexed, when a question cannot wait for all of them."""

import math
import time
from collections.abc import Mapping
from contextlib import suppress

from ctxsieve.store.files.contents import File
from ctxsieve_retrieval.terms import STOP_WORDS, words

_STEM = 6  # Words are cut to so many letters, so that "redirects" finds "redirected".
_MAX_TERMS = 12
_SCANNED_BYTES = 1 << 20
_SCAN_SECONDS = 3.0  # On a slow disk, the files that are left after this count by their names.
_USUAL_BYTES = 10_000


def likeliest_first(files: Mapping[str, File], query: str) -> dict[str, File]:
    """Rank the files by BM25 over their raw bytes, which is far faster than indexing them."""
    stems = (word[:_STEM].encode() for word in words(query) if word not in STOP_WORDS)
    terms = list(dict.fromkeys(stems))[:_MAX_TERMS]
    deadline = time.monotonic() + _SCAN_SECONDS
    found = {label: _frequencies(file, terms, deadline) for label, file in files.items()}
    holders = [sum(map(bool, column)) for column in zip(*found.values(), strict=True)]
    weights = [math.log(1 + len(files) / (1 + number)) for number in holders]

    def score(label: str) -> float:
        return sum(weight * own for weight, own in zip(weights, found[label], strict=True))

    return {label: files[label] for label in sorted(files, key=score, reverse=True)}


def _frequencies(file: File, terms: list[bytes], deadline: float) -> list[float]:
    """Return each term's saturated frequency, between 0 and 1."""
    text = file.name.encode()
    if time.monotonic() < deadline:
        with suppress(OSError), open(file.path, "rb") as stream:
            text += stream.read(_SCANNED_BYTES)
    counts = map(text.lower().count, terms)
    return [count / (count + 1 + len(text) / _USUAL_BYTES) for count in counts]
