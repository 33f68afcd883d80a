"""What `run`, `compare`, `sweep`, `tune`, `fit` and `label` do."""

import json
from argparse import Namespace
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import tomlkit

from ctxsieve import __version__
from ctxsieve.base.errors import UserError
from ctxsieve.base.settings import load_settings
from ctxsieve.store import models
from ctxsieve_eval.fit.regression import refit
from ctxsieve_eval.search import labelling, loading, tuning
from ctxsieve_eval.search.comparison import Comparison
from ctxsieve_eval.search.outside import Grep, Server
from ctxsieve_eval.search.report import publish
from ctxsieve_eval.search.suites import SEED, Suite, Task
from ctxsieve_eval.search.systems import (
    DEFAULT,
    Stores,
    System,
    Variant,
    changed,
    parse_value,
    variants,
)
from ctxsieve_eval.search.tables import Tables, standing
from ctxsieve_retrieval import Config, Models

_REMEMBERED = 300_000  # Systems and trials mostly rescore the same excerpts, so many are kept.


def run(args: Namespace) -> None:
    rows = _built_in_rows(args, _settings_given(args), default=None)
    _compare(args, rows, args.baseline or ("bm25" if "bm25" in rows else None))


def compare(args: Namespace) -> None:
    if args.refit and args.split != "test":
        raise UserError("--refit learns from the dev split, so the rows must be compared on test")
    given: dict[str, Any] = {model: {"model": model} for model in args.model}
    given |= {reranker: {"plugins.reranker": reranker} for reranker in args.reranker}
    given |= {str(file): {"tuning": file} for file in args.tuning}
    given |= {f"{key}={text}": {key: parse_value(text)} for key, text in args.set}
    searches = given or args.data or args.systems or args.server or not args.results
    rows = _built_in_rows(args, {}, default=DEFAULT) if searches else {}
    rows |= {name: _variant(args, settings) for name, settings in given.items()}
    for name, row in rows.items():
        if args.refit and isinstance(row, Variant):
            rows[name] = row._replace(config=refit(_suites(args, "dev"), row.config, row.models))
    _compare(args, rows, args.baseline, earlier=args.results)


def sweep(args: Namespace) -> None:
    (key, values), common = args.setting, _settings_given(args)
    rows = {DEFAULT: _variant(args, common)}
    for text in map(str.strip, values.split(",")):
        rows[f"{key}={text}"] = _variant(args, common | {key: parse_value(text)})
    _compare(args, rows, args.baseline)


def tune(args: Namespace) -> None:
    start = _variant(args, _settings_given(args))
    parts = _chosen("part", args.parts, ("chunking", "ranking", "fusion"))
    if not 1 < args.factor < 1e6:
        raise UserError("--factor must be more than 1, and less than a million")
    ranges = tuning.space_within(start.config, dict(args.range))
    space = ranges or tuning.space_around(start.config, parts, args.factor)
    dev = _suites(args, "dev")
    if not args.no_report:
        _suites(args, "test")  # A missing test split is better found before the trials.
    asked = {suite.name: len(suite.questions) for suite in dev}
    purpose = json.dumps([asked, args.measure, start.description, asdict(start.config), str(space)])
    args.out.parent.mkdir(parents=True, exist_ok=True)
    study = tuning.open_study(args.storage, args.study, args.seed, purpose)
    config = tuning.tune(study, dev, start, space, args.trials, args.measure)
    if args.refit:
        config = refit(dev, config, start.models)
    settings = asdict(config)
    if config.weights == Config().weights:  # Such a file then follows later releases' weights.
        del settings["weights"]
    args.out.write_text(tomlkit.dumps(settings), "utf-8")
    print(f"Wrote {args.out}.")
    if not args.no_report:
        rows = {"default": start, "tuned": Variant("The best on dev splits.", config, start.models)}
        print(_verdict(_compare(args, rows, "default"), is_changed=config != start.config))


def fit(args: Namespace) -> None:
    _, config, loaded = _variant(args, _settings_given(args))
    weights = refit(_suites(args, "dev"), config, loaded).weights
    args.out.write_text(json.dumps(weights, indent=2) + "\n")
    print(f"Wrote {args.out}.")


def label(args: Namespace) -> None:
    folder, file = args.repository.resolve(), args.out / loading.QUERIES
    if not folder.is_dir():
        raise UserError(f"{args.repository} is not a folder")
    if file.exists():
        raise UserError(f"{file} exists; delete it, or name another folder with --out")
    if not (rows := list(islice(labelling.LABELLERS[args.origin](folder), args.most))):
        raise UserError(f"no query can be made from the {args.origin} of {folder}")
    args.out.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    dev = sum(row["split"] == "dev" for row in rows)
    print(f"Wrote {dev} dev and {len(rows) - dev} test queries to {file}.")


