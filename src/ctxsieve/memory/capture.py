"""What is worth remembering of a prompt or a tool call."""

import json
import os
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ctxsieve.base.project import Project
from ctxsieve.hosts.tools import command_of, is_ours, kind_of
from ctxsieve.hosts.wire import Call, Json, first
from ctxsieve.shell.purpose import asks_to_read, job, pipelines
from ctxsieve.text.plain import from_string

Fact = tuple[str, str, str]
"""The category, text and key of an event."""

TODO_LIST = "list"
CLOSED = ("completed", "done", "cancelled", "deleted")

_SLOW_SECONDS = 5
_ERROR_CHARS = 400
_SEARCHED_CHARS = 100_000
_FAULT = (
    r"\b(?:FAIL(?:ED)?|ERROR|not ok|panic(?:ked)?|fatal)\b"
    r"|\berror(?:[:\[]| +[A-Z'])|(?:Error|Exception):"
)
_FROM_HOST = (
    r"(?s)<(task-notification|system-reminder|system_reminder|hook_context|session_context"
    r"|local-command-\w+|command-(?:name|message)|ide_\w+)>.*?(?:</\1>|\Z)"
)
_PATCHED = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)"
_PATH_FIELDS = (
    *("file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file"),
    *("TargetFile", "AbsolutePath"),
)
_SECRET_WORDS = ("token", "secret", "passw", "key", "auth", "credential", "cookie")
_RULE_FILES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md", "QWEN.md", ".mdc")
_PACKAGE_VERBS = {"install", "uninstall", "add", "remove", "sync", "venv", "activate", "use", "ci"}
_PACKAGERS = "pip pip3 uv poetry conda npm pnpm yarn bun nvm pyenv cargo gem apt apt-get brew"


def users_words(prompt: str) -> str:
    """The prompt without what the host has added in the user's name."""
    return (re.sub(_FROM_HOST, "", prompt) if "<" in prompt else prompt).strip()


def floods(call: Call) -> bool:
    return kind_of(call) == "shell" and not asks_to_read(command_of(call))


def facts(call: Call, project: Project, seconds: float = 0) -> Iterator[Fact]:
    kind, given = kind_of(call), call.arguments
    if command := command_of(call):
        yield from _of_command(call, command)
    elif is_ours(call) and call.tool.endswith(("search", "read", "purge")):
        return  # a search must not find itself
    elif call.failed:
        category = "rejected-approach" if kind in ("plan", "question") else "error"
        subject = " ".join([call.tool, *_paths(given, project)])
        yield category, f"{subject} failed: {_gist(call.output)}", ""
    elif kind in ("read", "edit"):
        for path in _paths(given, project):
            category = "rule" if path.endswith(_RULE_FILES) else "file"
            is_change = kind == "edit" and given.get("command") != "view"
            yield (
                (category, f"changed {path}", path) if is_change else (category, f"read {path}", "")
            )
    elif kind == "todos":
        items = first(given, "todos", "plan", "todoList") or ()
        yield "task", "\n".join(map(_task, items)) or "[deleted]", TODO_LIST
    elif kind == "task":
        yield "task", _task(given), f"#{given.get('taskId', '')}"
    elif kind == "plan":
        yield "plan", str(given.get("plan") or call.output), ""
    elif kind == "question":
        yield "decision", call.output, ""
    elif kind == "agent":
        yield "agent-finding", call.output, ""
        yield "subagent", str(first(given, "description", "prompt", "message")), ""
    elif kind == "skill":
        yield "skill", str(first(given, "skill", "name")), ""
    elif kind == "web":
        yield "external-ref", str(first(given, "url", "Url", "query", "prompt")), ""
    elif kind == "worktree":
        yield "cwd", f"entered worktree {first(given, 'name', 'path')}", ""
    elif kind == "mcp":
        yield "mcp", f"{call.tool} {json.dumps(_without_secrets(given), ensure_ascii=False)}", ""
    if seconds > _SLOW_SECONDS:
        yield "latency", f"{seconds:.0f} s: {command or call.tool}", ""


def _of_command(call: Call, command: str) -> Iterator[Fact]:
    key = "" if call.failed is None else job(command, failed=call.failed)
    if call.failed:
        shown = from_string(command).decode()[:150]
        yield "error", f"`{shown}` failed: {f'{call.status} {_gist(call.output)}'.strip()}", key
        return
    stages = [stages[0] for stages in pipelines(command)]
    programs = {stage[0] for stage in stages}
    installs = any(s[0] in _PACKAGERS.split() and _PACKAGE_VERBS & {*s[1:3]} for s in stages)
    if programs & {"git", "gh"}:
        category = "git"
    elif installs or programs & {"export", "source"}:
        category = "env"
    else:
        category = "cwd" if programs == {"cd"} else "command"
    yield category, command, key


def _gist(output: str) -> str:
    """The first lines that name a fault, and the last line."""
    text = from_string(output, output=True).decode()[-_SEARCHED_CHARS:]
    lines = [" ".join(line.split()) for line in text.split("\n") if line.strip()]
    if len(text) > _ERROR_CHARS:
        faults = (line for line in lines if re.search(_FAULT, line[:_ERROR_CHARS]))
        lines = [line[: _ERROR_CHARS // 3] for line in (*islice(faults, 2), *lines[-1:])]
    return " ".join(dict.fromkeys(lines))


def _paths(given: Json, project: Project) -> list[str]:
    named = [path] if (path := first(given, *_PATH_FIELDS)) else given.get("files") or []
    if not named and (patch := first(given, "patchText", "patch", "input", "command")):
        named = re.findall(_PATCHED, str(patch))
    paths = (os.path.normpath(os.path.join(project.workdir, name)) for name in named)
    return [path.removeprefix(f"{project.workdir}{os.sep}") for path in paths]


def _task(item: Json) -> str:
    text = first(item, "subject", "content", "step", "title", "description")
    return f"[{item.get('status') or 'pending'}] {' '.join(text.split())}"


def _without_secrets(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_secrets(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        name: "[masked]"
        if any(word in name.lower() for word in _SECRET_WORDS)
        else _without_secrets(item)
        for name, item in value.items()
    }
