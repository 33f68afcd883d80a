"""Finds what registers a program, ours or context-mode, in any host's settings."""

import re
from collections.abc import Iterator
from typing import Any

from ctxsieve.hosts.commands import command_in, started
from ctxsieve.hosts.jsonc import Keys
from ctxsieve.hosts.settings import strings
from ctxsieve.hosts.wire import Json
from ctxsieve.shell.syntax import split

NAME, INCUMBENT = "ctxsieve", "context-mode"

# Installed as a plugin, it registers the scripts in its own folder.
_INCUMBENT_SCRIPT = rf"{INCUMBENT}[\w./-]*(/hooks/[\w/-]+|cache-heal|statusline)\.mjs"
_TABLES = ("mcpServers", "servers", "mcp", "mcp_servers", "context_servers", "entries")
_LISTS = ("plugin", "packages", "slots")


def servers(name: str, data: Any) -> list[Keys]:
    """Find the program's MCP servers, and its entries in lists of JavaScript plugins."""
    package = rf"(npm:)?{name}(@[\w.^~-]+)?"
    return [
        (*parent, key)
        for (*parent, key), value in _walk(data)
        if (key == name and parent and parent[-1] in _TABLES)
        or (parent and parent[-1] in _LISTS and re.fullmatch(package, str(value)))
    ]


def plugins(name: str, data: Any) -> list[Keys]:
    """Find the switches that turn on its plugin from a marketplace."""
    tables = {key: data.get(key) for key in ("enabledPlugins", "plugins")}
    switches = (keys for keys, value in _walk(tables) if value is True and len(keys) > 1)
    return [keys for keys in switches if str(keys[1]).startswith(f"{name}@")]


def commands(name: str, data: Any) -> list[Keys]:
    """Find its hooks and status line. A command that also does more is the user's own."""
    tables = ((keys, value) for keys, value in _walk(data) if isinstance(value, dict))
    return [keys for keys, value in tables if keys[-1] != "action" and _only_runs(name, value)]


def own_arguments(server: Json) -> list[str]:
    """Find the arguments that the user gives us in a server's entry, however it starts us."""
    words = [*strings(server.get("command")), *strings(server.get("args"))]
    program, *arguments = started([word.replace("\\", "/") for word in words]) or [""]
    return words[len(words) - len(arguments) :] if program == NAME else []


def _only_runs(name: str, entry: Json) -> bool:
    line = command_in(entry)
    if name not in line.lower():
        return False
    if name == INCUMBENT and re.search(_INCUMBENT_SCRIPT, line):
        return True
    match split(line):
        case [command] if not command.outputs:
            return started(command.words)[:2] in ([name, "hook"], [name, "statusline"])
    return False


def _walk(value: Any, keys: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    """Yield all that `value` holds from the end, so that deleting one moves none still to come."""
    if isinstance(value, dict | list):
        for key in reversed(value if isinstance(value, dict) else range(len(value))):
            yield from _walk(value[key], (*keys, key))
            yield (*keys, key), value[key]
