"""`digest`: condense a file or a pipe."""

import argparse
import sys
from pathlib import Path

from ctxsieve.base.settings import MIN_BUDGET, Settings
from ctxsieve.cli.options import Commands, add_project_option, at_least, open_workspace


def register(commands: Commands) -> None:
    parser = commands.add_parser("digest", help="condense a file or standard input, and store it")
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--intent", help="show the passages that answer this first")
    parser.add_argument("--max-bytes", type=at_least(MIN_BUDGET))
    add_project_option(parser)
    parser.set_defaults(run=_digest)


def _digest(args: argparse.Namespace, settings: Settings) -> int:
    from ctxsieve.policy.rules import load_rules
    from ctxsieve.store import inbox
    from ctxsieve.store.condense import condense
    from ctxsieve.text import plain

    workspace = open_workspace(args, settings)
    if args.file and args.file != Path("-"):
        load_rules(settings, workspace.project).check_read(args.file.absolute())
        content = plain.from_file(args.file)
    else:
        content = plain.from_output(sys.stdin.buffer)
    queries = [args.intent] if args.intent else []
    label = inbox.new_label("digest")
    reply = condense(workspace, content, label=label, queries=queries, budget=args.max_bytes)
    print(reply.text.removesuffix("\n"))
    return 0
