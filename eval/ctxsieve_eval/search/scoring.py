"""Scores each answer, and compares systems query by query."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

import ir_measures
import numpy as np
from scipy.stats import ttest_1samp

from ctxsieve_eval.search.suites import Question, Span, Suite
from ctxsieve_eval.search.systems import ANSWERED, BUDGETS, Answer

RANK_MEASURES = {
    "nDCG@10": ir_measures.nDCG @ 10,
    "MRR": ir_measures.RR,
    "R@10": ir_measures.R @ 10,
}
QUALITIES = (*BUDGETS, *RANK_MEASURES)
ADMITS, FALSE_ALARM, BYTES = "says no match", "false alarms", "reply bytes"
ALL = "all"

_ADMISSION = re.compile(r"No (?:good )?match|No results")
_OPENING = 300  # A reply's verdict is within this many characters of its start.
_MAX_WANTED = 1000  # This many characters of a missed document are quoted.


class Outcome(NamedTuple):
    """How one system did on one query."""

    suite: str
    system: str
    id: str
    query: str
    groups: list[str]
    headline: str
    """The measure that matters most in this suite."""
    scores: dict[str, float]
    lost: str = ""
    wanted: str = ""
    reply: str = ""
    """The last three are kept only for a miss."""


class Figure(NamedTuple):
    suite: str
    system: str
    group: str
    measure: str
    questions: int
    mean: float
    lead: float | None
    """The mean difference from the baseline on the same queries, if the baseline has a score."""
    low: float | None = None
    high: float | None = None
    p: float | None = None
    """The lead's 95% interval and p-value, from a paired t-test, unless it never varies."""


def judge(question: Question, ranking: Sequence[Span]) -> tuple[dict[str, float], dict[str, int]]:
    """A TREC run and its qrels. A label counts once, at the best span that holds it, if any."""
    run: dict[str, float] = {}
    for span in ranking:
        run.setdefault(span.id, span.score)
    qrels: dict[str, int] = {}
    # The answers in a stored output are alternatives, so together they count as one.
    wanted = [question.labels] if question.source else [[label] for label in question.labels]
    for labels in wanted:
        holders = (s.id for s in ranking if s.id not in qrels and any(x.is_in(s) for x in labels))
        qrels[next(holders, str(labels[0]))] = labels[0].grade
    return run, qrels


def outcome(suite: Suite, system: str, question: Question, answer: Answer) -> Outcome:
    groups = [f"kind: {question.kind}", f"type: {question.content_type}"]
    if suite.holds_outputs:
        is_prose = question.content_type == "prose"
        groups.append(f"text: {'natural language' if is_prose else 'structured'}")
    headline, scores = ANSWERED if suite.holds_outputs else "nDCG@10", _scores(question, answer)
    scored = Outcome(suite.name, system, question.id, question.text, groups, headline, scores)
    if scores.get(ANSWERED) != 0:
        return scored
    path = question.labels[0].path
    document = next(
        (d.text for d in suite.documents if suite.document_ids.get(d.label) == path), b""
    )
    wanted = "\n".join([*map(str, question.labels), document.decode()[:_MAX_WANTED]]).strip()
    return scored._replace(lost=answer.lost, wanted=wanted, reply=answer.reply)


def _scores(question: Question, answer: Answer) -> dict[str, float]:
    admits = float(bool(_ADMISSION.search(answer.reply[:_OPENING])))
    if not question.labels:
        return {ADMITS: admits}
    scores = {m: float(question.is_answered_by(*spans)) for m, spans in answer.shown.items()}
    if answer.ranking is not None:
        run, qrels = judge(question, answer.ranking)
        # ir-measures would break ties its own way, so it is given places in place of scores.
        places = {id: -float(place) for place, id in enumerate(run)}
        values = ir_measures.calc_aggregate(RANK_MEASURES.values(), {"": qrels}, {"": places})
        scores |= {name: values[measure] for name, measure in RANK_MEASURES.items()}
    return scores | {FALSE_ALARM: admits, BYTES: len(answer.reply.encode())}


def summarise(every: Iterable[Outcome], baseline: str) -> list[Figure]:
    values: dict[tuple[str, str, str, str], dict[str, float]] = defaultdict(dict)
    for each in every:
        for group, (measure, value) in product((ALL, *each.groups), each.scores.items()):
            values[each.suite, each.system, group, measure][each.id] = value
    figures = []
    for (suite, system, group, measure), own in values.items():
        mean = float(np.mean([*own.values()]))
        figure = Figure(suite, system, group, measure, len(own), mean, None)
        base = values.get((suite, baseline, group, measure), {})
        if leads := [value - base[id] for id, value in own.items() if id in base]:
            figure = figure._replace(lead=float(np.mean(leads)))
        if len(set(leads)) > 1:
            test = ttest_1samp(leads, 0)
            reach = np.inf if measure == BYTES else 1  # Two shares differ by at most 1.
            low, high = map(float, np.clip(test.confidence_interval(), -reach, reach))
            figure = figure._replace(low=low, high=high, p=float(test.pvalue))
        figures.append(figure)
    return figures
