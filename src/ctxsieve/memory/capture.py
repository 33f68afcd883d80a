"""Decides what is worth remembering of a prompt or a tool call."""

import json
import os
import re
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from ctxsieve.base.project import Project
from ctxsieve.hosts.wire import Json, ToolUse, first
from ctxsieve.memory.journal import MemoryEvent, Task, status_of
from ctxsieve.memory.steps import steps_of
from ctxsieve.shell.files import files_written
from ctxsieve.shell.invocations import bare
from ctxsieve.shell.purpose import installs, pipelines
from ctxsieve.text.plain import as_name, from_string
from ctxsieve.text.secrets import marker
from ctxsieve.text.secrets.names import kind_named
from ctxsieve.text.secrets.private import PLACEHOLDER

_SLOW_SECONDS = 5
_HOOK_DELAY_SECONDS = 5
_COMMAND_CHARS = 150  # An error's text also needs room to say what went wrong.
_SUMMARY_CHARS = 400
_SEARCHED_CHARS = 100_000
_RULE_FILES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md", "QWEN.md", ".mdc")
_FROM_HOST = (
    r"(?s)<(task-notification|system-reminder|system_reminder|hook_context|session_context"
    r"|local-command-\w+|command-(?:name|message)|ide_\w+)>.*?(?:</\1>|\Z)"
)
_LEFT_OPEN = r"(?is)<private>(?!.{0,9}</private>).*"
_PATCHED = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)"
_PATH_FIELDS = (
    *("file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file"),
    *("TargetFile", "AbsolutePath"),
)
_FOLDER_FIELDS = ("cwd", "workdir", "dir_path", "directory", "Cwd")


def users_words(prompt: str) -> str:
    """Remove what the host has added in the user's name, and what is private."""
    if "<" in prompt:
        # With the closed passages gone, an opening tag is one that the user forgot to close.
        prompt = from_string(re.sub(_FROM_HOST, "", prompt)).decode()
        prompt = re.sub(_LEFT_OPEN, PLACEHOLDER.decode(), prompt)
    return prompt.strip()


def events_of(call: ToolUse, project: Project, seconds: float = 0) -> Iterator[MemoryEvent]:
    if command := call.command:
        if call.arguments.get("background") and not call.failed:  # It has only been started.
            call = call._replace(failed=None)
        folder = project.workdir / call.folder / str(first(call.arguments, *_FOLDER_FIELDS))
        yield from _of_command(call, as_name(command), folder, project, seconds)
    elif call.is_ours and call.tool.endswith(("search", "read", "purge")):
        return  # A search must not find itself.
    elif call.failed:
        was_turned_down = call.kind in ("plan", "question")
        subject = " ".join([call.tool, *_paths(call.arguments, project)])
        text = f"{subject} failed: {_summary(call.output)}"
        yield MemoryEvent("rejected-approach" if was_turned_down else "error", text)
    else:
        yield from _of_success(call, project)
    if seconds > _SLOW_SECONDS:
        yield MemoryEvent("latency", f"{seconds:.0f} s: {command or call.tool}")


def _of_command(
    call: ToolUse, script: str, folder: Path, project: Project, seconds: float
) -> Iterator[MemoryEvent]:
    """`script` is masked, and has run in `folder` for `seconds`."""
    is_known = call.failed is not None
    steps = steps_of(script, folder, project.root, failed=bool(call.failed)) if is_known else ()
    commands = [stage._replace(words=bare(stage)) for each in pipelines(script) for stage in each]
    if call.failed:
        where = "" if folder == project.workdir else f" in {_relative(folder, project)}"
        outcome = f"{call.status} {_summary(call.output)}".strip()
        text = f"`{script[:_COMMAND_CHARS]}` failed{where}: {outcome}"
        yield MemoryEvent("error", text, steps=steps)
    else:
        yield MemoryEvent(_category([c.words for c in commands if c.words]), script, steps=steps)
    # A command may name a file and yet never get to write it.
    since = time.time() - seconds - _HOOK_DELAY_SECONDS
    for name in dict.fromkeys(name for command in commands for name in files_written(command)):
        path = Path(os.path.normpath(folder / name))
        if project.holds(path) and os.path.isfile(path) and os.path.getmtime(path) > since:
            yield _of_file(_relative(path, project), is_change=True)


