"""Decides whether Claude Code asks before one of our tools runs. No command is ever granted.

The server applies deny rules itself, but only a hook can have the user asked.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ctxsieve.base.errors import UserError
from ctxsieve.base.project import followed
from ctxsieve.hooks.hook import Hook
from ctxsieve.hosts.wire import SHELL_LANGUAGES, Json, arguments_of, folder_of, parsed
from ctxsieve.policy.rules import Rules, load_rules

_SERVERS = ("mcp__ctxsieve", "mcp__plugin_ctxsieve_ctxsieve")


def decide(hook: Hook) -> str:
    server, _, tool = hook.payload["tool_name"].rpartition("__")
    if server not in _SERVERS:
        return ""
    given, folder = arguments_of(hook.payload.get("tool_input")), folder_of(hook.payload)
    project = followed(hook.project, hook.settings, Path(folder)) if folder else hook.project
    try:
        _check(load_rules(hook.settings, project, "ask"), project.workdir, given)
    except UserError:  # Either a rule covers the call, or there is no telling.
        return "ask"
    # The agent may read stored output and the project's files unasked, and no other files.
    path = (project.workdir / os.path.expanduser(given.get("path") or "")).resolve()
    is_inside = not given.get("path") or hook.project._replace(root=project.root).holds(path)
    return "allow" if tool in ("ctx_search", "ctx_read") and is_inside else ""


def _check(rules: Rules, workdir: Path, given: Json) -> None:
    cwd = workdir / os.path.expanduser(given.get("cwd") or "")
    if code := given.get("code"):
        language = str(given.get("language", "shell")).strip().lower()
        rules.check_code(SHELL_LANGUAGES.get(language, language), str(code), cwd)
    for command in _fields(given.get("commands"), "command"):
        rules.check_command(command, cwd)
    if path := given.get("path"):
        rules.check_read(workdir / os.path.expanduser(path))
    for url in _fields([given.get("url"), given.get("requests")], "url"):
        rules.check_fetch(url)


def _fields(records: Any, name: str) -> Iterator[str]:
    """Yield one field of each record. Models also send the bare field, and lists as JSON text."""
    records = parsed(records)
    if isinstance(records, list):
        for record in records:
            yield from _fields(record, name)
    elif field := records.get(name) if isinstance(records, dict) else records:
        yield str(field)
