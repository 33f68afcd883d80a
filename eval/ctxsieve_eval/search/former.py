"""Loads what is asked and what counts as an answer."""

import csv
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from ctxsieve.base.errors import UserError
from ctxsieve.text import plain
from ctxsieve_retrieval import Document

SEED = 13
_DOCUMENT_LABEL = re.compile(r"doc-\d+-")


class Asking(StrEnum):
    """How a question about a labelled file is put."""

    NAMED = "named"
    NEWEST = "newest"
    OLDER = "older"


CONDITIONS = {
    Asking.NAMED: "Each query names its file as the source.",
    Asking.NEWEST: "No query names a source. Its file is the newest in the store.",
    Asking.OLDER: "No query names a source. Another file is the newest in the store.",
}


class Question(NamedTuple):
    id: str
    text: str
    kind: str
    content_type: str
    split: str
    source: str
    """The label of the file it is asked of; empty for the whole corpus."""
    answers: list[list[str]]
    """Alternatives, each a list of texts that must all be seen. Empty if there is no answer."""
    relevant: dict[str, int]
    """For a BEIR set: the grade of each relevant document, by label."""

    def is_answered_by(self, shown: str) -> bool:
        """White space is ignored, since a server may lay JSON out anew."""
        squeezed = "".join(shown.split())
        return any(
            all("".join(span.split()) in squeezed for span in spans) for spans in self.answers
        )


class Suite(NamedTuple):
    name: str
    documents: list[Document]
    questions: list[Question]
    document_ids: dict[str, str]
    """For a BEIR set: the corpus's id for each label."""
    task: Asking = Asking.NAMED

    def as_task(self, task: Asking, beside: list[Document]) -> "Suite":
        """Without a source to go by, the files `beside` its own compete too."""
        if task is Asking.NAMED:
            return self
        documents = {document.label: document for document in (*beside, *self.documents)}
        return self._replace(name=f"{self.name}-{task}", documents=[*documents.values()], task=task)

    def rounds(self) -> Iterator[tuple[Document | None, list[Question]]]:
        """A document to store again, which makes it the newest, and what to ask after that."""
        if self.task is Asking.NAMED:
            yield None, self.questions
            return
        for document in self.documents:
            if asked := [q for q in self.questions if q.source == document.label]:
                others = [other for other in self.documents if other is not document]
                if self.task is Asking.OLDER and others:
                    document = random.Random(f"{SEED} {document.label}").choice(others)
                yield document, asked

    def source_for(self, question: Question) -> str:
        return question.source if self.task is Asking.NAMED else ""

    def only(self, split: str, most: int | None = None) -> "Suite":
        chosen = [question for question in self.questions if split in ("all", question.split)]
        if most is not None and len(chosen) > most:
            chosen = random.Random(SEED).sample(chosen, most)
        return self._replace(questions=chosen)


def labels_in(reply: str) -> list[str]:
    """The BEIR documents that a reply names, in order."""
    return list(dict.fromkeys(_DOCUMENT_LABEL.findall(reply)))


def load_suites(folder: Path) -> list[Suite]:
    """The suite in `folder`, or else those in its subfolders."""
    folders = [folder] if (folder / "queries.jsonl").exists() else sorted(folder.glob("*"))
    suites = [
        _load_beir(found) if (found / "corpus.jsonl").exists() else _load_spans(found)
        for found in folders
        if (found / "queries.jsonl").exists()
    ]
    if not suites:
        raise UserError(f"{folder} holds no queries.jsonl, nor does any folder in it")
    return suites


def _load_spans(folder: Path) -> Suite:
    """Files in `outputs/`, and queries whose answers are spans of them."""
    manifest = folder / "files.jsonl"
    about = {row["file"]: row for row in read_rows(manifest, "file")} if manifest.exists() else {}
    questions = []
    for number, row in enumerate(
        read_rows(folder / "queries.jsonl", "query", "file", "answers"), 1
    ):
        facts = about.get(row["file"], {}) | row
        answers = [
            [spans] if isinstance(spans, str) else [span["text"] for span in spans]
            for spans in row["answers"]
        ]
        questions.append(
            Question(
                str(row.get("id", number)),
                row["query"],
                facts.get("kind", "query"),
                facts.get("type", "file"),
                facts.get("split", "test"),
                row["file"],
                answers,
                {},
            )
        )
    # No file name is passed on: output comes without one, so its format has to be recognised.
    names = sorted({question.source for question in questions})
    documents = [
        Document(name, plain.read_file(folder / "outputs" / name).content) for name in names
    ]
    return Suite(folder.resolve().name, documents, questions, {})


def _load_beir(folder: Path) -> Suite:
    documents, labels = [], {}
    for number, row in enumerate(read_rows(folder / "corpus.jsonl", "_id", "text")):
        heading = f"# {row['title']}\n\n" if row.get("title") else ""
        if (content := plain.from_string(heading + row["text"])).strip():
            labels[str(row["_id"])] = f"doc-{number}-"  # no label is part of another
            documents.append(Document(f"doc-{number}-", content))
    asked = {
        str(row["_id"]): row["text"] for row in read_rows(folder / "queries.jsonl", "_id", "text")
    }
    questions = []
    for qrels in sorted(folder.glob("qrels/*.tsv")):
        relevant: dict[str, dict[str, int]] = defaultdict(dict)
        for row_of_qrels in csv.reader(qrels.read_text("utf-8-sig").splitlines(), delimiter="\t"):
            query, document, grade = [*row_of_qrels, "", "", ""][:3]
            if grade.isdecimal() and int(grade) and query in asked and document in labels:
                relevant[query][labels[document]] = int(grade)
        questions += [
            Question(
                id,
                asked[id],
                "query",
                "document",
                qrels.stem,
                "",
                [[label] for label in grades],
                grades,
            )
            for id, grades in relevant.items()
        ]
    ids = {label: id for id, label in labels.items()}
    return Suite(folder.resolve().name, documents, questions, ids)


def read_rows(path: Path, *required: str) -> list[dict[str, Any]]:
    rows = []
    with path.open(encoding="utf-8-sig") as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                rows.append(json.loads(line))
            except ValueError as error:
                raise UserError(f"{path}, line {number}: not JSON: {error}") from error
            if lacking := [key for key in required if key not in rows[-1]]:
                raise UserError(f"{path}, line {number}: no {lacking[0]!r}")
    return rows
