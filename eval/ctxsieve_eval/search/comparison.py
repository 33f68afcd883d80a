"""Puts every question to every system, and keeps what each scored on each."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from urllib.parse import quote

from tqdm import tqdm

from ctxsieve.base.errors import UserError
from ctxsieve_eval.search.scoring import QUALITIES, Outcome, judge, outcome
from ctxsieve_eval.search.suites import Question, Span, Suite, Task, read_rows
from ctxsieve_eval.search.systems import Stores, System

PER_QUERY = "per-query.jsonl"

_TASKS = {
    Task.NAMED: "Each query names its file as the source.",
    Task.NEWEST: "No query names a source. Its file is the newest in the store.",
    Task.OLDER: "No query names a source. Another file is the newest in the store.",
}


class Comparison:
    def __init__(self, headline: str | None = None, earlier: Sequence[Path] = ()) -> None:
        """It starts with the systems in the `earlier` result folders."""
        if headline and headline not in QUALITIES:
            raise UserError(f"unknown measure {headline!r}; known: {', '.join(QUALITIES)}")
        self.headline = headline
        self.outcomes = [each for folder in earlier for each in _read(folder)]
        self.systems = {each.system: "These are earlier results." for each in self.outcomes}
        self.suites = {each.suite: "" for each in self.outcomes}
        """Systems and suites are described by name, in the order of the report."""
        self.trec_files: dict[str, list[str]] = defaultdict(list)
        """The lines of each TREC file, by its name."""

    def search(
        self, suites: Sequence[Suite], systems: Mapping[str, System], stores: Stores
    ) -> None:
        self.systems = {name: row.description for name, row in systems.items()} | self.systems
        for suite, (name, system) in product(suites, systems.items()):
            self.suites[suite.name], answers = _described(suite), system.answers(suite, stores)
            title, total = f"{suite.name}, {name}", len(suite.questions)
            for question, answer in tqdm(answers, title, total, leave=False, disable=None):
                self.outcomes.append(outcome(suite, name, question, answer))
                if question.labels and answer.ranking is not None:
                    self._add_trec(suite, name, question, answer.ranking)
        self._keep_common_queries()

    def _keep_common_queries(self) -> None:
        """Earlier results may be of other queries. Only scores on the same ones can be compared."""
        systems, asked = defaultdict(set), defaultdict(set)
        for o in self.outcomes:
            systems[o.suite].add(o.system)
            asked[o.suite, o.id, o.query].add(o.system)
        if apart := [key for key, own in asked.items() if own != systems[key[0]]]:
            print(f"{len(apart)} queries are left out, as some rows lack them.", file=sys.stderr)
        self.outcomes = [
            o for o in self.outcomes if asked[o.suite, o.id, o.query] == systems[o.suite]
        ]
        self.suites = {o.suite: self.suites[o.suite] for o in self.outcomes}
        if not self.outcomes:
            raise UserError("the rows have no query in common")

    def _add_trec(self, suite: Suite, name: str, question: Question, spans: Sequence[Span]) -> None:
        stem, query = file_stem(suite.name, name), _word(question.id)
        run, qrels = judge(question, spans)
        for rank, (id, score) in enumerate(run.items(), 1):
            self.trec_files[f"{stem}.trec"].append(f"{query} Q0 {_word(id)} {rank} {score} {stem}")
        for id, grade in qrels.items():
            self.trec_files[f"{stem}.qrels"].append(f"{query} 0 {_word(id)} {grade}")


def _read(folder: Path) -> Iterator[Outcome]:
    if not (folder / PER_QUERY).is_file():
        raise UserError(f"{folder} has no {PER_QUERY}, so it is not a folder of results")
    for row in read_rows(folder / PER_QUERY, *Outcome._fields):
        row |= {"system": f"{folder}/{row['system']}"}
        yield Outcome._make(row[field] for field in Outcome._fields)


def file_stem(suite: str, system: str) -> str:
    return quote(f"{suite}.{system}", safe="=").replace("%", "_")


def _word(text: str) -> str:
    """White space separates the fields of a TREC file."""
    return "%20".join(text.split())


def _described(suite: Suite) -> str:
    if suite.repository:
        part = "source code" if suite.repository.extensions else "files"
        return f"Each query is asked of all the {part} of its repository."
    size = sum(len(document.text) for document in suite.documents)
    what = "files" if suite.holds_outputs else "documents"
    asked = _TASKS[suite.task] if suite.holds_outputs else "No query names a source."
    return f"The store holds {len(suite.documents):,} {what} of {size:,} B in all. {asked}"
