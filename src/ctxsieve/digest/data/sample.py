"""Takes the parts of a large text that are enough to recognise it or to describe it."""

import re

from ctxsieve.digest.lines import Lines

MAX_BYTES = 10_000_000
"""Tables and JSON are read this far, because their cells take many times the memory of the text."""
OPENING_BYTES = 4000
"""A shape shows itself within these, after a tool's banner."""


def decoded(lines: Lines, most_bytes: int = MAX_BYTES) -> list[str]:
    """The whole lines within the first `most_bytes`."""
    if len(lines.data) <= most_bytes:
        data = lines.data.removesuffix(b"\n")
    else:
        data = lines.data[: max(lines.data.rfind(b"\n", 0, most_bytes), 0)]
    return data.decode("utf-8", "replace").split("\n")


def mostly(sample: list[str], pattern: str, share: float = 0.75) -> bool:
    """Whether more than this share of the lines start with the pattern."""
    return sum(bool(re.match(pattern, line)) for line in sample) > share * len(sample)
