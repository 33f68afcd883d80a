"""Copilot in JetBrains IDEs: Copilot CLI's payloads, and no reply that reaches the model."""

from collections.abc import Mapping

from ctxsieve.hosts.dialects import copilot
from ctxsieve.hosts.wire import Dialect, Json, ToolUse


def read_call(payload: Json) -> ToolUse:
    return copilot.read_call(payload)._replace(shown=0)


def is_foreign(payload: Json, environ: Mapping[str, str]) -> bool:
    """Copilot CLI and VS Code run the same files of hooks."""
    return "COPILOT_CLI" in environ or copilot.is_foreign(payload, environ)


DIALECT = Dialect(read_call, lambda event, payload, reply: {}, is_foreign)