def _verdict(tables: Tables, *, is_changed: bool) -> str:
    standings = set(map(standing, tables.leads("tuned")))
    if not is_changed:
        return "No trial beat the default on the dev split. Keep the default."
    if "better than" not in standings:
        return "No gain held on the test split. Keep the default."
    if "worse than" in standings:
        return "The gain held on some test suites, but others became worse."
    return "The gain held on the test split."


def _compare(
    args: Namespace, rows: Mapping[str, System], baseline: str | None, earlier: Sequence[Path] = ()
) -> Tables:
    if args.report.resolve() in map(Path.resolve, earlier):
        raise UserError(f"{args.report} would be overwritten; name another folder with --out")
    comparison = Comparison(args.measure, earlier)
    names = [*rows, *comparison.systems]
    [baseline] = _chosen("baseline", [baseline or names[0]], names)
    args.report.mkdir(parents=True, exist_ok=True)
    with Stores() as stores:
        comparison.search(_suites(args, args.split) if rows else [], rows, stores)
    about = {"version": __version__, "split": args.split, "seed": SEED, "sample": args.sample}
    configs = {name: asdict(row.config) for name, row in rows.items() if isinstance(row, Variant)}
    swept, _ = getattr(args, "setting", (None, None))
    return publish(comparison, baseline, about | {"configs": configs, "swept": swept}, args.report)


def _built_in_rows(
    args: Namespace, given: Mapping[str, Any], default: str | None
) -> dict[str, System]:
    """Those that `--systems` names, else the `default`, else all; and the servers."""
    known: dict[str, System] = {**variants(_variant(args, given)), "grep": Grep()}
    if taken := known.keys() & dict(args.server):
        raise UserError(f"a row is named {min(taken)} already; give the server another name")
    names = _chosen("system", args.systems or default or list(known), known)
    servers = {name: Server(command) for name, command in args.server}
    return {name: known[name] for name in names} | servers


def _chosen(noun: str, given: str | list[str], known: Collection[str]) -> list[str]:
    chosen = [name.strip() for name in given.split(",")] if isinstance(given, str) else given
    if unknown := set(chosen) - set(known):
        raise UserError(f"unknown {noun} {min(unknown)!r}; known: {', '.join(known)}")
    return chosen


def _suites(args: Namespace, split: str) -> list[Suite]:
    return loading.load(
        args.data or [Path("datasets")],
        split,
        tasks=list(map(Task, dict.fromkeys(_chosen("task", args.tasks, list(Task))))),
        sample=args.sample,
        checkouts=args.repos,
        source_only=args.source_only,
    )


def _settings_given(args: Namespace) -> dict[str, Any]:
    given = {"model": args.model, "plugins.reranker": args.reranker, "tuning": args.tuning}
    if any(len(values) > 1 for values in given.values()):
        raise UserError("only `compare` takes several models, rerankers or tuning files")
    settings = {key: values[0] for key, values in given.items() if values}
    return settings | {key: parse_value(text) for key, text in args.set}


def _variant(args: Namespace, given: Mapping[str, Any]) -> Variant:
    """The user's own search, changed by `given`: `model`, `tuning` and keys of a tuning file."""
    values, settings = dict(given), load_settings()
    if "tuning" in values and not Path(str(values["tuning"])).is_file():
        raise UserError(f"{values['tuning']} is not a file")
    settings = settings._replace(
        model=str(values.pop("model", settings.model)),
        tuning=Path(values.pop("tuning", settings.tuning)),
        retrieval=args.retrieval or settings.retrieval,
        rescore=settings.rescore and not args.no_rescore,
    )
    config = changed(models.load_tuning(settings), values)
    loaded = _built_in_models(settings.model, settings.retrieval, settings.rescore)
    changes = "".join(f", {key} = {value}" for key, value in given.items() if key != "model")
    built_in = settings._replace(rescore=False) if config.plugins.reranker else settings
    description = f"ctxsieve's search{changes}. Model: {models.describe(built_in)}."
    return Variant(description, config, models.with_plugins(settings, config, loaded))


@cache
def _built_in_models(model: str, retrieval: str, rescore: bool) -> Models:
    settings = load_settings()._replace(model=model, retrieval=retrieval, rescore=rescore)
    if not models.are_cached(settings):
        models.pull(settings, show_progress=True)
    return models.load_built_in(settings, remembered=_REMEMBERED)
