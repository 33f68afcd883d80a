"""Finds what registers a program, ours or context-mode, in any host's settings."""

import re
from collections.abc import Iterator
from typing import Any

from ctxsieve.hosts.commands import command_in, started
from ctxsieve.hosts.jsonc import Keys
from ctxsieve.hosts.settings import strings
from ctxsieve.hosts.wire import Json
from ctxsieve.install.layouts import NAME
from ctxsieve.shell.syntax import split

INCUMBENT = "context-mode"

# Installed as a plugin, it registers the scripts in its own folder.
_INCUMBENT_SCRIPT = rf"{INCUMBENT}[\w./-]*(/hooks/[\w/-]+|cache-heal|statusline)\.mjs"
_TABLES = ("mcpServers", "servers", "mcp", "mcp_servers", "context_servers", "entries")
_PLUGIN_TABLES = ("enabledPlugins", "plugins")
_LISTS = ("plugin", "packages", "slots")


def servers(name: str, data: Any) -> list[Keys]:
    """Its MCP servers, and its entries in lists of JavaScript plugins."""
    package = rf"(npm:)?{name}(@[\w.^~-]+)?"
    return [
        keys
        for keys, value in _walk(data)
        if len(keys) > 1
        and (
            (keys[-1] == name and keys[-2] in _TABLES)
            or (keys[-2] in _LISTS and re.fullmatch(package, str(value)))
        )
    ]


def plugins(name: str, data: Any) -> list[Keys]:
    """The switches that turn on its plugin from a marketplace."""
    return [
        keys
        for keys, value in _walk(data)
        if value is True
        and len(keys) > 1
        and keys[0] in _PLUGIN_TABLES
        and str(keys[1]).startswith(f"{name}@")
    ]


def commands(name: str, data: Any) -> list[Keys]:
    """Its hooks and status line. A command that mentions it, or does more, is the user's own."""
    return [
        keys
        for keys, value in _walk(data)
        if isinstance(value, dict)
        and keys
        and keys[-1] != "action"
        and _only_runs(name, command_in(value))
    ]


def own_arguments(server: Json) -> list[str]:
    """Those that the user gives ctxsieve in a server's entry, however it is started there."""
    words = [*strings(server.get("command")), *strings(server.get("args"))]
    program, *arguments = started([word.replace("\\", "/") for word in words]) or [""]
    return words[len(words) - len(arguments) :] if program == NAME else []


def _only_runs(name: str, line: str) -> bool:
    if name not in line.lower():
        return False
    if name == INCUMBENT and re.search(_INCUMBENT_SCRIPT, line):
        return True
    match split(line):
        case [command] if not command.outputs:
            return started(command.words)[:2] in ([name, "hook"], [name, "statusline"])
    return False


def _walk(value: Any, keys: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    """Last things first, so that deleting one moves none that is still to come."""
    if isinstance(value, dict | list):
        for key in reversed(value if isinstance(value, dict) else range(len(value))):
            yield from _walk(value[key], (*keys, key))
    yield keys, value
