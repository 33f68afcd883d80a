"""Searches chunking, ranking and fusion settings with Optuna. It is given dev splits only."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import asdict
from statistics import fmean
from typing import Any

import optuna

from ctxsieve_eval.search.former import Suite
from ctxsieve_eval.search.scoring import WITHIN, mean, score
from ctxsieve_eval.search.systems import Variant, indexed, ours, put
from ctxsieve_retrieval import Config, Index
from ctxsieve_retrieval.config import with_values

_SPAN = 1.6  # each setting ranges from its start divided by this to its start times this
_SHARES = ("ranking.context", "ranking.related", "ranking.repeat")
# More of these is better and slower, so the speed goals set them.
_FIXED = ("chunking.limit", "ranking.depth", "ranking.focused", "ranking.rescored")


def tune(
    suites: list[Suite],
    start: Variant,
    parts: list[str],
    *,
    storage: str,
    name: str,
    trials: int,
    seed: int,
) -> tuple[Variant, float]:
    """Add `trials` to the study, and return its best so far. The first trial is `start` itself."""
    initial = {
        key: value
        for key, value in _flatten(asdict(start.config))
        if value and key not in _FIXED and key.partition(".")[0] in parts
    }
    study = optuna.create_study(
        storage=storage, study_name=name, direction="maximize", load_if_exists=True
    )
    # A resumed study must not draw its first samples again.
    study.sampler = optuna.samplers.TPESampler(seed=seed + len(study.trials), n_startup_trials=8)
    study.enqueue_trial(initial, skip_if_exists=True)

    with ExitStack() as open_stores:
        stores: dict[object, list[Index]] = {}

        def objective(trial: optuna.Trial) -> float:
            values = {key: _suggest(trial, key, value) for key, value in initial.items()}
            variant = start._replace(config=_configured(start.config, values))
            if variant.config.chunking not in stores:
                open_stores.close()
                stores.clear()
                built = [open_stores.enter_context(indexed(suite, variant)) for suite in suites]
                stores[variant.config.chunking] = built
            return _quality(suites, stores[variant.config.chunking], variant)

        study.optimize(objective, n_trials=trials)
    return start._replace(config=_configured(start.config, study.best_params)), study.best_value


def _quality(suites: list[Suite], stores: list[Index], variant: Variant) -> float:
    """Labelled files and BEIR sets count alike; so do search with and without rescoring."""
    by_family: dict[bool, list[float]] = {}
    for suite, index in zip(suites, stores, strict=True):
        measures = ["nDCG@10"] if suite.document_ids else [WITHIN[1000], WITHIN[2000]]
        for models in {variant.models, variant.models._replace(encoder=None)}:
            ask = ours(index, variant._replace(models=models), suite)
            scores = score(suite.questions, put(suite, index.add, {"": ask})[""])
            value = fmean(mean(scores, measure, suite.questions) for measure in measures)
            by_family.setdefault(bool(suite.document_ids), []).append(value)
    return fmean(map(fmean, by_family.values()))


def _suggest(trial: optuna.Trial, key: str, start: float) -> float:
    low, high = start / _SPAN, start * _SPAN
    if isinstance(start, int):
        return trial.suggest_int(key, min(start, max(100, int(low))), int(high), log=True)
    return trial.suggest_float(key, low, min(high, 1.0) if key in _SHARES else high, log=True)


def _flatten(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, float]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _configured(config: Config, flat: Mapping[str, float]) -> Config:
    for key, value in flat.items():
        nested: Any = value if isinstance(value, int) else float(f"{value:.3g}")
        for part in reversed(key.split(".")):
            nested = {part: nested}
        config = with_values(config, nested)
    return config
