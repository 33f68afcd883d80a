"""Whether Claude Code should ask before one of our own tools runs. No command is ever granted."""

import re
from collections.abc import Iterator
from typing import Any

from ctxsieve.hooks.hook import Hook
from ctxsieve.hosts.wire import parsed

_SERVERS = ("mcp__ctxsieve", "mcp__plugin_ctxsieve_ctxsieve")


def decide(hook: Hook) -> str:
    server, _, tool = hook.payload["tool_name"].rpartition("__")
    if server not in _SERVERS:
        return ""
    # Without us the agent would have seen this text unasked. The user's own rules still win.
    if tool in ("ctx_search", "ctx_read"):
        return "allow"
    code = "\n".join(_strings(hook.payload.get("tool_input")))
    return "ask" if any(re.search(pattern, code) for pattern in _asked_about(hook)) else ""


def _asked_about(hook: Hook) -> Iterator[str]:
    """Patterns for the user's `ask` rules. They match anywhere: one question too many is cheap."""
    from ctxsieve.hosts.settings import read_settings, settings_files

    for file, *_ in settings_files(hook.settings, hook.project):
        for rule in read_settings(file).get("permissions", {}).get("ask", ()):
            if rule == "Bash" or rule.startswith("Bash("):
                pieces = rule[5:-1].removesuffix(":*").split("*")
                spaced = (r"\W+".join(map(re.escape, piece.split())) for piece in pieces)
                yield r"(?<!\w)" + ".*".join(spaced) + r"(?!\w)"


def _strings(value: Any) -> Iterator[str]:
    value = parsed(value)
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
    else:
        yield str(value)
