"""The shapes in which hosts want a server and a hook written down."""

import json
from importlib import resources

from ctxsieve.hosts.host import Host
from ctxsieve.hosts.jsonc import Keys
from ctxsieve.hosts.wire import Json
from ctxsieve.install.launcher import Launcher, command_line

NAME = "ctxsieve"
VERSIONS = {"flat": 1, "by-shell": 1, "kiro": "v1"}


def has_shim(host: Host) -> bool:
    return host.layout.endswith(".js")


def server_keys(host: Host) -> Keys:
    return (*host.server_key.split("."), NAME)


def server_entry(host: Host, launcher: Launcher) -> Json:
    program, *arguments = launcher.program
    start: Json = {"command": program, "args": arguments}
    if host.joins_arguments:
        start = {"command": launcher.program}
    return {**start, **host.server_fields, host.variables_key: launcher.variables}


def hook_entries(host: Host, launcher: Launcher) -> list[tuple[Keys, Json]]:
    """Each hook, with the list that it goes into."""
    entries: list[tuple[Keys, Json]] = []
    for event, pattern in host.events.items():
        command = command_line(launcher.hook(host, event))
        action = {"type": "command", "command": command}
        matcher = {"matcher": pattern} if pattern else {}
        layouts: dict[str, tuple[Keys, Json]] = {
            "nested": (("hooks", event), {**matcher, "hooks": [action]}),
            "named": ((NAME, event), {**matcher, "hooks": [action]}),
            "flat": (("hooks", event), {**matcher, **action}),
            "by-shell": (("hooks", event), action | {"bash": command, "powershell": command}),
            "kimi": (("hooks",), {"event": event, **matcher, "command": command}),
            "kiro": (("hooks",), {"name": f"{NAME} {event}", "trigger": event, "action": action}),
        }
        entries.append(layouts[host.layout])
    return entries


def shim_files(host: Host, launcher: Launcher) -> dict[str, str]:
    """The files of an in-process plugin, by their names in the host's folder."""
    shims = resources.files(__package__) / "shims"
    bridge, body = ((shims / name).read_text("utf-8") for name in ("bridge.js", host.layout))
    bridge = bridge.replace("__COMMAND__", json.dumps([*launcher.program, "hook", host.id]))
    files = {host.hooks_file: f"{bridge.replace('__PINS__', json.dumps(launcher.pins))}\n{body}"}
    if host.manifest:
        files[host.manifest] = (shims / host.manifest.rpartition("/")[2]).read_text("utf-8")
    return files
