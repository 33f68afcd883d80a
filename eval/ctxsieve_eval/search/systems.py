"""Our systems under comparison. Each is the production search, configured differently."""

import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

from tqdm import tqdm

from ctxsieve.base.errors import UserError
from ctxsieve.base.settings import Settings
from ctxsieve_eval.search.suites import LAST_LINE, Question, Span, Suite, indexed
from ctxsieve_retrieval import Config, Document, Filter, Hit, Index, Models, Result, compose
from ctxsieve_retrieval.config import RETRIEVERS, with_values
from ctxsieve_retrieval.reply.passages import write
from ctxsieve_retrieval.storage.chunks import chunks_by_id

DEFAULT = "hybrid"
DEFAULT_BYTES: int = Settings._field_defaults["search_bytes"]
ANSWERED = "answered"
BUDGETS = {ANSWERED: DEFAULT_BYTES} | {f"within {size} B": size for size in (1000, 2000, 4000)}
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


Ask = Callable[[Question], Answer]
Answers = dict[str, dict[str, Answer]]
"""By system, then by question id."""


class Variant(NamedTuple):
    description: str
    config: Config
    models: Models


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


def ask_ours(suite: Suite, systems: Mapping[str, Variant]) -> Answers:
    answers: Answers = {}
    for sharing in _sharing_a_store(systems):
        builder = max(sharing.values(), key=lambda variant: bool(variant.models.embedder))
        with indexed(suite, builder.config, builder.models) as index:
            answers |= ask_index(suite, index, sharing)
    return answers


def ask_index(suite: Suite, index: Index, systems: Mapping[str, Variant]) -> Answers:
    built_with = index.config, index.models

    def store(document: Document) -> None:
        index.config, index.models = built_with
        index.add(document)

    answers = put(suite, store, {name: _asker(suite, index, v) for name, v in systems.items()})
    index.config, index.models = built_with
    return answers


def put(suite: Suite, store: Callable[[Document], object], systems: Mapping[str, Ask]) -> Answers:
    """Put every question of the suite to systems that share one store."""
    answers: Answers = {name: {} for name in systems}
    total = len(systems) * len(suite.questions)
    with tqdm(desc=suite.name, total=total, leave=False, disable=None) as progress:
        for document, questions in suite.rounds():
            if document:
                store(document)
            for (name, ask), question in product(systems.items(), questions):
                answers[name][question.id] = ask(question)
                progress.update()
    return answers


def _sharing_a_store(systems: Mapping[str, Variant]) -> Iterator[dict[str, Variant]]:
    """Systems share a store if they chunk alike and embed alike. A lexical one can use any."""
    embedders = [v.models.embedder for v in systems.values() if v.models.embedder]
    groups: dict[object, dict[str, Variant]] = {}
    for name, variant in systems.items():
        embedder = variant.models.embedder or next(iter(embedders), None)
        chunking = variant.config.chunking, variant.config.plugins.chunker
        groups.setdefault((chunking, embedder and embedder.fingerprint), {})[name] = variant
    return iter(groups.values())


def _asker(suite: Suite, index: Index, variant: Variant) -> Ask:
    in_use = [name for name, weight in variant.config.fusion.weights.items() if weight]
    # The fusion of a single list would only restate its ranks.
    last_list = in_use[0] if len(in_use) == 1 else "fusion"

    def renamed(hit: Hit) -> Hit:
        return hit._replace(source=hit.source._replace(label=suite.path_of(hit.source)))

    def ask(question: Question) -> Answer:
        index.config, index.models = variant.config, variant.models
        try:
            result = index.search(question.text, Filter(suite.source_for(question)))
        except ValueError as error:
            raise UserError(f"{suite.name}, query {question.id}: {error}") from error
        if suite.repository:  # The server also names a project's files by their relative paths.
            result = result._replace(hits=list(map(renamed, result.hits)))
        replies = {measure: compose(result, budget) for measure, budget in BUDGETS.items()}
        shown = {
            measure: [
                Span("", 1, LAST_LINE, write(reply.passages)),  # This has the headings too.
                *(
                    Span(suite.path_of(p.hit.source), p.first_line, p.last_line, p.text)
                    for p in reply.passages
                ),
            ]
            for measure, reply in replies.items()
        }
        hits = result.hits
        if not variant.config.ranking.fitted:
            hits = [hit._replace(score=hit.scores[last_list]) for hit in hits]
        ranking = sorted(map(suite.span_of, hits), key=lambda span: -span.score)
        lost = ""
        if question.labels and not question.is_answered_by(*shown[ANSWERED]):
            lost = _where_lost(suite, index, question, result, shown[ANSWERED])
        return Answer(replies[ANSWERED].text, shown, ranking, lost)

    return ask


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
