"""Finds a hook of the user's that may also replace a tool's result.

Of two replacements the host keeps one. Ours could undo a redaction, and we would store what it was
meant to hide. So a hook counts as a rival unless its source can be read and shows no such thing.
"""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ctxsieve.base.project import Project
from ctxsieve.base.settings import Settings
from ctxsieve.hosts.dialects import dialect_of
from ctxsieve.hosts.places import host_folder, locate
from ctxsieve.hosts.records import Host
from ctxsieve.hosts.settings import read_settings, settings_files
from ctxsieve.hosts.wire import Json, first

_AFTER_TOOL = ("posttooluse", "aftertool")
_SCRIPTS = (".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1")
_PLAIN_PROGRAMS = (
    "jq echo printf cat tee date logger true : exit grep sed awk test [ touch mkdir read xargs"
    " afplay paplay say notify-send osascript git prettier black ruff gofmt eslint"
)
_OURS = r"""ctxsieve(\.exe)?['"]? hook """


def rival(host: Host, settings: Settings, project: Project, tool: str) -> str:
    """The rival hook for `tool` and the file that registers it, or nothing."""
    if not (replacing := dialect_of(host).replacing):
        return ""
    for file, folder in _hook_files(host, settings, project):
        for entry in _entries(read_settings(file), tool):
            command = " ".join([first(entry, "command", "bash"), *entry.get("args", ())])
            if not (entry.get("async") or re.search(_OURS, command)) and _may_replace(
                command, replacing, folder, settings, project
            ):
                return f"{command or entry.get('type')} in {file}"
    return ""


def _hook_files(host: Host, settings: Settings, project: Project) -> Iterator[tuple[Path, Path]]:
    """Each file of hooks, and the folder that stands for its plugin."""
    root = project.root
    folder = host_folder(host, settings)
    if host.dialect != "claude":
        own = locate(host.hooks_file, host, settings, project)
        files = [own, root / folder.name / host.hooks_file]
        if own.stem == "ctxsieve":  # a folder of hook files
            files = [*own.parent.glob("*.json"), *root.glob(".github/hooks/*.json")]
        yield from ((file, root) for file in files)
        return
    enabled: Json = {}
    for file, *_ in reversed(settings_files(settings, project)):
        enabled |= read_settings(file).get("enabledPlugins", {})
        yield file, root
    plugins = read_settings(folder / "plugins/installed_plugins.json").get("plugins", {})
    for name in filter(enabled.get, plugins):
        for plugin in (Path(copy["installPath"]) for copy in plugins[name]):
            yield plugin / "hooks/hooks.json", plugin
            yield plugin / ".claude-plugin/plugin.json", plugin


def _entries(settings: Json, tool: str) -> Iterator[Json]:
    events: Any = settings.get("hooks")
    for event, groups in events.items() if isinstance(events, dict) else ():
        for group in groups if event.lower() in _AFTER_TOOL else ():
            matcher = group.get("matcher") or "*"
            if matcher == "*" or tool in re.split(r"[|, ]+", matcher) or re.search(matcher, tool):
                yield from group.get("hooks", [group])


def _may_replace(
    command: str, replacing: str, plugin: Path, settings: Settings, project: Project
) -> bool:
    variables = {
        **settings.environ,
        "CLAUDE_PROJECT_DIR": str(project.workdir),
        "CLAUDE_PLUGIN_ROOT": str(plugin),
    }
    expanded = re.sub(r"\$\{?(\w+)\}?", lambda name: variables.get(name[1], name[0]), command)
    lexer = shlex.shlex(expanded, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words = list(lexer)
    named = (project.workdir / os.path.expanduser(w) for w in words if w.endswith(_SCRIPTS))
    scripts = [path.read_text(errors="replace") for path in named if os.path.isfile(path)]
    if any(re.search(replacing, source) for source in (command, *scripts)):
        return True
    starts = zip([";", *words], words, strict=False)
    programs = {word for before, word in starts if before in (";", "|", "&&", "||", "(")}
    return not (scripts or (programs and programs.issubset(_PLAIN_PROGRAMS.split())))
