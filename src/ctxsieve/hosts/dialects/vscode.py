"""Copilot in VS Code. Copilot CLI runs the same files of hooks, and has its own of ours."""

from collections.abc import Mapping

from ctxsieve.hosts.dialects import standard
from ctxsieve.hosts.wire import Json


def is_foreign(payload: Json, environ: Mapping[str, str]) -> bool:
    # An editor that was opened from the CLI inherits its variable, but names a transcript.
    return "COPILOT_CLI" in environ and "transcript_path" not in payload


DIALECT = standard.DIALECT._replace(is_foreign=is_foreign)
