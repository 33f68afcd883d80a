"""`digest`: condense a file or a pipe."""

import shlex
import shutil
import sys
from argparse import Namespace
from pathlib import Path

from ctxsieve import documents
from ctxsieve.hosts.baseline import shown_by_host
from ctxsieve.policy.rules import load_rules
from ctxsieve.store import inbox
from ctxsieve.store.condense import RawOutput, condense
from ctxsieve.store.workspace import Workspace
from ctxsieve.text.budget import size
from ctxsieve.text.capture import Capture, text_of
from ctxsieve.text.encoding import encoding_note
from ctxsieve.text.long import LongText
from ctxsieve.text.secrets import masking_note, revealed


def digest(args: Namespace, workspace: Workspace) -> None:
    content: bytes | LongText
    if args.file and args.file != Path("-"):
        load_rules(workspace.settings, workspace.project).check_read(args.file.absolute())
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


def show(workspace: Workspace, command: str, raw: RawOutput, args: Namespace) -> None:
    """Print the output or its digest, and enter that in the ledger."""
    where = f"--project {shlex.quote(str(workspace.project.root))} " if args.project else ""
    reply = condense(
        workspace,
        raw,
        intent=args.intent,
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
