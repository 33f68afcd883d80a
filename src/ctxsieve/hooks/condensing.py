"""Stores a host's own tool result, and makes the digest that takes its place."""

import io
import re
from typing import BinaryIO

from ctxsieve.base.project import Project
from ctxsieve.base.settings import MIN_BUDGET
from ctxsieve.hooks import spool
from ctxsieve.hooks.hook import Hook
from ctxsieve.hosts.tools import command_of, is_ours
from ctxsieve.hosts.wire import Call
from ctxsieve.shell.purpose import asks_to_read
from ctxsieve.store import inbox, ledger
from ctxsieve.text.budget import size
from ctxsieve.text.plain import NotText, from_output

_FRAME_BYTES = 50  # what a host puts around a result, such as "Exit code 1"
_READING_TOOL = r"(?i)(?:^|[_:/.-])(?:read|view|cat|diff|get_?file|file_?contents?)(?:$|[_-])"


def replace(hook: Hook, call: Call) -> str:
    """The digest for `call`, or nothing if its result is to stay as it is."""
    if is_ours(call) or not (call.is_mcp or command_of(call)):
        return ""
    if call.saved:
        with call.saved.open("rb") as file:
            return condense(hook, call, file)
    output = call.output.encode("utf-8", "replace")
    if call.shown >= len(output) and was_asked_for(call):
        return ""
    return condense(hook, call, io.BytesIO(output))


def was_asked_for(call: Call) -> bool:
    """Whether the output is source, a diff or already filtered, and so all meant to be read."""
    if call.is_mcp:
        return bool(re.search(_READING_TOOL, call.tool))
    return asks_to_read(command_of(call)) or call.output.startswith("diff --git ")


def condense(hook: Hook, call: Call, output: BinaryIO) -> str:
    from ctxsieve.digest import WHOLE_BYTES, digest
    from ctxsieve.hosts.rivals import rival

    budget = min(call.shown, hook.settings.digest_bytes) - _FRAME_BYTES
    small = max(WHOLE_BYTES, hook.settings.digest_bytes)
    if (
        output.seek(0, io.SEEK_END) <= small
        or call.shown < MIN_BUDGET
        or rival(hook.host, hook.settings, hook.project, call.tool)
    ):
        return ""
    output.seek(0)
    try:
        text = from_output(output)
    except NotText:
        return ""
    if not text.strip():
        return ""
    tool = "mcp" if call.is_mcp else "bash"
    label = inbox.new_label(tool)
    # A command can print failures and still exit 0, so success says little.
    reply = digest(text, budget=budget, label=label, status=call.status, failed=call.failed or None)

    def store(project: Project) -> None:
        inbox.deposit(project.inbox, label, text, hook.session)
        sizes = {"returned": size(reply), "stored": len(text), "baseline": call.shown}
        ledger.record(project.ledger, hook.session, f"host {tool}", **sizes)

    try:
        store(hook.project)
    except OSError:
        store(spool.stand_in(hook))
    return reply
