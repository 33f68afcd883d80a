"""The `ctxsieve-eval` executable."""

import argparse
import sys

from ctxsieve.base.errors import UserError
from ctxsieve_eval import bench, digests, stress, trial
from ctxsieve_eval.search import commands as search

_COMMAND_MODULES = (
    search,
    digests,
    bench,
    stress,
    trial,
)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ctxsieve-eval", description="Measures what ctxsieve delivers."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in _COMMAND_MODULES:
        module.register(commands)
    return parser


def main() -> int:
    args = build_parser().parse_args()
    try:
        return int(args.run(args))
    except ModuleNotFoundError as error:
        print(f"ctxsieve-eval: {error}; install ctxsieve with its [eval] extra", file=sys.stderr)
    except (UserError, OSError) as error:
        print(f"ctxsieve-eval: {error}", file=sys.stderr)
    return 1
