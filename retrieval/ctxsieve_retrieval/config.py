"""The numbers that a tuning file can set. The defaults were tuned on dev splits."""

from dataclasses import dataclass, fields, is_dataclass, replace
from pathlib import Path
from typing import Any, TypeVar


@dataclass(frozen=True)
class Chunking:
    """Chunk sizes in bytes."""

    prose: int = 700
    code: int = 1200
    log: int = 550
    rows: int = 450
    record: int = 200
    """Smaller records share a chunk."""
    whole_record: int = 2000
    """A larger record is cut into its fields."""
    limit: int = 2400
    """No chunk is larger, whatever it holds."""


@dataclass(frozen=True)
class Weights:
    """A number for each ranked list. As a weight, zero leaves the list out."""

    bm25: float = 1.0
    trigram: float = 1.0
    fuzzy: float = 1.0
    vector: float = 1.0
    focus: float = 1.0
    rescore: float = 1.0

    @classmethod
    def all(cls, value: float) -> "Weights":
        return cls(*[value] * len(LISTS))


LISTS = tuple(field.name for field in fields(Weights))


@dataclass(frozen=True)
class Fusion:
    k: float = 15.0
    """Reciprocal Rank Fusion's constant: the smaller, the more a first place counts."""
    sureness: Weights = Weights(2.0, 3.0, 4.0, 4.0, 4.0, 2.0)
    """How fast a vote shrinks with its distance from the list's best score. Zero is plain RRF.

    `focus` and `rescore` do not vote: weight times sureness is how far their scores move the odds.
    """
    lookup: Weights = Weights(2.0, 1.0, 0.9, 0.45, 0.85, 0.0)
    """For a query that names what it wants: an identifier, a field value, CJK text."""
    question: Weights = Weights(0.6, 0.05, 0.7, 0.5, 0.65, 1.7)
    """For one that describes it in words that the text uses."""
    paraphrase: Weights = Weights(0.12, 0.02, 0.1, 1.0, 0.65, 1.7)
    """For one that describes it in other words."""

    @property
    def profiles(self) -> tuple[Weights, Weights, Weights]:
        return self.lookup, self.question, self.paraphrase


@dataclass(frozen=True)
class Ranking:
    title_weight: float = 2.5
    depth: int = 40
    """How many chunks each retriever proposes."""
    focused: int = 28_000
    """The bytes of leading chunks whose lines are scored."""
    context: float = 0.5
    """What a term counts for a line when it is only elsewhere in the chunk."""
    related: float = 0.05
    """The similarity at which a word starts to stand in for a query term."""
    line_meaning: float = 0.55
    """The weight of a line's own vector in its score."""
    rescored: int = 700
    """The most tokens that the rescorer reads for one query."""
    document_excerpt: int = 140
    output_excerpt: int = 134
    """The bytes that the rescorer reads at a time, in prose or code and in the rest."""
    repeat: float = 0.55
    """What is left of a hit's score for each better hit that looks the same."""


@dataclass(frozen=True)
class Config:
    chunking: Chunking = Chunking()
    ranking: Ranking = Ranking()
    fusion: Fusion = Fusion()

    @classmethod
    def from_toml(cls, path: Path) -> "Config":
        """The defaults, changed by whatever the file sets. Raises ValueError for a bad file."""
        import tomllib  # here, as most searches have no such file

        return with_values(cls(), tomllib.loads(path.read_text("utf-8-sig")))


_Section = TypeVar("_Section")


def with_values(section: _Section, values: dict[str, Any], prefix: str = "") -> _Section:
    """A copy of a `Config`, or of one of its parts, with `values` nested as in the TOML file."""
    assert is_dataclass(section) and not isinstance(section, type)
    known = [field.name for field in fields(section)]
    changes = {}
    for key, value in values.items():
        if key not in known:
            raise ValueError(f"unknown setting {prefix}{key}; known: {', '.join(known)}")
        default = getattr(section, key)
        if is_dataclass(default):
            if not isinstance(value, dict):
                raise ValueError(f"{prefix}{key} must be a table")
            value = with_values(default, value, f"{prefix}{key}.")
        elif isinstance(default, int):
            least = 100 if isinstance(section, Chunking) else 1
            if type(value) is not int or value < least:
                raise ValueError(f"{prefix}{key} must be a whole number of at least {least}")
        elif type(value) not in (int, float) or not value >= 0:
            raise ValueError(f"{prefix}{key} must be a number of at least 0")
        changes[key] = value
    return replace(section, **changes)
