"""A suite is what is stored, what is asked about it, and what counts as an answer."""

import io
import json
import os
import random
import re
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from ctxsieve.base.errors import UserError
from ctxsieve.base.project import project_at
from ctxsieve.base.settings import load_settings
from ctxsieve.store.files.indexing import index_path
from ctxsieve.store.files.walk import Selection
from ctxsieve.store.files.watches import path_of
from ctxsieve.store.workspace import Workspace
from ctxsieve.text.encoding import decode
from ctxsieve_retrieval import Config, Document, Hit, Index, Models, Source
from ctxsieve_retrieval.chunking import Chunk

SEED = 13
LAST_LINE = sys.maxsize

Row = dict[str, Any]

_LINE_NUMBER = re.compile(r"(?m)^\d+:")


class Task(StrEnum):
    """How a question about a stored output is put."""

    NAMED = "named"
    NEWEST = "newest"
    OLDER = "older"


class Span(NamedTuple):
    """Some lines that a system has ranked or shown."""

    path: str
    first: int
    last: int
    text: str
    id: str = ""
    score: float = 0.0

    def overlaps(self, other: "Span") -> bool:
        return self.path == other.path and self.first <= other.last and other.first <= self.last


class Label(NamedTuple):
    """One answer to a question: a file, some of its lines, or texts that must all be seen."""

    path: str = ""
    """Without a path, the texts may be in any file."""
    first: int = 1
    last: int = LAST_LINE
    texts: tuple[str, ...] = ()
    grade: int = 1

    def is_in(self, *spans: Span) -> bool:
        """White space and line numbers are ignored, since a server may lay text out anew."""
        near = [
            span.text
            for span in spans
            if self.path in ("", span.path) and span.first <= self.last and self.first <= span.last
        ]
        if not (near and self.texts):
            return bool(near)
        shown = "\n".join(near)
        readings = ["".join(text.split()) for text in (shown, _LINE_NUMBER.sub("", shown))]
        return all(any("".join(t.split()) in text for text in readings) for t in self.texts)

    def __str__(self) -> str:
        lines = "" if self.last == LAST_LINE else f":{self.first}-{self.last}"
        return f"{self.path}{lines} {' … '.join(self.texts)}".strip()


class Question(NamedTuple):
    id: str
    text: str
    labels: list[Label]
    """Any one of these answers it. A question without labels has no answer."""
    kind: str = "query"
    content_type: str = "file"
    split: str = "test"
    source: str = ""
    """The label of the output that it is about, if it is about one."""

    def is_answered_by(self, *spans: Span) -> bool:
        return any(label.is_in(*spans) for label in self.labels)


class Repository(NamedTuple):
    folder: Path
    """The paths of labels are relative to this."""
    root: str = "."
    extensions: tuple[str, ...] = ()
    """Only the files under `root` are indexed, and only those with these extensions, if any."""


class Suite(NamedTuple):
    """One store and its questions. Suites with the same name are reported as one."""

    name: str
    questions: list[Question]
    documents: Sequence[Document] = ()
    repository: Repository | None = None
    document_ids: Mapping[str, str] = {}
    """For a BEIR set, the corpus's id for each label."""
    task: Task = Task.NAMED

    @property
    def holds_outputs(self) -> bool:
        return not (self.repository or self.document_ids)

    def as_task(self, task: Task, beside: list[Document]) -> "Suite":
        """Without a source to go by, the outputs `beside` its own compete too."""
        if task is Task.NAMED:
            return self
        documents = {document.label: document for document in (*beside, *self.documents)}
        return self._replace(name=f"{self.name}-{task}", documents=[*documents.values()], task=task)

    def only(self, split: str, most: int | None = None) -> "Suite":
        chosen = [question for question in self.questions if split in ("all", question.split)]
        if most is not None and len(chosen) > most:
            chosen = random.Random(SEED).sample(chosen, most)
        return self._replace(questions=chosen)

    def asked(self, store: Callable[[Document], object]) -> Iterator[Question]:
        """Yield each question, after storing again the document that is to be the newest for it."""
        if self.task is Task.NAMED:
            yield from self.questions
            return
        for document in self.documents:
            if questions := [q for q in self.questions if q.source == document.label]:
                others = [other for other in self.documents if other is not document]
                if self.task is Task.OLDER and others:
                    document = random.Random(f"{SEED} {document.label}").choice(others)
                store(document)
                yield from questions

    def source_for(self, question: Question) -> str:
        return question.source if self.task is Task.NAMED else ""

    def path_of(self, source: Source) -> str:
        """A stored source's name, as labels spell it."""
        if self.repository:
            relative = os.path.relpath(path_of(source.origin), self.repository.folder)
            return relative.replace(os.sep, "/")
        return self.document_ids.get(source.label, source.label)

    def span_of(self, hit: Hit) -> Span:
        return self.span_of_chunk(hit.id, hit.source, hit.chunk)._replace(score=hit.score)

    def span_of_chunk(self, id: int, source: Source, chunk: Chunk) -> Span:
        path = self.path_of(source)
        text = f"{chunk.title}\n{chunk.header}\n{chunk.text.decode()}"
        # The chunks of a BEIR document go by its id, since that is what the set's authors judged.
        name = path if self.document_ids else f"{path}#{id - source.first_chunk + 1}"
        return Span(path, chunk.first_line, chunk.last_line, text, name)


@contextmanager
def indexed(suite: Suite, config: Config, models: Models) -> Iterator[Index]:
    """A scratch store of the suite. A repository is indexed by the code of `ctxsieve index`."""
    with tempfile.TemporaryDirectory() as scratch:
        settings = load_settings()._replace(
            dir=Path(scratch), tuning=Path(scratch, "absent.toml"), retrieval="bm25"
        )
        folder, root, extensions = suite.repository or Repository(Path(scratch))
        workspace = Workspace(settings, project_at(settings, folder))
        with closing(workspace.index) as index:
            index.config, index.models = config, models
            if suite.repository:
                index_path(workspace, folder / root, None, Selection(extensions=extensions))
            else:
                index.add(*suite.documents)
            yield index


def read_text(path: Path) -> str:
    return decode(path.read_bytes(), str(path)).text


def read_rows(path: Path, *required: str) -> list[Row]:
    rows = []
    for number, line in enumerate(io.StringIO(read_text(path), newline=None), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except ValueError as error:
            raise UserError(f"{path}, line {number}: not JSON: {error}") from error
        if not isinstance(row, dict):
            raise UserError(f"{path}, line {number}: not a JSON object")
        if lacking := [key for key in required if key not in row]:
            raise UserError(f"{path}, line {number}: no {lacking[0]!r}")
        rows.append(row)
    return rows
