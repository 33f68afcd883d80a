"""Our systems under comparison. Each is the production search, configured differently."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple, Protocol

from ctxsieve.base.budgets import SEARCH_BYTES
from ctxsieve.base.errors import UserError
from ctxsieve_eval.search.suites import LAST_LINE, Question, Span, Suite, indexed
from ctxsieve_retrieval import Config, Filter, Hit, Index, Models, Result, compose
from ctxsieve_retrieval.config import RETRIEVERS, with_values
from ctxsieve_retrieval.reply.page import SearchReply
from ctxsieve_retrieval.reply.passages import write
from ctxsieve_retrieval.storage.chunks import chunks_by_id

DEFAULT = "hybrid"
ANSWERED = "answered"
BUDGETS = {ANSWERED: SEARCH_BYTES} | {f"within {size} B": size for size in (1000, 2000, 4000)}
"""The bytes that a reply may have, by measure."""
LOSSES = {
    "no candidate": "No chunk that holds the answer was among those that the fusion kept.",
    "ranked too low": "A chunk that holds the answer was a candidate, but others filled the reply.",
    "wrong lines": "The reply quotes the chunk that holds the answer, but other lines of it.",
}

_CONVEX = "ctxsieve_eval.search.fusions:convex"


class Answer(NamedTuple):
    reply: str
    """The reply to the default call."""
    shown: Mapping[str, Sequence[Span]]
    """What a reply shows, for each of `BUDGETS`."""
    ranking: Sequence[Span] | None
    lost: str = ""
    """Where the answer was lost if the reply lacks it, for a system that we can look into."""


class Stores(ExitStack):
    """Keeps one scratch store of each suite, for as long as the systems chunk alike."""

    def __init__(self) -> None:
        super().__init__()
        self._open: dict[int, tuple[object, ExitStack, Index]] = {}

    def index(self, suite: Suite, config: Config, models: Models) -> Index:
        chunking = config.chunking, config.plugins.chunker
        if (kept := self._open.get(id(suite))) and kept[0] != chunking:
            self._open.pop(id(suite))[1].close()
        if id(suite) not in self._open:
            own = self.enter_context(ExitStack())
            self._open[id(suite)] = chunking, own, own.enter_context(indexed(suite, config, models))
        index = self._open[id(suite)][2]
        index.config, index.models = config, models
        index.add_missing_vectors()
        return index


Answers = Iterator[tuple[Question, Answer]]


class System(Protocol):
    @property
    def description(self) -> str: ...

    def answers(self, suite: Suite, stores: Stores) -> Answers: ...


class Variant(NamedTuple):
    description: str
    config: Config
    models: Models

    def answers(self, suite: Suite, stores: Stores) -> Answers:
        try:
            index = stores.index(suite, self.config, self.models)
            for question in suite.asked(index.add):
                yield question, _answer(suite, index, question)
        except ValueError as error:
            raise UserError(f"{suite.name}: {error}") from error


def changed(config: Config, values: Mapping[str, Any]) -> Config:
    """The keys of `values` are dotted, such as `fusion.k`."""
    for key, value in values.items():
        # No setting is nested deeper than this, and a plug-in's name may have dots of its own.
        for part in reversed(key.split(".", 2)):
            value = {part: value}
        try:
            config = with_values(config, value)
        except ValueError as error:
            raise UserError(str(error)) from error
    return config


def parse_value(text: str) -> Any:
    """As in a tuning file, except that a string needs no quotes."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except ValueError:
        return text


def variants(full: Variant) -> dict[str, Variant]:
    """The default, and the ablations of it that have names."""
    _, config, models = full
    static = Models(models.embedder)
    unrescored = changed(config, {"plugins.reranker": ""})

    def ablated(description: str, key: str) -> Variant:
        return Variant(description, changed(config, {key: 0}), models)

    def unfitted(description: str, names: Sequence[str], fusion: str = "") -> Variant:
        weights = {name: float(name in names) for name in config.fusion.weights}
        textbook = {"ranking.fitted": False, "fusion.k": 60, "plugins.fusion": fusion}
        own = changed(unrescored, textbook | {"fusion.weights": weights})
        return Variant(f"{description}, without the fitted ranker.", own, static)

    return {
        DEFAULT: full,
        "hybrid-query-only": ablated(
            "The transformer embeds the query, but rescores no passage.", "ranking.rescored_tokens"
        ),
        "hybrid-no-rescore": Variant(
            "As with --no-rescore: the transformer neither rescores nor embeds the query.",
            unrescored,
            static,
        ),
        "bm25": Variant("As with --retrieval bm25: no embedding model.", unrescored, Models()),
        **{
            f"hybrid-less-{name}": ablated(f"Without {name}'s list.", f"fusion.weights.{name}")
            for name in RETRIEVERS
        },
        "textbook-rrf": unfitted("The four retrievers by RRF with k = 60", RETRIEVERS),
        "convex": unfitted("The four retrievers by their mean scaled score", RETRIEVERS, _CONVEX),
        **{f"only-{name}": unfitted(f"The retriever {name} alone", [name]) for name in RETRIEVERS},
    }


def _answer(suite: Suite, index: Index, question: Question) -> Answer:
    def renamed(hit: Hit) -> Hit:
        return hit._replace(source=hit.source._replace(label=suite.path_of(hit.source)))

    def spans(reply: SearchReply) -> list[Span]:
        with_headings = Span("", 1, LAST_LINE, write(reply.passages))
        return [with_headings] + [
            Span(suite.path_of(p.hit.source), p.first_line, p.last_line, p.text)
            for p in reply.passages
        ]

    result = index.search(question.text, Filter(suite.source_for(question)))
    if suite.repository:  # The server also names a project's files by their relative paths.
        result = result._replace(hits=list(map(renamed, result.hits)))
    replies = {measure: compose(result, budget) for measure, budget in BUDGETS.items()}
    shown = {measure: spans(reply) for measure, reply in replies.items()}
    hits = result.hits
    if not index.config.ranking.fitted:
        in_use = [name for name, weight in index.config.fusion.weights.items() if weight]
        last_list = in_use[0] if len(in_use) == 1 else "fusion"  # Fusing one list loses its scores.
        hits = [hit._replace(score=hit.scores[last_list]) for hit in hits]
    ranking = sorted(map(suite.span_of, hits), key=lambda span: -span.score)
    is_missed = question.labels and not question.is_answered_by(*shown[ANSWERED])
    lost = _where_lost(suite, index, question, result, shown[ANSWERED]) if is_missed else ""
    return Answer(replies[ANSWERED].text, shown, ranking, lost)


def _where_lost(
    suite: Suite, index: Index, question: Question, result: Result, shown: Sequence[Span]
) -> str:
    with index.store.reading() as db:
        chunks = chunks_by_id(db, result.lists.get("fusion", ()))
    candidates = [suite.span_of_chunk(id, *chunk) for id, chunk in chunks.items()]
    if not question.is_answered_by(*candidates):
        return "no candidate"
    quoted = [span for span in candidates if any(map(span.overlaps, shown))]
    return "wrong lines" if question.is_answered_by(*quoted) else "ranked too low"
