"""What a search finds, and what a reader must know before trusting it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ctxsieve_retrieval.chunking import Chunk
from ctxsieve_retrieval.query.tally import MatchCount
from ctxsieve_retrieval.ranking.focus import Focus
from ctxsieve_retrieval.ranking.likely import Guess
from ctxsieve_retrieval.ranking.verdict import Verdict
from ctxsieve_retrieval.storage.sources import Source

_MAX_QUOTED = 70  # characters of the query in a note
_RANKED_BY = {
    "bm25": "by its words",
    "trigram": "by a part of a word",
    "fuzzy": "with a typo corrected",
    "vector": "by meaning",
    "focus": "by how much of the query one line holds",
    "rescore": "by meaning, read in context",
}


class Hit(NamedTuple):
    id: int
    """The chunk's. Neighbouring chunks of a source have consecutive ids."""
    source: Source
    chunk: Chunk
    focus: Focus
    score: float
    """Its chance of holding the answer, if any hit does: the scores of a result add up to 1."""
    ranks: dict[str, int]
    """Its place in each list that holds it."""
    guess: Guess | None
    """Why its source was searched by itself, if the hit ranks chiefly by that."""
    newer_run: str
    """The label of the newest run of its command, if it is from an older one."""
    is_wanted_code: bool = False
    """It is code, and the query asks where something is done."""

    @property
    def lines(self) -> list[bytes]:
        """Joined, they are the chunk's text."""
        return self.focus.lines

    @property
    def line_probabilities(self) -> list[float]:
        """How likely each line is to be the answer if this hit holds it. They add up to 1."""
        total = sum(self.focus.odds)
        return [odds / total for odds in self.focus.odds]

    @property
    def best_line(self) -> int:
        return self.focus.best

    @property
    def shares(self) -> dict[str, float]:
        """What each feature adds to the log-odds of the best line, the greatest first."""
        return {}

    @property
    def reasons(self) -> list[str]:
        """Why it ranks where it does, in plain words."""
        places = sorted(self.ranks.items(), key=lambda item: item[1])
        reasons = [f"no. {place} {_RANKED_BY[name]}" for name, place in places]
        return [self.guess.value, *reasons] if self.guess else reasons


class Result(NamedTuple):
    hits: list[Hit]
    corrected: dict[str, str]
    missing: list[str]
    """What the query names that is nowhere in scope."""
    fragments: Sequence[str] = ()
    """What it names that is only found inside longer words."""
    verdict: Verdict = Verdict.GOOD
    is_other_language: bool = False
    """The model knows only English and the query is not, so it was matched by its words."""
    tally: MatchCount | None = None
    """For a look-up."""
    remarks: tuple[str, ...] = ()
    """The caller's own notes, which follow those of the search."""
    sections: Mapping[int, Mapping[int, Chunk]] = {}
    """By a hit's id, the chunks of the definition, section or record that it lies in."""

    @property
    def no_answer(self) -> float:
        """The probability that nothing in scope answers the query."""
        return float(self.is_weak)

    @property
    def is_weak(self) -> bool:
        """Whether the best hit is no better than chance would give."""
        return self.verdict is Verdict.WEAK

    @property
    def notes(self) -> list[str]:
        notes, missing = [], " ".join(self.missing)[:_MAX_QUOTED]
        if not self.hits:
            notes.append("No match.")
        elif self.verdict is Verdict.GOOD:
            notes += [f"Not in the searched text: {missing}"] * bool(missing)
        elif self.is_weak or missing:
            inexact = f"No exact match for {missing}. " * bool(missing)
            notes.append(f"{'No good match. ' * self.is_weak}{inexact}Near matches:")
        else:
            notes.append("No good match, but one of these may answer:")
        if self.fragments:
            notes.append(f"Only inside longer words: {' '.join(self.fragments)[:_MAX_QUOTED]}")
        if self.corrected:
            fixes = ", ".join(f"{typed} as {fix}" for typed, fix in self.corrected.items())
            notes.append(f"Also read {fixes[: 2 * _MAX_QUOTED]}")
        return [*notes, *self.remarks]
