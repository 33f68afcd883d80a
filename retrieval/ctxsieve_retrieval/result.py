"""What a search finds, and what a reader must know before trusting it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ctxsieve_retrieval.chunking import Chunk
from ctxsieve_retrieval.plugins import Ranked
from ctxsieve_retrieval.query.tally import MatchCount
from ctxsieve_retrieval.storage.scan import HASH
from ctxsieve_retrieval.storage.sources import Source

_MAX_QUOTED = 70  # A note quotes at most this many characters of the query.
_RANKED_BY = {
    "bm25": "by its words",
    "trigram": "by a part of a word",
    "fuzzy": "with a typo corrected",
    "vector": "by meaning",
}


class Hit(NamedTuple):
    id: int
    """The chunk's id. Neighbouring chunks of a source have consecutive ones."""
    source: Source
    chunk: Chunk
    probability: float
    """How likely it is to hold the answer, if any hit does."""
    score: float
    """Hits are ordered by this. It is the probability, lowered for a file's further hits."""
    lines: list[bytes]
    """Joined, they are the chunk's text."""
    line_probabilities: list[float]
    """How likely each line is to be the answer if this hit holds it. They add up to 1."""
    best_line: int
    newer_run: str
    """The label of the newest run of its command, if it is from an older one."""
    shares: dict[str, float]
    """What each feature adds to the best line's log-odds, against an average line's."""
    lists: Mapping[str, Ranked]
    """The same as the result's."""

    @property
    def scores(self) -> dict[str, float]:
        """Its raw score in each list that holds it."""
        return {name: scores[self.id] for name, scores in self.lists.items() if self.id in scores}

    @property
    def ranks(self) -> dict[str, int]:
        return {name: list(self.lists[name]).index(self.id) + 1 for name in self.scores}

    @property
    def reasons(self) -> list[str]:
        """Which retrievers proposed it, in plain words."""
        places = sorted(self.ranks.items(), key=lambda item: item[1])
        return [f"no. {place} {_RANKED_BY[name]}" for name, place in places if name in _RANKED_BY]


class Result(NamedTuple):
    hits: list[Hit]
    corrected: dict[str, str]
    missing: list[str]
    """What the query names that is nowhere in scope."""
    fragments: Sequence[str] = ()
    """What it names that is only found inside longer words."""
    no_answer: float = 0.0
    """The probability that nothing in scope answers the query."""
    is_weak: bool = False
    """Whether that probability is high enough to tell the reader."""
    is_other_language: bool = False
    """The model knows only English and the query is not, so it was matched by its words."""
    tally: MatchCount | None = None
    """How many lines hold what a look-up names."""
    lists: Mapping[str, Ranked] = {}
    """The list of each retriever, and under `fusion` all the candidates."""
    remarks: tuple[str, ...] = ()
    """The caller's own notes, which follow those of the search."""
    sections: Mapping[int, Mapping[int, Chunk]] = {}
    """By a hit's id, the chunks of the definition, section or record that it lies in."""

    @property
    def notes(self) -> list[str]:
        missing = " ".join(self.missing)[:_MAX_QUOTED]
        notes = []
        if not self.hits:
            notes.append("No match.")
        elif self.is_weak:
            inexact = f"No exact match for {missing}. " if missing else ""
            notes.append(f"No good match. {inexact}Near matches:")
        elif HASH.fullmatch(missing):
            notes.append(f"Nothing in the searched text starts with {missing}")
        elif missing:
            notes.append(f"Not in the searched text: {missing}")
        if self.fragments:
            notes.append(f"Only inside longer words: {' '.join(self.fragments)[:_MAX_QUOTED]}")
        if self.corrected:
            fixes = ", ".join(f"{typed} as {fix}" for typed, fix in self.corrected.items())
            notes.append(f"Also read {fixes[: 2 * _MAX_QUOTED]}")
        return [*notes, *self.remarks]
