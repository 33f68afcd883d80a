"""How likely each candidate is to hold the answer.

Each kind of evidence multiplies the odds, so the candidates of several scopes can be compared. The
numbers are those under which the answers of the dev splits are likeliest.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ctxsieve_retrieval.chunking import Chunk, Kind
from ctxsieve_retrieval.query.reading import Reading
from ctxsieve_retrieval.ranking.focus import Focus
from ctxsieve_retrieval.ranking.likely import Guess
from ctxsieve_retrieval.storage.sources import Source
from ctxsieve_retrieval.terms import template

# The odds go with this power of the fused score. It says the less, the more else is known; but a
# record's fields are asked for in their own words, whatever the rescorer makes of them.
_FUSED_WITHOUT_ENCODER = 1.8
_FUSED = 0.8
_FUSED_IF_RESCORED = 0.3


@dataclass
class Candidate:
    id: int
    source: Source
    chunk: Chunk
    focus: Focus
    reading: Reading
    """The query, as it is understood in the scope that proposed the chunk."""
    newer_run: str
    ranks: dict[str, int]
    """Its place in each list that holds it."""
    fused: float
    """Its fused score, where the best of that scope has about 1."""
    prior: float
    """Its odds before anything in it is read."""
    guess: Guess | None = None
    similarity: float | None = None
    """To the query, if the rescorer has read any of it."""


def chances(candidates: Sequence[Candidate], sharpness: float, repeat: float) -> list[float]:
    """They add up to 1. `sharpness` turns the rescorer's similarity into log-odds."""
    read = sorted(c.similarity for c in candidates if c.similarity is not None)
    # What the rescorer has not read is taken to be like the poorer part of what it has.
    if_unread = read[len(read) // 4] if read else 0.0

    def odds_of(c: Candidate) -> float:
        power = _FUSED if c.reading.encoder else _FUSED_WITHOUT_ENCODER
        if read and c.chunk.kind != Kind.RECORD:
            power = _FUSED_IF_RESCORED
        similarity = if_unread if c.similarity is None else c.similarity
        unread_odds = c.prior * math.pow(c.fused, power) * sum(c.focus.odds)
        return unread_odds * math.exp(sharpness * similarity)

    odds = list(map(odds_of, candidates))
    # Chunks whose best lines differ only in numbers are held back.
    alike: Counter[object] = Counter()
    for at in sorted(range(len(odds)), key=lambda at: -odds[at]):
        c = candidates[at]
        look = c.guess, look_of(c.source, c.chunk, c.focus.lines[c.focus.best])
        odds[at] *= repeat ** alike[look]
        alike[look] += 1
    total = sum(odds)
    return [own / total for own in odds]


def look_of(source: Source, chunk: Chunk, line: bytes) -> tuple[int, bytes]:
    """Equal for repeats. Logs repeat each other; anything else only repeats itself."""
    return (0 if chunk.kind == Kind.LOG else source.id), template(line)