def _category(commands: list[list[str]]) -> str:
    programs = {words[0] for words in commands}
    if programs & {"git", "gh"}:
        return "git"
    if programs & {"export", "source"} or any(map(installs, commands)):
        return "env"
    return "cwd" if programs == {"cd"} else "command"


def _of_success(call: ToolUse, project: Project) -> Iterator[MemoryEvent]:
    given = call.arguments
    match call.kind:
        case "read" | "edit" as kind:
            is_change = kind == "edit" and given.get("command") != "view"
            yield from (_of_file(path, is_change=is_change) for path in _paths(given, project))
        case "todos":
            items = enumerate(first(given, "todos", "plan", "todoList") or ())
            yield _of_tasks({f"list {number}": item for number, item in items}, is_whole_list=True)
        case "task":
            yield _of_tasks({str(given.get("taskId", "")): given}, is_whole_list=False)
        case "plan":
            yield MemoryEvent("plan", str(given.get("plan") or call.output))
        case "question":
            yield MemoryEvent("decision", call.output)
        case "agent":
            yield MemoryEvent("agent-finding", call.output)
            yield MemoryEvent("subagent", str(first(given, "description", "prompt", "message")))
        case "skill":
            yield MemoryEvent("skill", str(first(given, "skill", "name")))
        case "web":
            yield MemoryEvent("external-ref", str(first(given, "url", "Url", "query", "prompt")))
        case "worktree":
            yield MemoryEvent("cwd", f"entered worktree {first(given, 'name', 'path')}")
        case "mcp":
            arguments = json.dumps(_without_secrets(given), ensure_ascii=False)
            yield MemoryEvent("mcp", f"{call.tool} {arguments}")


def _of_file(path: str, *, is_change: bool) -> MemoryEvent:
    category = "rule" if path.endswith(_RULE_FILES) else "file"
    if is_change:
        return MemoryEvent(category, f"changed {path}", changed=as_name(path))
    return MemoryEvent(category, f"read {path}")


def _summary(output: str) -> str:
    """Of a long output, keep the first two lines that report an error, and the last line."""
    from ctxsieve.digest.severity import ERROR, severity  # Only a failure pays for this import.

    text = from_string(output, output=True).decode()[-_SEARCHED_CHARS:]
    lines = [" ".join(line.split()) for line in text.split("\n") if line.strip()]
    if len(text) > _SUMMARY_CHARS:
        errors = islice((line for line in lines if severity(line) >= ERROR), 2)
        lines = [line[: _SUMMARY_CHARS // 3] for line in (*errors, *lines[-1:])]
    return " ".join(dict.fromkeys(lines))


def _relative(path: Path, project: Project) -> str:
    return os.path.normpath(path).removeprefix(f"{project.workdir}{os.sep}")


def _paths(given: Json, project: Project) -> list[str]:
    named = [path] if (path := first(given, *_PATH_FIELDS)) else given.get("files") or []
    if not named and (patch := first(given, "patchText", "patch", "input", "command")):
        named = re.findall(_PATCHED, str(patch))
    return [_relative(project.workdir / name, project) for name in named]


def _of_tasks(items: dict[str, Json], *, is_whole_list: bool) -> MemoryEvent:
    tasks = []
    for task_id, item in items.items():
        text = as_name(first(item, "subject", "content", "step", "title", "description"))
        tasks.append(Task(task_id, " ".join(text.split()), status_of(item.get("status") or "")))
    listed = "\n".join(f"[{task.status}] {task.text or task.id}" for task in tasks) or "no tasks"
    return MemoryEvent("task", listed, tasks=tuple(tasks), replaces_tasks=is_whole_list)


def _without_secrets(value: Any, name: str = "") -> Any:
    """In a tool's arguments there is no code to spare, so a secret's name is enough."""
    if isinstance(value, list):
        return [_without_secrets(item, name) for item in value]
    if isinstance(value, dict):
        return {name: _without_secrets(item, name) for name, item in value.items()}
    if value and kind_named(name.encode("utf-8", "replace")) not in (None, "key"):
        return marker(str(value).encode("utf-8", "replace")).decode()
    return from_string(value).decode() if isinstance(value, str) else value
