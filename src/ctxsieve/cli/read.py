"""`read`: print stored text."""

import shlex
import sys
import time
from argparse import Namespace
from functools import partial

from ctxsieve.hosts.baseline import shown_by_host
from ctxsieve.store.reading import lookup
from ctxsieve.store.workspace import Workspace
from ctxsieve.text.budget import size
from ctxsieve.text.secrets import MARK

_NO_LIMIT = sys.maxsize // 2
_POLL_SECONDS = 0.2
_MASK_WARNING = (
    "Warning: this is not the original. Credentials in it are replaced by [masked:TAG], so do not"
    " use it as a copy"
)


def read(args: Namespace, workspace: Workspace) -> None:
    is_terminal = sys.stdout.isatty()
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
    if not (is_terminal or sys.stderr.isatty()):  # What a person reads costs the agent nothing.
        workspace.record("ctxsieve read", shown_by_host(size(answer.text)), answer.label)


def _command_line(args: Namespace, **parameters: object) -> str:
    """Spell the command that was given, with other lines."""
    words = ["ctxsieve", "read", args.source]
    words += [str(parameters.pop(name)) for name in ("start", "end") if name in parameters]
    parameters |= {"grep": args.grep, "context": args.context, "project": args.project}
    words += [f"--{name}={value}" for name, value in parameters.items() if value]
    return f"`{shlex.join(words)}`"
