"""`ctxsieve-eval digest` and `scenarios`: how much of the answer survives in a short reply."""

import argparse
import json
import shlex
from contextlib import ExitStack
from pathlib import Path

from ctxsieve.base.budgets import MIN_BUDGET
from ctxsieve.cli.options import Commands, at_least
from ctxsieve_eval.servers import EXECUTABLE


def register(commands: Commands) -> None:
    digest = commands.add_parser("digest", help="compare digests of failed runs with baselines")
    digest.add_argument(
        "data",
        nargs="*",
        type=Path,
        default=[Path("datasets")],
        help="folders with failures.jsonl, or LogChunks folders; default: datasets",
    )
    digest.add_argument("--split", default="test", help="dev, test (default) or all")
    digest.add_argument("--budget", type=at_least(MIN_BUDGET), default=4000, help="in bytes")
    digest.set_defaults(run=_digest)

    scenarios = commands.add_parser("scenarios", help="measure reductions, and check the answers")
    scenarios.add_argument("--seed", type=int, default=13)
    scenarios.set_defaults(run=_scenarios)

    for parser in (digest, scenarios):
        parser.add_argument("--incumbent", metavar="COMMAND", help="also measure this MCP server")
        parser.add_argument("--out", type=Path, help="also write the figures as JSON")


def _digest(args: argparse.Namespace) -> int:
    from ctxsieve_eval.bench.contender import Contender
    from ctxsieve_eval.digests import failures, methods, report
    from ctxsieve_eval.search.report import show

    suites: dict[str, list[failures.Run]] = {}
    for folder in args.data:
        for run in failures.load(folder, args.split):
            suites.setdefault(f"{folder.name}, {run.group}", []).append(run)
    with ExitStack() as stack:
        chosen = dict(methods.LOCAL)
        if args.incumbent:
            place = stack.enter_context(Contender("incumbent", shlex.split(args.incumbent)).place())
            chosen |= methods.routes(stack.enter_context(place.server()), place.project)
        scores = {
            suite: {
                name: failures.score(runs, method, args.budget) for name, method in chosen.items()
            }
            for suite, runs in suites.items()
        }
    show([report.of_failures(suite, args.split, args.budget, scores[suite]) for suite in scores])
    _write(args.out, {"split": args.split, "budget": args.budget, "suites": scores})
    return 0


def _scenarios(args: argparse.Namespace) -> int:
    from ctxsieve_eval.bench.contender import Contender
    from ctxsieve_eval.digests import inputs, report, scenarios
    from ctxsieve_eval.search.report import show

    commands = {"ctxsieve": [EXECUTABLE]}
    if args.incumbent:
        commands["incumbent"] = shlex.split(args.incumbent)
    made = inputs.scenarios(args.seed)
    results = {name: scenarios.play(Contender(name, line), made) for name, line in commands.items()}
    show([report.of_scenarios(product, routes) for product, routes in results.items()])
    _write(args.out, {"seed": args.seed, "products": results})
    return 0


def _write(path: Path | None, figures: dict[str, object]) -> None:
    if path:
        path.write_text(json.dumps(figures, indent=1, ensure_ascii=False), "utf-8")
