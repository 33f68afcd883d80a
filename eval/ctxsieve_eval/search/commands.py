"""The arguments of `run` and `tune`."""

import argparse
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from ctxsieve import __version__
from ctxsieve.base.errors import UserError
from ctxsieve.base.settings import load_settings
from ctxsieve.cli.options import Commands, add_retrieval_options, at_least, with_options

if TYPE_CHECKING:
    from ctxsieve_eval.search.former import Suite
    from ctxsieve_eval.search.systems import Variant

_REMEMBERED = 300_000  # excerpts; systems and trials mostly rescore the same ones


def register(commands: Commands) -> None:
    run = commands.add_parser("run", help="compare search systems")
    run.add_argument("--split", default="test", help="dev, test (default) or all")
    run.add_argument("--systems", help="a comma list; default: grep and all of ours")
    run.add_argument(
        "--server",
        action="append",
        default=[],
        metavar="NAME=COMMAND",
        help="also ask this MCP server, through ctx_index and ctx_search",
    )
    run.add_argument("--out", type=Path, default=Path("eval-results"))
    run.set_defaults(run=_run)

    tune = commands.add_parser("tune", help="search for better settings, on dev splits")
    tune.add_argument("--trials", type=at_least(1), default=100)
    tune.add_argument(
        "--storage",
        default="sqlite:///tuning.db",
        help="an Optuna storage URL; use the same one to resume, or to share between processes",
    )
    tune.add_argument("--parts", default="chunking,ranking,fusion", help="which of these to vary")
    tune.add_argument("--study", default="ctxsieve")
    tune.add_argument("--seed", type=int, default=13, help="give each process its own")
    tune.add_argument("--out", type=Path, default=Path("tuning.toml"))
    tune.add_argument("--no-report", action="store_true", help="leave the test splits unread")
    tune.set_defaults(run=_tune)

    for parser in (run, tune):
        parser.add_argument(
            "data",
            nargs="*",
            type=Path,
            default=[Path("datasets")],
            help="folders of labelled files, BEIR folders, or folders of those; default: datasets",
        )
        parser.add_argument(
            "--sample", type=at_least(1), help="at most so many queries of a BEIR set"
        )
        parser.add_argument(
            "--tasks",
            default="named,newest,older",
            help="how labelled files are asked: by name, or without as the newest or an older one",
        )
        add_retrieval_options(parser)
    run.add_argument(
        "--pooled", dest="tasks", action="store_const", const="older", help="--tasks older"
    )


def _run(args: argparse.Namespace) -> int:
    from ctxsieve_eval.search import report
    from ctxsieve_eval.search.comparison import compare
    from ctxsieve_eval.search.former import SEED
    from ctxsieve_eval.search.systems import GREP, variants

    suites = _suites(args, args.split)
    full, model = _full_variant(args)
    systems = variants(*full)
    chosen = _chosen("system", args.systems, [*systems, GREP])
    systems = {name: systems[name] for name in chosen if name != GREP}
    if not all("=" in server for server in args.server):
        raise UserError("--server takes NAME=COMMAND")
    servers = dict(server.split("=", 1) for server in args.server)

    comparisons = []
    for suite in suites:
        comparisons.append(compare(suite, full, systems, servers, with_grep=GREP in chosen))
        report.show(report.grids(comparisons[-1]))
    report.show(report.means_across(comparisons))
    about = {"version": __version__, "model": model, "split": args.split, "seed": SEED}
    about |= {"sample": args.sample, "config": asdict(full.config)}
    report.write(comparisons, about, args.out)
    print(f"Model: {model}. Report: {args.out / 'report.html'}")
    return 0


def _tune(args: argparse.Namespace) -> int:
    import tomlkit

    from ctxsieve_eval.search import report
    from ctxsieve_eval.search.comparison import compare
    from ctxsieve_eval.search.tuning import tune

    start, model = _full_variant(args)
    best, value = tune(
        _suites(args, "dev"),
        start,
        args.parts.split(","),
        storage=args.storage,
        name=args.study,
        trials=args.trials,
        seed=args.seed,
    )
    args.out.write_text(tomlkit.dumps(asdict(best.config)), "utf-8")
    print(f"Wrote {args.out}: objective {value:.4f} on dev. Model: {model}.")
    if not args.no_report:
        for suite in _suites(args, "test"):
            report.show(report.grids(compare(suite, best, {"tuned": best}, {})))
    return 0


def _chosen(noun: str, given: str | None, known: list[str]) -> list[str]:
    chosen = given.split(",") if given else known
    if unknown := set(chosen) - set(known):
        raise UserError(f"unknown {noun} {min(unknown)}; known: {', '.join(known)}")
    return chosen


def _suites(args: argparse.Namespace, split: str) -> "list[Suite]":
    """All labelled files share one store in the tasks without a source, as a project's would."""
    from ctxsieve_eval.search.former import Asking, load_suites

    tasks = list(map(Asking, _chosen("task", args.tasks, list(Asking))))
    loaded = [suite for folder in args.data for suite in load_suites(folder)]
    files = [document for suite in loaded if not suite.document_ids for document in suite.documents]
    suites = []
    for suite in loaded:
        if suite.document_ids:
            suites.append(suite.only(split, args.sample))
        else:
            suites += (suite.only(split).as_task(task, files) for task in tasks)
    if not (suites := [suite for suite in suites if suite.questions]):
        raise UserError(f"{loaded[0].name} has no queries in the split {split!r}")
    return suites


def _full_variant(args: argparse.Namespace) -> "tuple[Variant, str]":
    """The server's own configuration and models, and the models' names."""
    from ctxsieve.store import models
    from ctxsieve_eval.search.systems import Variant

    settings = with_options(load_settings(), args)
    if not models.are_cached(settings):
        models.pull(settings, show_progress=True)
    return Variant(
        models.load_tuning(settings), models.load(settings, remembered=_REMEMBERED)
    ), models.describe(settings)
