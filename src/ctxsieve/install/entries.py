"""Finds what registers a program, ours or context-mode, in any host's settings."""

import re
from collections.abc import Iterator
from typing import Any

from ctxsieve.hosts.jsonc import Keys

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
    """Its hooks and status line. A hook of the user's that merely mentions the name is not one."""
    pattern = (
        rf"""{name}(\.exe)?["']? (hook|statusline)\b"""
        rf"|{name}[\w./\\-]*([/\\]hooks[/\\][\w/\\-]+|cache-heal|statusline)\.mjs"
    )
    return [
        keys
        for keys, value in _walk(data)
        if isinstance(value, dict)
        and keys
        and keys[-1] != "action"
        and re.search(pattern, _command(value))
    ]


def _command(entry: dict[str, Any]) -> str:
    inner = entry["action"] if isinstance(entry.get("action"), dict) else entry
    return str(inner.get("command") or inner.get("bash") or "")


def _walk(value: Any, keys: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    """Last things first, so that deleting one moves none that is still to come."""
    if isinstance(value, dict | list):
        for key in reversed(value if isinstance(value, dict) else range(len(value))):
            yield from _walk(value[key], (*keys, key))
    yield keys, value
