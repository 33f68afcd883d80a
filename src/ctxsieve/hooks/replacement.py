"""Stores a host's own tool result, and makes the digest that takes its place."""

import io
import os
import re
import shlex
import sys
from pathlib import Path

from ctxsieve.base.budgets import MIN_BUDGET, SOURCE_BYTES
from ctxsieve.base.project import Project, project_at
from ctxsieve.base.run import Run
from ctxsieve.base.settings import load_settings
from ctxsieve.hooks.hook import Hook
from ctxsieve.hooks.requested import is_all_requested, requested_lines
from ctxsieve.hosts.conflicts import conflict
from ctxsieve.hosts.wire import ToolUse, folder_of
from ctxsieve.shell.purpose import Part, parts_of
from ctxsieve.store import inbox, ledger, runs
from ctxsieve.store.condense import Condensed, RawOutput, condense, is_left_alone
from ctxsieve.store.workspace import Workspace
from ctxsieve.text.budget import size
from ctxsieve.text.capture import read_output
from ctxsieve.text.secrets import MARK

_FRAME_BYTES = 50  # A host puts words such as "Exit code 1" around a result.
_SOURCE_FRAME_BYTES = 600  # The source is followed by other suspects' names and a note on masks.
_CREDENTIALS_AT_EACH_END = 5
_CREDENTIAL_LEAD_BYTES = 100


def replacement(hook: Hook, use: ToolUse, run: Run, total: int, into: Project) -> str:
    """The reply is empty if the result is to stay as it is after all."""
    settings, project = hook.settings, hook.project
    is_unwanted = is_left_alone(settings, run.command or use.tool)
    if is_unwanted or conflict(hook.host, settings, project, use.tool):
        return ""
    # A sandboxed shell writes elsewhere, but must compare with what the project holds.
    if into != project and (ending := runs.last_ending(project, hook.session, run)):
        runs.keep_ending(into, hook.session, run, ending)
    inline = use.output.encode("utf-8", "replace")
    with use.saved.open("rb") if use.saved else io.BytesIO(inline) as file:
        text, parts = read_output(file), parts_of(use.command, Path(run.folder))
    is_shown_whole = use.shown >= total
    in_memory = text if isinstance(text, bytes) else b""
    kind = "mcp" if use.is_mcp else "bash"
    raw = RawOutput(
        text,
        inbox.new_label(kind, project.inbox),
        None if use.is_mcp else run,
        use.status,
        use.failed or None,  # A command can print failures and still exit 0.
        use.shown,
        requested=requested_lines(parts, in_memory),
        title=use.tool,
    )
    room = use.room - _FRAME_BYTES
    # What the host would show whole must fit whole, with our status line and masks.
    room_for_whole = max(room, len(text) + MIN_BUDGET) if is_shown_whole else room
    condensed = condense(
        Workspace(settings, into).seen_from(into, hook.session),
        raw,
        budget=room_for_whole if is_shown_whole and is_all_requested(parts) else None,
        room=room_for_whole,
        follow_up=_follow_up(hook, raw.label),
        reader=hook.reader,
    )
    if condensed.is_digest and not condensed.stored:
        return ""
    reply = condensed.text + _withheld_credentials(in_memory, condensed.text, is_shown_whole)
    source = _source(hook, condensed, parts, room - size(reply))
    is_better = size(reply) < total if condensed.is_digest else bool(condensed.changes or source)
    if is_shown_whole and not (is_better and size(reply) <= room):
        return ""
    reply = reply.removesuffix("\n") + source
    sizes = {"returned": size(reply), "stored": condensed.stored, "baseline": use.shown}
    ledger.record(into.ledger, hook.session, f"host {kind}", source=raw.label, **sizes)
    return reply


def _source(hook: Hook, condensed: Condensed, parts: list[Part], room: int) -> str:
    """Quote source after a first run only. By the next, the agent has read or changed it."""
    if condensed.is_compared or not (parts and condensed.output and condensed.output.causes()):
        return ""
    from ctxsieve.hooks.suspects import source_for

    last_run = next((part for part in reversed(parts) if part.starts_program), parts[-1])
    room = min(SOURCE_BYTES, room - _SOURCE_FRAME_BYTES)
    return source_for(hook, condensed.output.causes(), last_run.folder, room)


def _withheld_credentials(text: bytes, reply: str, is_shown_whole: bool) -> str:
    """Quote the credentials that a digest leaves out, since the stored copy cannot give them back.

    Of a great many that the host would not have shown either, the first and last are quoted.
    """
    marks = {mark[0]: mark for mark in re.finditer(re.escape(MARK) + rb":\w+\]", text)}
    missing = [mark for name, mark in marks.items() if name.decode() not in reply]
    if not is_shown_whole:
        del missing[_CREDENTIALS_AT_EACH_END:-_CREDENTIALS_AT_EACH_END]
    quotes = []
    for mark in missing:
        lead = text[max(0, mark.start() - _CREDENTIAL_LEAD_BYTES) : mark.start()]
        lead, _, own = lead.rpartition(b"\n")
        quotes.append((own if own.strip() else lead.rpartition(b"\n")[2] + b" ") + mark[0])
    heading = b"\n[Credentials in the omitted lines. They are masked in the stored copy.]"
    return b"\n".join([heading, *quotes]).decode("utf-8", "ignore") if quotes else ""


def _follow_up(hook: Hook, label: str) -> str:
    """Name a command too, since a subagent or a strict MCP configuration may lack our tools."""
    settings, root = hook.settings, hook.project.root
    folders = os.get_exec_path(settings.environ)
    is_on_path = any(os.access(f"{folder}/ctxsieve", os.X_OK) for folder in folders)
    words = ["ctxsieve", "read"] if is_on_path else [sys.executable, "-m", "ctxsieve", "read"]
    if project_at(settings, Path(folder_of(hook.payload) or root)).root != root:
        words += ["--project", str(root)]
    # The agent's shell lacks what `install` has pinned for the hooks.
    unpinned = {name: value for name, value in settings.environ.items() if "_DIR" not in name}
    command = shlex.join(words)
    if settings.dir != load_settings(unpinned).dir:
        command = f"CTXSIEVE_DIR={shlex.quote(str(settings.dir))} {command}"
    return f"the rest: ctx_read, ctx_search or `{command} {label}`"
