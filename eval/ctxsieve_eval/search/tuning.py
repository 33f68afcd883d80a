"""Searches for better settings with Optuna. It is given dev splits only."""

import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from statistics import fmean

import optuna
from optuna.distributions import BaseDistribution, FloatDistribution, IntDistribution
from sqlalchemy.exc import SQLAlchemyError

from ctxsieve.base.errors import UserError
from ctxsieve_eval.search.comparison import Comparison
from ctxsieve_eval.search.suites import Suite
from ctxsieve_eval.search.systems import Stores, Variant, changed, parse_value
from ctxsieve_eval.search.tables import Tables
from ctxsieve_retrieval import Config

Space = dict[str, BaseDistribution]

_SHARES = ("ranking.repeat", "ranking.same_file")
_SMALLEST_CHUNK = 100
# These trade answers for speed or for candour, which the objective does not see.
_FIXED = ("limit", "depth", "scored_bytes", "rescored_tokens", "settled", "no_answer")


def space_around(config: Config, parts: Sequence[str], factor: float) -> Space:
    """Each setting of `parts` ranges from its value divided by `factor` to its value times it."""
    space: Space = {}
    for key, value in _numbers(config).items():
        part, _, name = key.partition(".")
        if value and part in parts and name not in _FIXED:
            low = max(value / factor, _SMALLEST_CHUNK if part == "chunking" else 0)
            high = min(value * factor, max(value, 1) if key in _SHARES else math.inf)
            space[key] = _distribution(type(value)(low), type(value)(high))
    return space


def space_within(config: Config, ranges: Mapping[str, str]) -> Space:
    """Each of `ranges` is `LOW:HIGH`."""
    space: Space = {}
    for key, text in ranges.items():
        ends = [_numbers(changed(config, {key: parse_value(end)})) for end in text.split(":")]
        if len(ends) != 2 or not ends[0].get(key, 0) < ends[1].get(key, 0):
            raise UserError(f"the range of {key} must be two numbers, LOW:HIGH, not {text!r}")
        space[key] = _distribution(ends[0][key], ends[1][key])
    return space


def _distribution(low: float, high: float) -> BaseDistribution:
    if isinstance(low, int):
        return IntDistribution(low, int(high), log=low > 0)
    return FloatDistribution(low, high, log=low > 0)


def open_study(storage: str, name: str, seed: int, purpose: str) -> optuna.Study:
    """`purpose` says what is measured. Trials that measured something else cannot be compared."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        study = optuna.create_study(
            storage=storage, study_name=name, direction="maximize", load_if_exists=True
        )
    except (SQLAlchemyError, ImportError, RuntimeError) as error:
        raise UserError(f"--storage {storage} cannot be opened: {error}") from error
    if study.trials and study.user_attrs.get("purpose") != purpose:
        raise UserError(f"the study {name} had other data or settings; name a new one with --study")
    study.set_user_attr("purpose", purpose)
    # A resumed study must not draw its first samples again.
    study.sampler = optuna.samplers.TPESampler(seed=seed + len(study.trials), n_startup_trials=8)
    return study


def tune(
    study: optuna.Study,
    suites: Sequence[Suite],
    start: Variant,
    space: Space,
    trials: int,
    headline: str | None,
) -> Config:
    """Add `trials` to the study, and return its best so far. The first trial is `start` itself."""
    initial = {key: value for key, value in _numbers(start.config).items() if key in space}
    study.enqueue_trial(initial, skip_if_exists=True)
    warnings.filterwarnings("ignore", "Fixed parameter")  # `start` may lie outside the ranges.
    with Stores() as stores:
        for _ in range(trials):
            trial, comparison = study.ask(space), Comparison(headline)
            variant = start._replace(config=_configured(start.config, trial.params))
            comparison.search(suites, {"trial": variant}, stores)
            # Each suite counts alike, however many queries it has.
            quality = fmean(figure.mean for figure in Tables(comparison, "trial").leads("trial"))
            study.tell(trial, quality)
            name = f"Trial {trial.number}" if trial.number else "Trial 0, the default"
            print(f"{name}: {quality:.4f}; the best is {study.best_value:.4f}.")
    return _configured(start.config, study.best_params) if study.best_trials else start.config


def _configured(config: Config, values: Mapping[str, float]) -> Config:
    rounded = {k: v if isinstance(v, int) else float(f"{v:.3g}") for k, v in values.items()}
    return changed(config, rounded)


def _numbers(config: Config) -> dict[str, float]:
    """The numeric settings by dotted key, apart from the fitted weights."""
    tables = {part: asdict(getattr(config, part)) for part in ("chunking", "fusion", "ranking")}
    tables["fusion.weights"] = dict(config.fusion.weights)
    return {
        f"{part}.{key}": value
        for part, table in tables.items()
        for key, value in table.items()
        if type(value) in (int, float)
    }
