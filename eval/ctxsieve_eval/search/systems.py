"""The systems under comparison. Ours are all the production search, configured differently."""

import shlex
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from ctxsieve_eval.search.former import Asking, Question, Suite, labels_in
from ctxsieve_eval.search.grep import grep
from ctxsieve_eval.servers import McpServer, scratch_environment
from ctxsieve_retrieval import LISTS, Config, Document, Filter, Index, Models, compose, render
from ctxsieve_retrieval.config import Weights, with_values

DEFAULT_BYTES = 2000
LONG_BYTES = 4000
GREP = "grep"
RETRIEVERS = ("bm25", "trigram", "fuzzy", "vector")


class Answer(NamedTuple):
    reply: str
    """With default settings."""
    long_reply: str
    """With room for `LONG_BYTES`, where the system can be asked for that."""
    ranking: list[str] | None
    """Document labels, or for a span question `answer` at the passage that holds it."""


Ask = Callable[[Question], Answer]
Keep = Callable[[Document], object]


class Variant(NamedTuple):
    config: Config
    models: Models


def variants(config: Config, models: Models) -> dict[str, Variant]:
    def weighted(weights: dict[str, float], **fusion: object) -> Config:
        profiles = dict.fromkeys(("lookup", "question", "paraphrase"), weights)
        return with_values(config, {"fusion": profiles | fusion})

    def only(*names: str, **fusion: object) -> Variant:
        bare = weighted({name: float(name in names) for name in LISTS}, **fusion)
        unfolded = replace(bare, ranking=replace(bare.ranking, repeat=1.0))
        return Variant(unfolded, Models(models.embedder if "vector" in names else None))

    return {
        **{f"only-{name}": only(name) for name in RETRIEVERS},
        "bm25": Variant(config, Models()),
        "textbook-rrf": only(*RETRIEVERS, k=60.0, sureness=asdict(Weights.all(0.0))),
        "hybrid-no-rescore": Variant(config, Models(models.embedder)),
        "hybrid": Variant(config, models),
        **{f"hybrid-less-{n}": Variant(weighted({n: 0.0}), models) for n in (*RETRIEVERS, "focus")},
    }


@contextmanager
def indexed(suite: Suite, variant: Variant) -> Iterator[Index]:
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(Index(Path(scratch, "store.db"), *variant)) as index,
    ):
        index.add(*suite.documents)
        yield index


def ours(index: Index, variant: Variant, suite: Suite) -> Ask:
    def ask(question: Question) -> Answer:
        index.config, index.models = variant
        result = index.search(question.text, Filter(suite.source_for(question)))
        long_reply = compose(result, LONG_BYTES)
        if question.relevant:
            ranking = list(dict.fromkeys(hit.source.label for hit in result.hits))
        else:
            ranking = [
                "answer" if question.is_answered_by(p.title + p.text) else f"other-{place}"
                for place, p in enumerate(long_reply.passages)
            ]
        return Answer(render(result, DEFAULT_BYTES), long_reply.text, ranking)

    return ask


def grepping(suite: Suite) -> Ask:
    """In the newest task it is told the file: an agent knows what it has just run."""

    def ask(question: Question) -> Answer:
        source = "" if suite.task is Asking.OLDER else question.source
        files = ((d.label, d.text) for d in suite.documents if source in ("", d.label))
        reply = grep(files, question.text, LONG_BYTES)
        short = reply.encode()[:DEFAULT_BYTES].decode("utf-8", "ignore")
        return Answer(short, reply, labels_in(reply) if question.relevant else None)

    return ask


@contextmanager
def mcp_server(command: str, suite: Suite) -> Iterator[tuple[Keep, Ask]]:
    """Any server that has ctx_index and ctx_search, in a scratch home."""
    with tempfile.TemporaryDirectory() as scratch:
        (project := Path(scratch, "project")).mkdir()
        environment = scratch_environment(Path(scratch, "home"))
        with McpServer(shlex.split(command), project, environment) as server:

            def store(document: Document) -> None:
                server.call("ctx_index", content=document.text.decode(), source=document.label)

            def ask(question: Question) -> Answer:
                scope = {"source": source} if (source := suite.source_for(question)) else {}
                reply = server.call("ctx_search", queries=[question.text], limit=10, **scope)
                # A reply that repeats the query has not thereby answered it.
                echo = f"## {question.text}"
                reply = reply.replace(echo, "#" * len(echo.encode()), 1)
                return Answer(reply, reply, labels_in(reply) if question.relevant else None)

            for document in suite.documents:
                store(document)
            yield store, ask


def put(suite: Suite, store: Keep, systems: Mapping[str, Ask]) -> dict[str, dict[str, Answer]]:
    """The answers of systems that share one store, by system and question id."""
    answers: dict[str, dict[str, Answer]] = {name: {} for name in systems}
    total = len(systems) * len(suite.questions)
    with tqdm(desc=suite.name, total=total, leave=False, disable=None) as progress:
        for document, questions in suite.rounds():
            if document:
                store(document)
            for (name, ask), question in product(systems.items(), questions):
                answers[name][question.id] = ask(question)
                progress.update()
    return answers
