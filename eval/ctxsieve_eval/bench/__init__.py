"""`ctxsieve-eval bench`: ctxsieve and the incumbent, side by side in one run."""

import argparse
import json
import math
import shlex
import tempfile
from collections import defaultdict
from functools import cache, partial
from pathlib import Path
from statistics import median

from ctxsieve.cli.options import Commands, at_least
from ctxsieve_eval.servers import EXECUTABLE

_JOBS = ("hooks", "start", "small_calls", "markdown", "log", "50KB", "5MB", "50MB", "alone", "used")
_SIZES = {"50KB": 50_000, "5MB": 5_000_000, "50MB": 50_000_000}


def register(commands: Commands) -> None:
    parser = commands.add_parser("bench", help="time ctxsieve beside the incumbent (Linux)")
    parser.add_argument("--incumbent", metavar="COMMAND", help="without it, only ours is timed")
    parser.add_argument("--jobs", nargs="+", choices=_JOBS, default=_JOBS)
    parser.add_argument("--rounds", type=at_least(1), default=3, help="the median of these counts")
    parser.add_argument("--out", type=Path, help="also write the figures as JSON")
    parser.set_defaults(run=_bench)


def _bench(args: argparse.Namespace) -> int:
    from ctxsieve_eval.bench import alone, inputs, jobs, used
    from ctxsieve_eval.bench.contender import Contender

    ours = Contender([EXECUTABLE], condenses_in_hooks=True)
    contenders = {"ctxsieve": ours}
    if args.incumbent:
        contenders["incumbent"] = Contender(shlex.split(args.incumbent))
    ours_only = {
        "alone": (alone.confinement, alone.against_bare_sdk, alone.idle, alone.many_chunks),
        "used": (used.backlog, used.many_outputs, used.misspelling, used.many_files),
    }
    figures: dict[str, dict[str, float]] = {}
    print("| Job | ctxsieve | Incumbent | Incumbent / ctxsieve |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        made = cache(partial(inputs.write, folder=Path(scratch)))
        for name in (name for name in args.jobs if name not in ours_only):
            job = partial(jobs.by_size, _SIZES[name]) if name in _SIZES else getattr(jobs, name)
            values: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
            # Turn about, so that a busy moment of the machine falls on both.
            for _ in range(args.rounds):
                for product, contender in contenders.items():
                    for measure, value in job(contender, made):
                        values[measure][product].append(value)
            for measure, by_product in values.items():
                figures[measure] = {product: median(all) for product, all in by_product.items()}
                print(_row(measure, *figures[measure].values()), flush=True)
    for name in args.jobs:
        for check in ours_only.get(name, ()):
            for measure, value in check(ours):
                figures[measure] = {"ctxsieve": value}
                print(f"| {measure} | {value:.2f} | | |", flush=True)
    if args.out:
        args.out.write_text(json.dumps(figures, indent=1), "utf-8")
    return any(by_product["ctxsieve"] == math.inf for by_product in figures.values())


def _row(measure: str, ours: float, theirs: float | None = None) -> str:
    def shown(value: float) -> str:
        if value == math.inf:
            return "no answer"
        if measure.startswith("memory"):
            return f"{value / 1e6:.0f} MB"
        if measure.startswith("disk"):
            return f"{value:.1f}"
        return f"{value:.2f} s" if value >= 0.9995 else f"{value * 1000:.3g} ms"

    comparison = " | " if theirs is None else f"{shown(theirs)} | {theirs / ours:.2f}"
    return f"| {measure} | {shown(ours)} | {comparison} |"
