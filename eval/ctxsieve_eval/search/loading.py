"""Reads suites from folders: stored outputs, BEIR sets and repositories."""

import csv
import json
import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from ctxsieve.base.errors import UserError
from ctxsieve.base.settings import load_settings
from ctxsieve.text import plain
from ctxsieve.text.encoding import NotText
from ctxsieve_eval.search.suites import (
    LAST_LINE,
    Label,
    Question,
    Repository,
    Row,
    Suite,
    Task,
    read_rows,
    read_text,
)
from ctxsieve_retrieval import Document

QUERIES = "queries.jsonl"

_LOCATION = re.compile(r"(?P<path>.*?)(?::(?P<first>\d+)(?:-(?P<last>\d+))?)?", re.DOTALL)


def load(
    folders: Sequence[Path],
    split: str,
    *,
    tasks: Sequence[Task] = tuple(Task),
    sample: int | None = None,
    checkouts: Path | None = None,
    source_only: bool = False,
) -> list[Suite]:
    """The suites in `folders` or their subfolders, with the questions of one split, or of `all`.

    Repositories are looked for in `checkouts`. In the tasks without a source, the outputs of all
    folders share one store, as a project's would.
    """
    loaded = []
    for folder in (found for given in folders for found in _suite_folders(given)):
        rows = read_rows(folder / QUERIES)
        if (folder / "corpus.jsonl").exists():
            loaded.append(_beir(folder))
        elif rows and "repo" in rows[0]:
            loaded += _repositories(folder, split, checkouts, source_only)
        else:
            loaded.append(_outputs(folder))
    ids = Counter((suite.name, question.id) for suite in loaded for question in suite.questions)
    if repeated := [key for key, count in ids.items() if count > 1]:
        raise UserError("{} has two queries with the id {}".format(*repeated[0]))
    outputs = [document for suite in loaded if suite.holds_outputs for document in suite.documents]
    suites = [
        suite.only(split, sample).as_task(task, outputs)
        for suite in loaded
        for task in (tasks if suite.holds_outputs else [Task.NAMED])
    ]
    if not (suites := [suite for suite in suites if suite.questions]):
        raise UserError(f"{', '.join(map(str, folders))}: no query is in the split {split!r}")
    return suites


def git(folder: Path, *arguments: str) -> str:
    done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True)
    if done.returncode:
        cause = done.stderr.decode("utf-8", "replace").strip()
        raise UserError(f"git {arguments[0]} failed in {folder}: {cause}")
    return done.stdout.decode("utf-8", "replace")


def _suite_folders(folder: Path) -> list[Path]:
    files = [*folder.glob(QUERIES)] or sorted(folder.glob(f"*/{QUERIES}"))
    if not files:
        raise UserError(f"{folder} holds no {QUERIES}, nor does any folder in it")
    return [file.parent.resolve() for file in files]


def _outputs(folder: Path) -> Suite:
    """All the files in `outputs/`, and queries whose answers are texts in them."""
    manifest, documents = folder / "files.jsonl", {}
    about = {row["file"]: row for row in read_rows(manifest, "file")} if manifest.exists() else {}
    for file in sorted(filter(Path.is_file, (folder / "outputs").rglob("*"))):
        # No file name is passed on: output comes without one, so its format has to be recognised.
        label = file.relative_to(folder / "outputs").as_posix()
        try:
            if (text := plain.read_file(file).content).strip():
                documents[label] = Document(label, text)
        except NotText as error:
            print(f"Left out of the store: {error}", file=sys.stderr)
    questions = []
    for number, row in enumerate(read_rows(folder / QUERIES, "query", "file", "answers"), 1):
        if str(row["file"]) not in documents:
            raise UserError(f"{folder / QUERIES}, query {number}: no text in outputs/{row['file']}")
        question = _question(folder, number, about.get(row["file"], {}) | row, "answers")
        questions.append(question._replace(source=row["file"]))
    return Suite(folder.name, questions, list(documents.values()))


