"""Drives real agent clients against a scripted model, and counts what they send to it."""

import argparse
import shutil
from pathlib import Path

from ctxsieve.base.errors import UserError
from ctxsieve.cli.options import Commands


def register(commands: Commands) -> None:
    parser = commands.add_parser("replay", help="count the bytes that Claude Code sends per task")
    parser.add_argument("clients", type=Path, help="a folder that .ci/clients has filled")
    parser.add_argument("--incumbent", metavar="COMMAND", help="context-mode's executable")
    parser.add_argument("--other-release", type=Path, help="another ctxsieve's executable")
    parser.add_argument("--data", type=Path, default=Path("datasets"), help="default: datasets")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--only", default="", help="only tasks with this in their name or group")
    parser.add_argument(
        "--no-defer", action="store_true", help="send every MCP tool's schema on every turn"
    )
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> int:
    from ctxsieve_eval.replay.run import replay, report
    from ctxsieve_eval.replay.tasks import load_tasks

    if not (args.clients / "bin/claude").exists():
        raise UserError(f"{args.clients} has no bin/claude; run .ci/clients {args.clients}")
    program = args.incumbent and shutil.which(args.incumbent.split()[-1])
    if args.incumbent and not program:
        raise UserError(f"--incumbent {args.incumbent} is not an executable")
    tasks = [t for t in load_tasks(args.data, args.split) if args.only in f"{t.name} {t.group}"]
    if not tasks:
        raise UserError(f"no task matches {args.only!r}")
    incumbent = Path(program) if program else None
    clients, defer = args.clients.resolve(), not args.no_defer
    print(report([*replay(tasks, clients, incumbent, args.other_release, defer=defer)]))
    return 0
