"""Everything that a tuning file can set."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, is_dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

RETRIEVERS = ("bm25", "trigram", "fuzzy", "vector")
WEIGHTS_FILE = Path(__file__).parent / "ranking" / "weights.json"
_OLD_KEY = re.compile(
    r"fusion\.(sureness|lookup|question|paraphrase)"
    r"|ranking\.(depth|focused|context|related|line_meaning|rescored|\w+_excerpt)"
)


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
class Fusion:
    k: float = 20.0
    """Reciprocal Rank Fusion's constant: the smaller it is, the more a first place counts."""
    depth: int = 80
    """How many chunks each retriever proposes, and how many of them the fusion keeps."""
    weights: Mapping[str, float] = field(default_factory=lambda: dict.fromkeys(RETRIEVERS, 1.0))
    """Zero leaves a retriever out, and a key of the form `module:name` adds one."""


@dataclass(frozen=True)
class Ranking:
    title_weight: float = 2.5
    """What a word in a chunk's title counts in BM25, against one in its text."""
    fitted: bool = True
    """If false, hits stay in the fusion's order."""
    scored_bytes: int = 24_000
    """How much of the best candidates' text is scored line by line."""
    rescored_tokens: int = 700
    """The most that the rescorer reads for one query."""
    settled: float = 0.5
    """The rescorer is skipped if one chunk is already this likely to hold the answer."""
    repeat: float = 0.55
    """What is left of a hit's probability for each better hit whose best line looks the same."""
    same_file: float = 0.5
    """What is left of a hit's score for each better hit from the same file of a project."""
    no_answer: float = 0.8
    """A reply says "No good match" if it is this likely that nothing answers."""


@dataclass(frozen=True)
class Plugins:
    """Each is `module:name`, or empty for the built-in part. `plugins.py` has their signatures."""

    fusion: str = ""
    reranker: str = ""
    embedder: str = ""
    chunker: str = ""


@dataclass(frozen=True)
class Config:
    chunking: Chunking = Chunking()
    fusion: Fusion = field(default_factory=Fusion)
    ranking: Ranking = Ranking()
    plugins: Plugins = Plugins()
    weights: Mapping[str, Mapping[str, float]] = field(
        default_factory=lambda: json.loads(WEIGHTS_FILE.read_bytes(), parse_int=float)
    )
    """The weight of each feature, by fit. `ctxsieve-eval fit` makes them."""

    @classmethod
    def from_toml(cls, path: Path) -> "Config":
        """The defaults, changed by whatever the file sets. Raises ValueError for a bad file."""
        import tomllib  # Most searches have no such file, and are spared the import.

        return with_values(cls(), tomllib.loads(path.read_text("utf-8-sig")))


_Section = TypeVar("_Section")


def with_values(section: _Section, values: Mapping[str, Any], prefix: str = "") -> _Section:
    """A copy of a `Config`, or of one of its parts, with `values` nested as in the TOML file."""
    is_table = not is_dataclass(section)
    known: dict[str, Any] = dict(cast(Any, section)) if is_table else vars(section)
    changes = {}
    for key, value in values.items():
        if _OLD_KEY.fullmatch(prefix + key):
            raise ValueError(
                f"{prefix}{key} belongs to the ranker of release 0.2;"
                " run `ctxsieve-eval tune` again, or delete this file"
            )
        if key not in known and not (prefix == "fusion.weights." and ":" in key):
            raise ValueError(f"unknown setting {prefix}{key}; known: {', '.join(known)}")
        changes[key] = _checked(prefix + key, value, known.get(key, 0.0))
    return cast(_Section, known | changes) if is_table else type(section)(**known | changes)


def _checked(name: str, value: Any, default: Any) -> Any:
    if is_dataclass(default) or isinstance(default, Mapping):
        if not isinstance(value, Mapping):
            raise ValueError(f"{name} must be a table")
        return with_values(default, value, f"{name}.")
    if isinstance(default, bool | str):
        if type(value) is not type(default):
            raise ValueError(f"{name} must be {'a string' if default == '' else 'true or false'}")
    elif isinstance(default, int):
        least = 100 if name.startswith("chunking.") else int(name != "ranking.rescored_tokens")
        if type(value) is not int or value < least:
            raise ValueError(f"{name} must be a whole number of at least {least}")
    elif type(value) not in (int, float) or not math.isfinite(value):
        raise ValueError(f"{name} must be a number")
    elif value < 0 and not name.startswith("weights."):
        raise ValueError(f"{name} must be at least 0")
    else:
        return float(value)
    return value