def _repositories(
    folder: Path, split: str, checkouts: Path | None, source_only: bool
) -> list[Suite]:
    """One suite for each repository that has a query in the split."""
    manifest, asked = folder / "repos.json", defaultdict(list)
    try:
        about = dict(json.loads(read_text(manifest))) if manifest.exists() else {}
    except (ValueError, TypeError) as error:
        raise UserError(f"{manifest} is not a JSON object: {error}") from error
    for number, row in enumerate(read_rows(folder / QUERIES, "repo", "query", "relevant"), 1):
        question = _question(folder, number, {"type": Path(row["repo"]).name} | row, "relevant")
        if split in ("all", question.split):
            asked[row["repo"]].append(question)
    suites = []
    for name, questions in asked.items():
        facts = about.get(name, {})
        repository = Repository(_checkout(name, facts, folder, checkouts))
        labels = sorted(label for question in questions for label in question.labels if label.path)
        # If a file reaches the label that starts last in it, it reaches the others too.
        for label in {label.path: label for label in labels}.values():
            file = repository.folder / label.path
            if not file.is_file() or label.first > file.read_bytes().count(b"\n") + 1:
                raise UserError(f"{folder / QUERIES} names {label}, which {name} does not have")
        if source_only:
            extensions = tuple(facts.get("extensions", ()))
            repository = Repository(repository.folder, facts.get("root", "."), extensions)
        suite_name = f"{folder.name}-source" if source_only else folder.name
        suites.append(Suite(suite_name, questions, repository=repository))
    return suites


def _checkout(name: str, facts: Row, beside: Path, checkouts: Path | None) -> Path:
    """A repository with a commit in `repos.json` is cloned if it is missing."""
    if "commit" not in facts:
        if not (folder := ((checkouts or beside) / name).resolve()).is_dir():
            raise UserError(f"the repository {folder} is not a folder")
        return folder
    folder = ((checkouts or load_settings().cache_dir / "repositories") / name).resolve()
    if not folder.exists():
        url = facts.get("url", f"https://github.com/{name}")
        print(f"Cloning {url} into {folder}", file=sys.stderr)
        git(beside, "clone", "--quiet", "--", url, str(folder))
        git(folder, "switch", "--quiet", "--detach", "--", facts["commit"])
    if not git(folder, "rev-parse", "HEAD").startswith(facts["commit"]):
        raise UserError(f"{folder} is not at the commit {facts['commit']} that repos.json names")
    return folder


def _question(folder: Path, number: int, row: Row, key: str) -> Question:
    where = f"{folder / QUERIES}, query {number}"
    if not (isinstance(row["query"], str) and row["query"].strip()):
        raise UserError(f"{where}: 'query' must be a text that is not blank")
    if not isinstance(row[key], list):
        raise UserError(f"{where}: {key!r} must be a list")
    try:
        labels = list(map(_text_label if key == "answers" else _file_label, row[key]))
    except (KeyError, TypeError, ValueError) as error:
        raise UserError(f"{where}: {row[key]} is not a list of answers") from error
    kind, content_type = str(row.get("kind", "query")), str(row.get("type", "file"))
    id = str(row.get("id", number))
    return Question(id, row["query"], labels, kind, content_type, row.get("split", "test"))


def _text_label(answer: str | list[Row]) -> Label:
    texts = [answer] if isinstance(answer, str) else [span["text"] for span in answer]
    if not (texts and all(map(str.strip, texts))):
        raise ValueError(answer)
    return Label(texts=tuple(texts))


def _file_label(answer: str | Row) -> Label:
    """From `path`, `path:line`, `path:first-last`, or an object with `text` and perhaps `path`."""
    if isinstance(answer, dict):
        return _text_label(answer["text"])._replace(path=answer.get("path", ""))
    if not ((found := _LOCATION.fullmatch(answer)) and found["path"]):
        raise ValueError(answer)
    first, last = found["first"] or 1, found["last"] or found["first"] or LAST_LINE
    return Label(Path(found["path"]).as_posix(), int(first), int(last))


def _beir(folder: Path) -> Suite:
    documents, ids = [], {}
    for number, row in enumerate(read_rows(folder / "corpus.jsonl", "_id", "text")):
        heading = f"# {row['title']}\n\n" if row.get("title") else ""
        if (content := plain.from_string(heading + row["text"])).strip():
            label = f"doc-{number}-"  # No label is a part of another.
            ids[label] = str(row["_id"])
            documents.append(Document(label, content))
    asked = {str(row["_id"]): row["text"] for row in read_rows(folder / QUERIES, "_id", "text")}
    questions: list[Question] = []
    for qrels in sorted(folder.glob("qrels/*.tsv")):
        labels = defaultdict(list)
        for judgement in csv.reader(read_text(qrels).splitlines(), delimiter="\t"):
            query, document, grade = [*judgement, "", "", ""][:3]
            if grade.isdecimal() and int(grade) and query in asked:
                labels[query].append(Label(document, grade=int(grade)))
        questions += (Question(id, asked[id], labels[id], split=qrels.stem) for id in labels)
    return Suite(folder.name, questions, documents, document_ids=ids)
