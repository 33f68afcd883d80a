"""`read`: print stored text."""

import argparse
import shlex
import sys
import time
from functools import partial

from ctxsieve.base.budgets import MIN_BUDGET
from ctxsieve.base.settings import Settings
from ctxsieve.cli.options import Commands, add_project_option, at_least, label, open_workspace
from ctxsieve.hosts.baseline import shown_by_host
from ctxsieve.text.budget import size
from ctxsieve.text.secrets import MARK

_NO_LIMIT = sys.maxsize // 2
_POLL_SECONDS = 0.2
_MASK_WARNING = (
    "Warning: this is not the original. Credentials in it are replaced by [masked:TAG], so do not"
    " use it as a copy"
)


def register(commands: Commands) -> None:
    read = commands.add_parser(
        "read",
        help="print stored lines or those that match, or list the sources",
        epilog="Examples: read LABEL 120 160; read LABEL -40; read LABEL --grep 'ERROR|WARN' -C 3",
    )
    read.add_argument("source", nargs="?", type=label, default="", help="a label, or part of one")
    read.add_argument("start", nargs="?", type=int, help="a negative one counts from the end")
    read.add_argument("end", nargs="?", type=int, help="default: the last line")
    read.add_argument("--grep", default="", metavar="REGEX", help="without a source, in all")
    read.add_argument("-C", "--context", type=at_least(0), default=0, metavar="LINES")
    read.add_argument("--offset", type=at_least(0), default=0, help="bytes, within a long line")
    read.add_argument("--max-bytes", type=at_least(MIN_BUDGET), help="a pipe or file has no limit")
    read.add_argument("--wait-for", default="", metavar="REGEX", help="from a background job")
    read.add_argument("--timeout", type=at_least(0), metavar="MS", help="for that, or for its end")
    add_project_option(read)
    read.set_defaults(run=_read)


def _read(args: argparse.Namespace, settings: Settings) -> int:
    from ctxsieve.store.reading import lookup

    workspace, is_terminal = open_workspace(args, settings), sys.stdout.isatty()
    question = lookup.Question._make(getattr(args, name) for name in lookup.Question._fields)
    if not (is_terminal or question.max_bytes):
        question = question._replace(max_bytes=_NO_LIMIT)
    asker = lookup.Asker(partial(_command_line, args))
    deadline = time.monotonic() + question.seconds_to_wait
    while time.monotonic() < deadline and lookup.still_awaited(workspace, question, asker):
        time.sleep(_POLL_SECONDS)
    answer = lookup.answer(workspace, question, asker)
    if answer.text:
        print(answer.text, flush=True)
    # Notes go to standard error, where no filter swallows them and no copy takes them in.
    if MARK.decode() in answer.text:
        answer.notes.append(_MASK_WARNING)
    for note in answer.notes:
        print(f"[{note}]", file=sys.stderr)
    if not is_terminal:  # What a person reads costs the agent nothing.
        workspace.record("ctxsieve read", shown_by_host(size(answer.text)), answer.label)
    return 0


def _command_line(args: argparse.Namespace, **parameters: object) -> str:
    """Spell the command that was given, with other lines."""
    words = ["ctxsieve", "read", args.source]
    words += [str(parameters.pop(name)) for name in ("start", "end") if name in parameters]
    parameters |= {"grep": args.grep, "context": args.context, "project": args.project}
    words += [f"--{name}={value}" for name, value in parameters.items() if value]
    return f"`{shlex.join(words)}`"
