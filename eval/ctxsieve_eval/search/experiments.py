"""What `run`, `compare`, `sweep`, `tune` and `label` do."""

import json
from argparse import Namespace
from collections.abc import Collection, Mapping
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
from ctxsieve_eval.search.outside import GREP
from ctxsieve_eval.search.report import publish
from ctxsieve_eval.search.suites import SEED, Suite, Task
from ctxsieve_eval.search.systems import DEFAULT, Variant, changed, parse_value, variants
from ctxsieve_eval.search.tables import Tables, standing
from ctxsieve_retrieval import Config, Models

_REMEMBERED = 300_000  # Systems and trials mostly rescore the same excerpts, so many are kept.


def run(args: Namespace) -> None:
    built_in = variants(_variant(args, _settings_given(args)))
    names = _chosen("system", args.systems or ",".join([*built_in, GREP]), [*built_in, GREP])
    rows = {name: built_in[name] for name in names if name != GREP}
    baseline = args.baseline or ("bm25" if "bm25" in names else names[0])
    _compare(args, rows, baseline, with_grep=GREP in names)


def compare(args: Namespace) -> None:
    given: dict[str, Any] = {model: {"model": model} for model in args.model}
    given |= {reranker: {"plugins.reranker": reranker} for reranker in args.reranker}
    given |= {str(file): {"tuning": file} for file in args.tuning}
    given |= {f"{key}={text}": {key: parse_value(text)} for key, text in args.set}
    if args.refit and args.split != "test":
        raise UserError("--refit learns from the dev split, so the rows must be compared on test")
    if args.results and not (given or args.data or args.systems or args.server):
        _compare(args, {}, args.baseline)
        return
    built_in = variants(_variant(args, {}))
    names = _chosen("system", args.systems or DEFAULT, [*built_in, GREP])
    rows = {name: built_in[name] for name in names if name != GREP}
    rows |= {name: _variant(args, settings) for name, settings in given.items()}
    if args.refit:
        dev = _suites(args, "dev")
        rows = {
            n: row._replace(config=refit(dev, row.config, row.models)) for n, row in rows.items()
        }
    _compare(args, rows, args.baseline, with_grep=GREP in names)


def sweep(args: Namespace) -> None:
    (key, values), common = args.setting, _settings_given(args)
    rows = {DEFAULT: _variant(args, common)}
    for text in map(str.strip, values.split(",")):
        rows[f"{key}={text}"] = _variant(args, common | {key: parse_value(text)})
    _compare(args, rows, args.baseline, swept=key)


def tune(args: Namespace) -> None:
    comparison, start = Comparison(args.measure), _variant(args, _settings_given(args))
    parts = _chosen("part", args.parts, ("chunking", "ranking", "fusion"))
    if not 1 < args.factor < 1e6:
        raise UserError("--factor must be more than 1, and less than a million")
    ranges = tuning.space_within(start.config, dict(args.range))
    space = ranges or tuning.space_around(start.config, parts, args.factor)
    dev, test = _suites(args, "dev"), [] if args.no_report else _suites(args, "test")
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
    if test:
        rows = {"default": start, "tuned": Variant("The best on dev splits.", config, start.models)}
        comparison.search(test, rows)
        tables = publish(comparison, "default", _about(args, "test", rows), args.report)
        print(_verdict(tables, is_changed=config != start.config))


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
        return "The gain did not hold on the test split. Keep the default."
    if "worse than" in standings:
        return "The gain held on some test suites, but others became worse."
    return "The gain held on the test split."


def _compare(
    args: Namespace,
    rows: Mapping[str, Variant],
    baseline: str | None,
    *,
    with_grep: bool = False,
    swept: str | None = None,
) -> None:
    servers, earlier = dict(getattr(args, "server", ())), getattr(args, "results", ())
    if taken := servers.keys() & {*rows, GREP}:
        raise UserError(f"a row is named {min(taken)} already; give the server another name")
    if args.out.resolve() in map(Path.resolve, earlier):
        raise UserError(f"{args.out} would be overwritten; name another folder with --out")
    comparison = Comparison(args.measure, earlier)
    names = [*rows, *servers, *([GREP] if with_grep else []), *comparison.systems]
    [baseline] = _chosen("baseline", [baseline or names[0]], names)
    args.out.mkdir(parents=True, exist_ok=True)
    suites = _suites(args, args.split) if rows or servers or with_grep else []
    comparison.search(suites, rows, servers, with_grep=with_grep)
    publish(comparison, baseline, _about(args, args.split, rows) | {"swept": swept}, args.out)


def _about(args: Namespace, split: str, rows: Mapping[str, Variant]) -> dict[str, object]:
    about = {"version": __version__, "split": split, "seed": SEED, "sample": args.sample}
    return about | {"configs": {name: asdict(row.config) for name, row in rows.items()}}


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
    description = f"ctxsieve's search{changes}. Model: {models.describe(settings)}."
    return Variant(description, config, models.with_plugins(settings, config, loaded))


@cache
def _built_in_models(model: str, retrieval: str, rescore: bool) -> Models:
    settings = load_settings()._replace(model=model, retrieval=retrieval, rescore=rescore)
    if not models.are_cached(settings):
        models.pull(settings, show_progress=True)
    return models.load_built_in(settings, remembered=_REMEMBERED)
