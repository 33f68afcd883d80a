"""`ctxsieve-eval bench`: ctxsieve, its last release and its rivals, side by side in one run."""

import argparse
import json
import math
import shlex
import tempfile
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from ctxsieve.cli.options import Commands, at_least
from ctxsieve_eval.bench import alone, jobs, used
from ctxsieve_eval.bench.contender import INCUMBENT, OURS, RELEASE, SEMBLE, Contender
from ctxsieve_eval.bench.inputs import Inputs
from ctxsieve_eval.servers import EXECUTABLE

_COMPARED: dict[str, Callable[[Contender, Inputs], jobs.Measurements]] = {
    "hooks": jobs.hooks,
    "start": jobs.start,
    "small_calls": jobs.small_calls,
    "markdown": jobs.markdown,
    "log": jobs.log,
    "repository": jobs.repository,
    "50KB": partial(jobs.by_size, 50_000),
    "5MB": partial(jobs.by_size, 5_000_000),
    "50MB": partial(jobs.by_size, 50_000_000),
}
_OURS_ONLY = {
    "alone": (alone.confinement, alone.against_bare_sdk, alone.idle, alone.many_chunks),
    "used": (used.backlog, used.many_outputs, used.misspelling, used.many_files),
}


def register(commands: Commands) -> None:
    parser = commands.add_parser("bench", help="time ctxsieve beside its rivals (Linux)")
    parser.add_argument("--release", metavar="COMMAND", help="an earlier release of ctxsieve")
    parser.add_argument("--incumbent", metavar="COMMAND", help="context-mode")
    parser.add_argument("--semble", metavar="COMMAND", help="the rival for repositories")
    real = parser.add_argument_group("real inputs, which take the place of seeded ones")
    real.add_argument("--prose", type=Path, metavar="FOLDER", help="a set in BEIR form")
    real.add_argument("--logs", type=Path, metavar="FOLDER", help="a folder of .log files")
    real.add_argument("--repository", type=Path, metavar="FOLDER")
    names = [*_COMPARED, *_OURS_ONLY]
    parser.add_argument("--jobs", nargs="+", choices=names, default=names)
    parser.add_argument("--rounds", type=at_least(1), default=3, help="the median of these counts")
    parser.add_argument("--out", type=Path, help="also write the figures as JSON")
    parser.set_defaults(run=_bench)


def _bench(args: argparse.Namespace) -> int:
    ours = Contender(OURS, [EXECUTABLE])
    commands = {RELEASE: args.release, INCUMBENT: args.incumbent, SEMBLE: args.semble}
    others = [Contender(name, shlex.split(line)) for name, line in commands.items() if line]
    columns = [contender.name for contender in (ours, *others)]
    print("Each figure in brackets is divided by ctxsieve's, so under 1 ctxsieve is slower.\n")
    print(f"| Job | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    figures: dict[str, dict[str, float]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        inputs = Inputs(Path(scratch), args.prose, args.logs, args.repository)
        for name in filter(_COMPARED.__contains__, args.jobs):
            left_out = INCUMBENT if name == "repository" else SEMBLE
            contenders = [ours, *(other for other in others if other.name != left_out)]
            values: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
            # The contenders take turns, so that a busy moment of the machine falls on all.
            for contender in contenders * args.rounds:
                for measure, value in _COMPARED[name](contender, inputs):
                    values[measure][contender.name].append(value)
            for measure, rounds in values.items():
                figures[measure] = {column: median(each) for column, each in rounds.items()}
                cells = (_cell(measure, figures[measure], column) for column in columns)
                print(f"| {measure} | {' | '.join(cells)} |", flush=True)
    for name in args.jobs:
        for check in _OURS_ONLY.get(name, ()):
            for measure, value in check(ours):
                figures[measure] = {OURS: value}
                print(f"| {measure} | {value:.2f} |{' |' * len(others)}", flush=True)
    if args.out:
        args.out.write_text(json.dumps(figures, indent=1), "utf-8")
    return any(row[OURS] == math.inf for row in figures.values())


def _cell(measure: str, row: dict[str, float], column: str) -> str:
    if (value := row.get(column)) is None:
        return ""
    if value == math.inf:
        return "no answer"
    if measure.startswith("memory"):
        shown = f"{value / 1e6:.0f} MB"
    elif measure.startswith("disk"):
        shown = f"{value:.1f}"
    else:
        shown = f"{value:.2f} s" if value >= 0.9995 else f"{value * 1000:.3g} ms"
    return shown if column == OURS else f"{shown} ({value / row[OURS]:.2f})"
