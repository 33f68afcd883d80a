"""Scores each answer, and summarises the scores with paired confidence intervals."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import ir_measures
import numpy as np
from scipy.stats import bootstrap

from ctxsieve_eval.search.former import SEED, Question
from ctxsieve_eval.search.systems import DEFAULT_BYTES, Answer

BUDGETS = (500, 1000, 2000, 4000)
WITHIN = {budget: f"within {budget} B" for budget in BUDGETS}
HEADLINE = WITHIN[DEFAULT_BYTES]
RANK_MEASURES = {
    "nDCG@10": ir_measures.nDCG @ 10,
    "MRR": ir_measures.RR,
    "R@10": ir_measures.R @ 10,
}
ADMITS = "says no match"
FALSE_ALARM = "false alarms"
ALL = "all"

_ADMISSION = re.compile(r"No (?:good |exact )?match|No results")
# What a reply says about the query is no answer, though it may spell the wanted word.
_NOTE = re.compile(
    r"(?m)^(?:Also read |Only inside |Not in the "
    r"|No (?:good |exact )?match|\[.* for .* shown.*\]$).*"
)

Scores = dict[str, dict[str, float]]
"""By question id, then by measure."""


class Figure(NamedTuple):
    system: str
    group: str
    measure: str
    questions: int
    mean: float
    lead: float
    low: float
    high: float
    """This system's lead over the baseline on the same questions, and its 95% interval."""


def score(questions: Sequence[Question], answers: Mapping[str, Answer]) -> Scores:
    scores: Scores = {}
    qrels, run = {}, {}
    for question in questions:
        reply, long_reply, ranking = answers[question.id]
        admits = float(bool(_ADMISSION.search(reply[:300])))
        if not question.answers:
            scores[question.id] = {ADMITS: admits}
            continue
        scores[question.id] = {"reply bytes": len(reply.encode()), FALSE_ALARM: admits}
        for budget, measure in WITHIN.items():
            shown = (reply if budget <= DEFAULT_BYTES else long_reply).encode()[:budget]
            passages = _NOTE.sub("", shown.decode("utf-8", "ignore"))
            scores[question.id][measure] = question.is_answered_by(passages)
        if ranking is not None:
            scores[question.id] |= dict.fromkeys(RANK_MEASURES, 0.0)
            qrels[question.id] = question.relevant or {"answer": 1}
            run[question.id] = {name: -float(at) for at, name in enumerate(dict.fromkeys(ranking))}
    if qrels:
        names = {measure: name for name, measure in RANK_MEASURES.items()}
        for metric in ir_measures.iter_calc(list(names), qrels, run):
            scores[metric.query_id][names[metric.measure]] = metric.value
    return scores


def mean(scores: Scores, measure: str, questions: Sequence[Question]) -> float:
    values = [scores[q.id][measure] for q in questions if measure in scores[q.id]]
    return sum(values) / max(1, len(values))


def groups(questions: Sequence[Question]) -> dict[str, list[Question]]:
    """All questions; and by kind and content type, where those differ."""
    found = {ALL: list(questions)}
    for field, prefix in (("kind", "kind"), ("content_type", "type")):
        by_value = defaultdict(list)
        for question in questions:
            by_value[f"{prefix}: {getattr(question, field)}"].append(question)
        if len(by_value) > 1:
            found |= sorted(by_value.items())
    return found


def summarise(
    questions: Sequence[Question], scores: Mapping[str, Scores], baseline: str
) -> list[Figure]:
    figures = []
    for group, members in groups(questions).items():
        for system, own in scores.items():
            for measure in dict.fromkeys(name for q in members for name in own[q.id]):
                ids = [q.id for q in members if measure in own[q.id]]
                values = np.array([own[id][measure] for id in ids], float)
                base = np.array([scores[baseline][id].get(measure, np.nan) for id in ids], float)
                lead = _mean_with_interval(np.nan_to_num(values - base))
                figures.append(Figure(system, group, measure, len(ids), values.mean(), *lead))
    return figures


def _mean_with_interval(leads: np.ndarray) -> tuple[float, float, float]:
    if np.ptp(leads) == 0:
        return float(leads[0]), float(leads[0]), float(leads[0])
    resampled = bootstrap(
        (leads,), np.mean, n_resamples=2000, method="percentile", rng=np.random.default_rng(SEED)
    )
    low, high = resampled.confidence_interval
    return float(leads.mean()), float(low), float(high)
