"""Puts every question of a suite to every system."""

from collections.abc import Mapping
from typing import NamedTuple

from ctxsieve_eval.search.former import Suite
from ctxsieve_eval.search.scoring import HEADLINE, Figure, Scores, score, summarise
from ctxsieve_eval.search.systems import (
    GREP,
    Answer,
    Variant,
    grepping,
    indexed,
    mcp_server,
    ours,
    put,
)
from ctxsieve_retrieval import Document


class Comparison(NamedTuple):
    suite: Suite
    baseline: str
    answers: dict[str, dict[str, Answer]]
    scores: dict[str, Scores]
    figures: list[Figure]

    @property
    def headline(self) -> str:
        return headline_of(self.suite)


def headline_of(suite: Suite) -> str:
    """The measure that matters most for this kind of suite."""
    return "nDCG@10" if suite.document_ids else HEADLINE


def compare(
    suite: Suite,
    full: Variant,
    systems: Mapping[str, Variant],
    servers: Mapping[str, str],
    *,
    with_grep: bool = False,
) -> Comparison:
    """`full` builds the one index that all our `systems` search. `servers` are commands."""
    with indexed(suite, full) as index:
        asks = {name: ours(index, variant, suite) for name, variant in systems.items()}

        def store(document: Document) -> None:
            index.config, index.models = full
            index.add(document)

        answers = put(suite, store, asks | ({GREP: grepping(suite)} if with_grep else {}))
    for name, command in servers.items():
        with mcp_server(command, suite) as (store_there, ask):
            answers |= put(suite, store_there, {name: ask})
    scores = {name: score(suite.questions, given) for name, given in answers.items()}
    baseline = "bm25" if "bm25" in scores else next(iter(scores))
    return Comparison(
        suite, baseline, answers, scores, summarise(suite.questions, scores, baseline)
    )
