"""Decides whether a host's own tool result is worth a digest. Most are not, and load no more."""

import re
from contextlib import suppress
from pathlib import Path

from ctxsieve.base.budgets import LEAST_SAVING_BYTES, MIN_BUDGET
from ctxsieve.base.project import Project
from ctxsieve.base.run import Run
from ctxsieve.hooks.hook import Hook
from ctxsieve.hosts.wire import ToolUse
from ctxsieve.shell.purpose import asks_to_read, parts_of
from ctxsieve.store import runs
from ctxsieve.text import plain
from ctxsieve.text.budget import size

_READING_TOOL = r"(?i)(?:^|[_:/.-])(?:read|view|cat|diff|get_?file|file_?contents?)(?:$|[_-])"


def replace(hook: Hook, use: ToolUse, into: Project) -> str:
    """Store the result in the folder of `into` and return its digest, or nothing if it stays."""
    # A subagent may have one MCP tool and no other, and so no way to get the rest.
    has_all_tools = hook.payload.get("agent_type", "") in ("", "general-purpose")
    kind = "MCP" if use.is_mcp and has_all_tools else "shell" if use.command else None
    if not hook.settings.condense or kind not in hook.host.condenses or use.is_ours:
        return ""
    folder = use.folder or str(hook.project.workdir)
    run = Run(plain.as_name(use.command), folder, 0 if use.failed is False else use.exit_code)
    with suppress(OSError):
        total = use.saved.stat().st_size if use.saved else size(use.output)
        if not _surely_stays(hook, use, run, total):
            from ctxsieve.hooks.replacement import replacement

            return replacement(hook, use, run, total, into)
    return ""


def _surely_stays(hook: Hook, use: ToolUse, run: Run, total: int) -> bool:
    """Whether nothing could improve on what the host shows of the `total` bytes."""
    if use.shown < total:
        return use.shown < MIN_BUDGET or (use.only_wide_lines_cut and asks_to_read(use.command))
    if not total and use.failed is None:  # A silent success would end a series of failures.
        return True
    if use.is_mcp:
        return total <= LEAST_SAVING_BYTES or bool(re.search(_READING_TOOL, use.tool))
    parts = parts_of(use.command, Path(run.folder))
    if use.output.startswith("diff --git ") or not any(part.starts_program for part in parts):
        return True
    # After `make | tail` or `make; echo`, the exit status does not tell whether make has failed.
    has_passed = not use.failed and parts[-1].role == "run"
    is_slight = has_passed and total <= LEAST_SAVING_BYTES
    return is_slight and not runs.last_ending(hook.project, hook.session, run)
