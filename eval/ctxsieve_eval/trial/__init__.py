"""`ctxsieve-eval trial`: what a model's tasks cost in Claude Code, with and without ctxsieve."""

import argparse
import json
import shutil
import sys
from dataclasses import asdict
from itertools import product
from pathlib import Path

from ctxsieve.base.errors import UserError
from ctxsieve.cli.options import Commands, at_least
from ctxsieve_eval.trial.attempt import ARMS, attempt
from ctxsieve_eval.trial.report import report
from ctxsieve_eval.trial.tasks import load_tasks


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "trial",
        help="bill a model's tasks in Claude Code, with and without ctxsieve",
        description="The model runs commands with your rights, and its tokens are charged to"
        " ANTHROPIC_API_KEY.",
    )
    parser.add_argument("tasks", type=Path, help="a TOML file, such as datasets/trial/tasks.toml")
    parser.add_argument("--claude", default="claude", help="the client's executable")
    parser.add_argument("--model", help="default: the client's own")
    parser.add_argument("--runs", type=at_least(1), default=2, help="of each arm; default: 2")
    parser.add_argument("--out", type=Path, default=Path("eval-results/trial"))
    parser.set_defaults(run=_trial)


def _trial(args: argparse.Namespace) -> int:
    tasks = load_tasks(args.tasks)
    if not (claude := shutil.which(args.claude)):
        raise UserError(f"{args.claude} is not an executable; name Claude Code with --claude")
    client = [str(Path(claude).absolute()), *(["--model", args.model] if args.model else [])]
    args.out.mkdir(parents=True, exist_ok=True)
    attempts = []
    for run, task, arm in product(range(1, args.runs + 1), tasks, ARMS):
        print(f"run {run}: {task.name}, {arm}", file=sys.stderr)
        attempts.append(attempt(task, arm, client, args.out / f"{task.name}.{arm}.{run}.jsonl"))
        # Each attempt has cost money, so it is saved before the next one can fail.
        (args.out / "attempts.json").write_text(json.dumps([*map(asdict, attempts)], indent=1))
    print(report(attempts, args.runs))
    return 0
