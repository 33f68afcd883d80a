"""Stores a host's own tool result, and makes the digest that takes its place."""

import io
import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ctxsieve.base.project import Project, project_at
from ctxsieve.base.run import Run
from ctxsieve.base.settings import MIN_BUDGET, Settings, load_settings
from ctxsieve.hooks.hook import Hook
from ctxsieve.hosts.tools import command_of, is_ours
from ctxsieve.hosts.wire import ToolUse, folder_of
from ctxsieve.shell.purpose import asks_to_read
from ctxsieve.store import inbox, ledger, runs
from ctxsieve.text import plain
from ctxsieve.text.budget import size

_SURELY_SMALL = 1200  # so few characters are never condensed, which spares importing the digest
_FRAME_BYTES = 50  # what a host puts around a result, such as "Exit code 1"
_READING_TOOL = r"(?i)(?:^|[_:/.-])(?:read|view|cat|diff|get_?file|file_?contents?)(?:$|[_-])"
_AGENTS_WITH_ALL_TOOLS = ("", "general-purpose")


class _Depositor(NamedTuple):
    settings: Settings
    project: Project
    session: str

    def deposit(self, label: str, text: bytes, name: str = "", run: Run | None = None) -> None:
        inbox.deposit(self.project.inbox, label, text, self.session, name, run)


def replace(hook: Hook, use: ToolUse) -> str:
    """The digest for `use`, or nothing if its result is to stay as it is."""
    is_silent_success = use.failed is False and not use.output  # it may end a series of failures
    if not (hook.settings.condense and (use.shown or is_silent_success)) or is_ours(use):
        return ""
    # A subagent may have that one tool and no other, and so no way to get the rest.
    if use.is_mcp and hook.payload.get("agent_type", "") not in _AGENTS_WITH_ALL_TOOLS:
        return ""
    if not (use.is_mcp or command_of(use)):
        return ""
    folder = folder_of(hook.payload) or str(hook.project.workdir)
    run = Run(plain.as_name(command_of(use)), folder, 0 if use.failed is False else use.exit_code)
    if use.saved:
        with suppress(OSError), use.saved.open("rb") as file:
            return condense_result(hook, use, run, file, hook.project)
        return ""
    is_slight = len(use.output) <= _SURELY_SMALL and not use.failed
    if is_slight and not runs.has_run(hook.project, hook.session, run):
        return ""
    output = use.output.encode("utf-8", "replace")
    if use.shown >= len(output) and was_asked_for(use):
        return ""
    return condense_result(hook, use, run, io.BytesIO(output), hook.project)


def was_asked_for(use: ToolUse) -> bool:
    """Whether the output is source, a diff or already filtered, and so all meant to be read."""
    if use.is_mcp:
        return bool(re.search(_READING_TOOL, use.tool))
    return asks_to_read(command_of(use)) or use.output.startswith("diff --git ")


def condense_result(hook: Hook, use: ToolUse, run: Run, output: BinaryIO, into: Project) -> str:
    """The digest, once the output is safe in the folder of `into`. Else nothing."""
    from ctxsieve.hosts.rivals import rival
    from ctxsieve.store.condense import Produced, condense, is_left_alone
    from ctxsieve.text.encoding import NotText

    if is_left_alone(hook.settings, run.command or use.tool) or rival(
        hook.host, hook.settings, hook.project, use.tool
    ):
        return ""
    try:
        text = plain.read_output(output, "utf-8").content  # as the host reads it
    except NotText:
        return ""
    if use.shown < min(len(text), MIN_BUDGET):
        return ""
    kind = "mcp" if use.is_mcp else "bash"
    label = inbox.new_label(kind, hook.project.inbox)
    # A command can print failures and still exit 0, so success says little.
    produced = Produced(
        text, label, None if use.is_mcp else run, use.status, use.failed or None, use.shown
    )
    if into != hook.project:
        runs.lend_outcome(hook.project, into, hook.session, run)
    reply = condense(
        _Depositor(hook.settings, into, hook.session),
        produced,
        room=max(use.shown, MIN_BUDGET) - _FRAME_BYTES,
        follow_up=_follow_up(hook, label, run),
    )
    if not reply.is_digest:
        return ""
    ledger.record(
        into.ledger,
        hook.session,
        f"host {kind}",
        returned=size(reply.text),
        stored=reply.stored,
        baseline=use.shown,
    )
    return reply.text


def _follow_up(hook: Hook, label: str, run: Run) -> str:
    """Names a command too, since a subagent or a strict MCP configuration may lack our tools."""
    import shlex

    settings, root = hook.settings, hook.project.root
    folders = os.get_exec_path(settings.environ)
    is_on_path = any(os.access(f"{folder}/ctxsieve", os.X_OK) for folder in folders)
    words = ["ctxsieve"] if is_on_path else [sys.executable, "-m", "ctxsieve"]
    words.append("read")
    if project_at(settings, Path(run.folder)).root != root:
        words += ["--project", str(root)]
    # The agent's shell lacks what `install` has pinned for the hooks.
    unpinned = {name: value for name, value in settings.environ.items() if "_DIR" not in name}
    pin = "" if settings.dir == load_settings(unpinned).dir else shlex.quote(str(settings.dir))
    command = f"CTXSIEVE_DIR={pin} " * bool(pin) + shlex.join(words)
    return f'the rest: ctx_read or ctx_search source "{label}", or `{command} {label}`'
