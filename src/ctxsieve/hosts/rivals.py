"""Finds a hook of the user's that may also replace a tool's result.

Of two replacements the host keeps one. Ours could undo a redaction, and we would store what it was
meant to hide. So a hook counts as a rival unless what it runs is known or can be read.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.project import Project
from ctxsieve.base.settings import Settings
from ctxsieve.hosts.commands import command_in
from ctxsieve.hosts.dialects import dialect_of
from ctxsieve.hosts.host import Host
from ctxsieve.hosts.places import host_folder, locate
from ctxsieve.hosts.settings import member, read_settings, settings_files, values
from ctxsieve.hosts.wire import Json

_AFTER_TOOL = ("posttooluse", "aftertool")
# Our own hook, as `install` usually spells it, needs no closer look.
_OUR_OWN = r"([\w./:-]*/|[\w./:-]+ -P -m )?ctxsieve hook [\w -]+"


class Rival(NamedTuple):
    command: str
    file: Path

    @property
    def warning(self) -> str:
        return (
            f"results are not condensed, since your hook `{self.command}` in {self.file} may"
            " replace them too. If it never does, end its command with `> /dev/null`"
        )


def rival(host: Host, settings: Settings, project: Project, tool: str) -> Rival | None:
    if not (replacing := dialect_of(host).replacing):
        return None
    for file, plugin in _hook_files(host, settings, project):
        for entry in _entries(read_settings(file), tool):
            command = command_in(entry)
            if entry.get("async") or re.fullmatch(_OUR_OWN, command):
                continue
            from ctxsieve.hosts.inspection import may_print

            variables = {
                **settings.environ,
                "CLAUDE_PROJECT_DIR": str(project.workdir),
                "CLAUDE_PLUGIN_ROOT": str(plugin),
            }
            if not command or may_print(replacing, command, project.workdir, variables):
                return Rival(command or str(entry.get("type")), file)
    return None


def _hook_files(host: Host, settings: Settings, project: Project) -> Iterator[tuple[Path, Path]]:
    """Each file of hooks, and the folder that stands for its plugin."""
    for pattern in host.other_hooks:
        folder, star, rest = pattern.partition("*")
        path = locate(folder, host, settings, project)
        yield from ((file, project.root) for file in (path.glob(star + rest) if star else [path]))
    if not host.has_plugins:
        return
    files = settings_files(settings, project)
    yield from ((source.file, project.root) for source in files)
    installed = read_settings(host_folder(host, settings) / "plugins/installed_plugins.json")
    for name, copies in installed.get("plugins", {}).items():
        if (switches := values(files, "enabledPlugins", name)) and switches[0].value:
            for plugin in (Path(copy["installPath"]) for copy in copies):
                yield plugin / "hooks/hooks.json", plugin
                yield plugin / ".claude-plugin/plugin.json", plugin


def _entries(settings: Json, tool: str) -> Iterator[Json]:
    events = member(settings, "hooks")
    for event, groups in events.items() if isinstance(events, dict) else ():
        for group in groups if event.lower() in _AFTER_TOOL else ():
            if _matches(group.get("matcher") or "*", tool):
                yield from group.get("hooks", [group])


def _matches(matcher: str, tool: str) -> bool:
    if matcher == "*" or tool in matcher.strip("^()$").replace(",", "|").replace(" ", "").split(
        "|"
    ):
        return True
    try:
        return bool(re.search(matcher, tool))
    except re.error:  # it is written for JavaScript, where it may well match
        return True
