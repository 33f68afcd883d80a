"""Puts every question of a suite to every system."""

from collections.abc import Mapping
from typing import NamedTuple

from tqdm import tqdm

from ctxsieve_eval.search.scoring import HEADLINE, Figure, Scores, score, summarise
from ctxsieve_eval.search.suites import Suite
from ctxsieve_eval.search.systems import Answer, Ask, Variant, indexed, mcp_server, ours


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
    pooled: bool = False,
) -> Comparison:
    """`full` builds the one index that all our `systems` search. `servers` are commands."""

    def put(name: str, ask: Ask) -> dict[str, Answer]:
        questions = tqdm(suite.questions, f"{suite.name}: {name}", leave=False, disable=None)
        return {question.id: ask(question) for question in questions}

    with indexed(suite, full) as index:
        answers = {name: put(name, ours(index, v, pooled=pooled)) for name, v in systems.items()}
    for name, command in servers.items():
        with mcp_server(command, suite, pooled=pooled) as ask:
            answers[name] = put(name, ask)
    scores = {name: score(suite.questions, given) for name, given in answers.items()}
    baseline = "bm25" if "bm25" in scores else next(iter(scores))
    return Comparison(
        suite, baseline, answers, scores, summarise(suite.questions, scores, baseline)
    )
