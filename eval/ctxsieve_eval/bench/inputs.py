"""The benchmark's inputs: real text where the user names some, and seeded text otherwise."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

from ctxsieve.base.errors import UserError
from ctxsieve_eval.bench import seeded

_QUERIES = 30
_TREE_BYTES = 5_000_000


@dataclass(frozen=True)
class Inputs:
    scratch: Path
    prose: Path | None = None
    logs: Path | None = None
    repository: Path | None = None

    def file(self, kind: str, size: int) -> Path:
        """About `size` bytes that hold the needle once. Real text is repeated if it runs out."""
        pieces = None
        if kind == "prose" and self.prose:
            documents = _records(self.prose / "corpus.jsonl")
            pieces = cycle(f"## {d.get('title', '')}\n\n{d['text']}\n\n" for d in documents)
        elif kind == "log" and self.logs:
            if not (files := sorted(self.logs.glob("*.log"))):
                raise UserError(f"{self.logs} has no .log file")
            texts = (file.read_text("utf-8", "replace") for file in files)
            pieces = cycle(f"{line}\n" for text in texts for line in text.splitlines())
        return seeded.write(kind, size, self.scratch, pieces)

    def sentences(self) -> list[str]:
        """Different queries about the prose."""
        if not self.prose:
            return [*map(seeded.sentence_query, range(_QUERIES))]
        return [query["text"] for query in islice(_records(self.prose / "queries.jsonl"), _QUERIES)]

    def source_tree(self) -> Path:
        return self.repository or self.file("tree", _TREE_BYTES)


def _records(path: Path) -> Iterator[dict[str, str]]:
    return map(json.loads, path.read_bytes().splitlines())
