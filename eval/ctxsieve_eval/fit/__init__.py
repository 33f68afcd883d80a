"""The `fit` command, which fits the ranker's weights on dev splits."""

import argparse
import json
from pathlib import Path
from typing import Any

from ctxsieve.base.settings import load_settings
from ctxsieve.store import models as model_store


def register(commands: Any) -> None:
    parser = commands.add_parser("fit", help="fit the ranker's weights on dev splits")
    parser.add_argument("folders", nargs="+", type=Path, help="suites, as `run` takes them")
    parser.add_argument("--repos", type=Path, help="the folder that holds the repositories")
    parser.add_argument("--sample", type=int, help="at most this many queries of each suite")
    parser.add_argument("--out", type=Path, default=Path("weights.json"))
    parser.set_defaults(run=_fit)


def _fit(args: argparse.Namespace) -> int:
    from ctxsieve_eval.fit.regression import refit
    from ctxsieve_eval.search.loading import load

    settings = load_settings()
    suites = load(args.folders, "dev", sample=args.sample, checkouts=args.repos)
    model_store.pull(settings, show_progress=True)
    config = refit(suites, model_store.load_tuning(settings), model_store.load(settings))
    args.out.write_text(json.dumps(config.weights, indent=2) + "\n")
    print(f"Wrote {args.out}")
    return 0
