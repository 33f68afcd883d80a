"""The command behind an output."""

from typing import NamedTuple


class Run(NamedTuple):
    command: str
    """As the agent wrote it, with credentials masked."""
    folder: str
    """Where it started."""
    exit_code: int | None = None
    """None while it runs, or where the host does not tell."""
