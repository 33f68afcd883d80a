"""Collects the features of labelled questions, and finds the weights that suit them best."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from tqdm import tqdm

from ctxsieve_eval.fit.derived import from_code, unanswerable
from ctxsieve_eval.search.suites import Question, Span, Suite, Task, indexed
from ctxsieve_retrieval import Config, Filter, Index, Models
from ctxsieve_retrieval.ranking.candidates import Candidate, candidates
from ctxsieve_retrieval.ranking.features import Features, chunk_features
from ctxsieve_retrieval.ranking.model import evidence, tabulate
from ctxsieve_retrieval.search import reranker_of

_DERIVED = 110  # This many questions are derived from a repository.
_BESIDE = 0.1  # The other lines of a chunk that answers earn this much of the answer's credit.
_PRIOR = 0.1  # This pulls the weights towards those that they start from.
_NEWEST = 4  # Most questions are about the newest output, so each of those is counted this often.


class Example(NamedTuple):
    """A choice among some rows, of which the model should prefer those with credit."""

    group: tuple[str, str]
    features: Features
    credit: NDArray[np.float64]


def refit(suites: list[Suite], config: Config, models: Models) -> Config:
    """`config` with new weights for each fit that the models allow. Give it dev questions only."""
    by_fit: dict[str, list[Example]] = defaultdict(list)
    derived_from = set()
    for suite in tqdm(suites, desc="Fitting", leave=False, disable=None):
        copies = _NEWEST if suite.task is Task.NEWEST else 1
        with indexed(suite, config, models) as index:
            questions = [*suite.questions, *unanswerable(suite, suites)]
            if suite.repository and suite.repository not in derived_from:
                derived_from.add(suite.repository)
                questions += from_code(suite, index, _DERIVED)
            for question in suite._replace(questions=questions).asked(index.add):
                for index.models in dict.fromkeys([models, Models(models.embedder), Models()]):
                    examples = dict(examples_of(index, suite, question))
                    for name, example in examples.items():
                        by_fit[name] += [example] * copies
                    if "lookup" in examples:  # It uses no model, so each turn would be the same.
                        break
                index.models = models
    fitted = {name: fit(examples, config.weights[name]) for name, examples in by_fit.items()}
    return replace(config, weights={**config.weights, **fitted})


def examples_of(index: Index, suite: Suite, question: Question) -> Iterator[tuple[str, Example]]:
    """What one question teaches each fit."""
    with index.analysed(question.text, Filter(suite.source_for(question))) as query:
        found, lists = candidates(query)
        if not found:
            return
        cheap = chunk_features(query, found, lists)
        table = tabulate(query, found, lists, reranker_of(index.config, index.models))
        signs = evidence(query, table.features)
    group = suite.name, question.kind
    answers = {c.id: any(_credit(suite, question, c, [c.chunk.text])) for c in found}
    yield "shortlist", Example(group, cheap, np.array([*answers.values()], float))
    credit = [
        _credit(suite, question, candidate, lines) if answers[candidate.id] else [0.0] * len(lines)
        for candidate, lines in zip(table.candidates, table.lines, strict=True)
    ]
    example = Example(group, table.features, np.concatenate(credit))
    yield table.fit, example
    if table.fit == "code":  # The general fit has ranked these lines first.
        yield "no_rescore", example
    # Logistic regression is a choice between two rows, of which the second is all zeros.
    rows = {name: np.array([value, 0], np.float32) for name, value in signs.items()}
    verdict = np.array([0.0, 1.0] if question.labels else [1.0, 0.0])
    yield f"{table.fit}_no_answer", Example(("", ""), rows, verdict)


def _credit(
    suite: Suite, question: Question, candidate: Candidate, lines: list[bytes]
) -> list[float]:
    """For a whole chunk, whether it answers. For the lines of one that does, which of them do."""
    path, first, answers = suite.path_of(candidate.source), candidate.chunk.first_line, []
    for line in lines:
        span = Span(path, first, first + line.rstrip().count(b"\n"), line.decode())
        answers.append(question.is_answered_by(span))
        first += line.count(b"\n")
    least = 0.0 if len(lines) == 1 else _BESIDE if any(answers) else 1.0
    return [max(least, float(answer)) for answer in answers]


def fit(examples: Sequence[Example], start: Mapping[str, float]) -> dict[str, float]:
    """The weights under which a softmax over each example's rows gives its credit the most.

    A kind of question counts by the square root of its number, so that no large set rules.
    """
    if not (examples := [example for example in examples if example.credit.any()]):
        return dict(start)
    rows = np.vstack([np.column_stack([e.features[name] for name in start]) for e in examples])
    rows, credit = rows.astype(np.float32), np.concatenate([e.credit for e in examples])
    sizes = np.array([len(example.credit) for example in examples])
    starts, groups = sizes.cumsum() - sizes, Counter(example.group for example in examples)
    importance = np.array([groups[example.group] ** -0.5 for example in examples])
    importance /= importance.mean()
    initial, scale = np.array([*start.values()]), rows.std(axis=0) + 0.05

    def loss(scaled: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        weights = scaled / scale
        scores = (rows @ weights.astype(np.float32)).astype(float)
        odds = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes)) + 1e-30
        total, earned = np.add.reduceat(odds, starts), np.add.reduceat(odds * credit, starts)
        slope = (importance / total).repeat(sizes) - credit * (importance / earned).repeat(sizes)
        gradient = (odds * slope).astype(np.float32) @ rows + 2 * _PRIOR * (weights - initial)
        value = importance @ np.log(total / earned) + _PRIOR * np.sum((weights - initial) ** 2)
        return value, gradient / scale

    best = minimize(loss, initial * scale, jac=True, method="L-BFGS-B", tol=1e-6).x / scale
    return {name: round(float(weight), 2) for name, weight in zip(start, best, strict=True)}
