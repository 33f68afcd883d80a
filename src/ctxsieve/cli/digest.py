"""`digest`: condense a file or a pipe."""

from __future__ import annotations

import argparse
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from ctxsieve.base.budgets import MIN_BUDGET
from ctxsieve.base.settings import Settings
from ctxsieve.cli.options import Commands, add_project_option, at_least, open_workspace

if TYPE_CHECKING:
    from ctxsieve.store.condense import RawOutput
    from ctxsieve.store.workspace import Workspace
    from ctxsieve.text.long import LongText


def register(commands: Commands) -> None:
    parser = commands.add_parser("digest", help="condense a file or standard input, and store it")
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--intent", help="show the passages that answer this first")
    parser.add_argument("--max-bytes", type=at_least(MIN_BUDGET))
    add_project_option(parser)
    parser.set_defaults(run=_digest)


def _digest(args: argparse.Namespace, settings: Settings) -> int:
    import shutil

    from ctxsieve import documents
    from ctxsieve.hosts.baseline import shown_by_host
    from ctxsieve.policy.rules import load_rules
    from ctxsieve.store import inbox
    from ctxsieve.store.condense import RawOutput
    from ctxsieve.text.capture import Capture, text_of
    from ctxsieve.text.encoding import encoding_note

    workspace = open_workspace(args, settings)
    content: bytes | LongText
    if args.file and args.file != Path("-"):
        load_rules(settings, workspace.project).check_read(args.file.absolute())
        content, encoding = documents.read_text(args.file)
        printed = len(content) if documents.format_of(args.file) else args.file.stat().st_size
    else:
        shutil.copyfileobj(sys.stdin.buffer, capture := Capture())
        content, encoding, printed = text_of(*capture.parts()), "utf-8", capture.received
    raw = RawOutput(
        content,
        inbox.new_label("digest", workspace.project.inbox),
        status=encoding_note(encoding),
        baseline=shown_by_host(printed),
        title=args.file.name if args.file else "",
    )
    show(workspace, "digest", raw, args)
    return 0


def show(workspace: Workspace, command: str, raw: RawOutput, args: argparse.Namespace) -> None:
    """Print the output or its digest, and enter that in the ledger."""
    from ctxsieve.store.condense import condense
    from ctxsieve.store.intent import intent_of
    from ctxsieve.text.budget import size
    from ctxsieve.text.secrets import masking_note, revealed

    where = f"--project {shlex.quote(str(workspace.project.root))} " if args.project else ""
    reply = condense(
        workspace,
        raw,
        intent=intent_of(workspace, args.intent),
        budget=args.max_bytes,
        follow_up=f"the rest: `ctxsieve read {where}{raw.label} [FROM TO] [--grep RE]`",
        # In a pipe or an agent's shell, there is no telling who reads the reply.
        reader="terminal" if sys.stdout.isatty() else "",
    )
    # This process ends now, and a password that was printed only once would end with it.
    print(shown := revealed(reply.text).removesuffix("\n"))
    if note := masking_note(shown):
        print(note)
    sizes = {"stored": reply.stored, "baseline": raw.baseline}
    workspace.record(f"ctxsieve {command}", size(reply.text), raw.label, **sizes)
