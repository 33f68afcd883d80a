"""Decides whether a host's own tool result is worth a digest. Most are not, and load no more."""

import io
import re
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from ctxsieve.base.budgets import LEAST_SAVING_BYTES, MIN_BUDGET
from ctxsieve.base.project import Project
from ctxsieve.base.run import Run
from ctxsieve.hooks.hook import Hook
from ctxsieve.hosts.tools import ToolUse
from ctxsieve.shell.purpose import asks_to_read, parts_of
from ctxsieve.store import runs
from ctxsieve.text import plain

_READING_TOOL = r"(?i)(?:^|[_:/.-])(?:read|view|cat|diff|get_?file|file_?contents?)(?:$|[_-])"


def replace(hook: Hook, use: ToolUse) -> str:
    """Return the digest for `use`, or nothing if its result is to stay as it is."""
    is_silent_success = use.failed is False and not use.output  # It may end a series of failures.
    if not (hook.settings.condense and (use.shown or is_silent_success)) or use.is_ours:
        return ""
    # A subagent may have one MCP tool and no other, and so no way to get the rest.
    has_all_tools = hook.payload.get("agent_type", "") in ("", "general-purpose")
    if not (has_all_tools if use.is_mcp else use.command):
        return ""
    if use.only_wide_lines_cut and asks_to_read(use.command):
        return ""
    output = use.output.encode("utf-8", "replace")
    with suppress(OSError), use.saved.open("rb") if use.saved else io.BytesIO(output) as file:
        total = use.saved.stat().st_size if use.saved else len(output)
        return replace_file(hook, use, file, total, hook.reader, hook.project)
    return ""


def replace_file(
    hook: Hook, use: ToolUse, file: BinaryIO, total: int, reader: str, into: Project
) -> str:
    """Do the same for the `total` bytes in `file`, and store them in the folder of `into`."""
    folder = use.folder or str(hook.project.workdir)
    run = Run(plain.as_name(use.command), folder, 0 if use.failed is False else use.exit_code)
    is_shown_whole = use.shown >= total and not use.saved
    if use.shown < min(total, MIN_BUDGET):  # The host shows less than the least digest.
        return ""
    if is_shown_whole and _surely_stays(hook, use, run, total):
        return ""

    from ctxsieve.hooks.replacement import replacement

    return replacement(hook, use, run, file, total, reader, into)


def _surely_stays(hook: Hook, use: ToolUse, run: Run, total: int) -> bool:
    """Whether nothing could improve a result that the host shows whole."""
    if use.is_mcp:
        return total <= LEAST_SAVING_BYTES or bool(re.search(_READING_TOOL, use.tool))
    parts = parts_of(use.command, Path(run.folder))
    if use.output.startswith("diff --git ") or not any(part.starts_program for part in parts):
        return True
    # After `make | tail` or `make; echo`, the exit status does not tell whether make has failed.
    has_passed = not use.failed and parts[-1].role == "run"
    is_slight = has_passed and total <= LEAST_SAVING_BYTES
    return is_slight and not runs.last_ending(hook.project, hook.session, run)
