"""`ctxsieve-eval stress`: nothing is lost under crashes, and huge output blocks nothing."""

import argparse

from ctxsieve.cli.options import Commands, at_least
from ctxsieve_eval.servers import EXECUTABLE


def register(commands: Commands) -> None:
    parser = commands.add_parser("stress", help="crash and flood servers on one project (Linux)")
    parser.add_argument("--servers", type=at_least(1), default=8)
    parser.add_argument("--calls", type=at_least(0), default=10_000)
    parser.add_argument("--kills", type=at_least(0), default=100)
    parser.add_argument("--flood-mb", type=at_least(0), default=200, help="0 leaves the flood out")
    parser.add_argument("--seed", type=int, default=13)
    parser.set_defaults(run=_stress)


def _stress(args: argparse.Namespace) -> int:
    from ctxsieve_eval.bench.contender import OURS, Contender
    from ctxsieve_eval.stress.crashes import crash
    from ctxsieve_eval.stress.flood import flood

    ours = Contender(OURS, [EXECUTABLE])
    faults = []
    if args.calls:
        with ours.place() as place:
            faults += crash(place, args.servers, args.calls, args.kills, args.seed)
    if args.flood_mb:
        with ours.place() as place:
            faults += flood(place, args.flood_mb * 1_000_000)
    print("\n".join(f"FAULT: {fault}" for fault in faults[:20]) or "No faults.")
    return bool(faults)
