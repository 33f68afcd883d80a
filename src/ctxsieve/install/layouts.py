"""Writes our server and hooks in the shapes that hosts want."""

import json
from pathlib import Path

from ctxsieve.hosts.host import Host
from ctxsieve.hosts.jsonc import Keys
from ctxsieve.hosts.wire import Json
from ctxsieve.install import entries
from ctxsieve.install.config_file import ConfigFile
from ctxsieve.install.entries import NAME
from ctxsieve.install.launcher import Launcher, command_line

_VERSIONS = {"flat": 1, "by-shell": 1, "kiro": "v1"}
_SHIMS = Path(__file__).with_name("shims")


def server_keys(host: Host) -> Keys:
    return (*host.server_key.split("."), NAME)


def put_server(file: ConfigFile, host: Host, launcher: Launcher) -> None:
    """What the user has added to our entry stays, their own arguments included."""
    keys = server_keys(host)
    present = file.get(keys)
    words = [*launcher.program, *entries.own_arguments(present or {})]
    start = {"command": words} if host.joins_arguments else {"command": words[0], "args": words[1:]}
    if present is None:
        file.put(keys, {**start, **host.server_fields, host.variables_key: launcher.variables})
        return
    for name, value in launcher.variables.items():
        file.put((*keys, host.variables_key, name), value)
    for name, setting in {**start, **host.server_fields}.items():
        if name in start or name not in present:
            file.put((*keys, name), setting)


def has_hook_entries(host: Host) -> bool:
    return bool(host.hooks_file) and not shim_names(host)


def put_hooks(file: ConfigFile, host: Host, launcher: Launcher) -> None:
    wanted = hook_entries(host, launcher)
    found = [keys for keys in entries.commands(NAME, file.data) if keys != ("statusLine",)]
    if len(found) == len(wanted) and all(hook in (file.get(keys) or ()) for keys, hook in wanted):
        return
    for keys in found:
        file.delete(keys)
    if host.layout in _VERSIONS and "version" not in file.data:
        file.put(["version"], _VERSIONS[host.layout])
    for keys, hook in wanted:
        file.put([*keys, len(file.get(keys) or ())], hook)


def hook_entries(host: Host, launcher: Launcher) -> list[tuple[Keys, Json]]:
    """List each hook, with the keys of the list that it goes into."""
    hooks = []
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
        hooks.append(layouts[host.layout])
    return hooks


def unregister(file: ConfigFile) -> None:
    for find in (entries.servers, entries.commands):
        for keys in find(NAME, file.data):
            # A server that the user has given one project in Claude Code is theirs to remove.
            if keys[0] != "projects":
                file.delete(keys)


def shim_names(host: Host) -> list[str]:
    """Name the files of the host's JavaScript plugin, if it needs one."""
    return [*filter(None, (host.hooks_file, host.manifest))] if host.layout.endswith(".js") else []


def shim_text(name: str, host: Host, launcher: Launcher) -> str:
    if name == host.manifest:
        return (_SHIMS / Path(name).name).read_text("utf-8")
    bridge, body = ((_SHIMS / part).read_text("utf-8") for part in ("bridge.js", host.layout))
    bridge = bridge.replace("__COMMAND__", json.dumps([*launcher.program, "hook", host.id]))
    return f"{bridge.replace('__PINS__', json.dumps(launcher.pins))}\n{body}"
