"""The command behind an output."""

from typing import NamedTuple


class Run(NamedTuple):
    command: str
    """It is spelled as the agent wrote it, except that credentials are masked."""
    folder: str
    """The command started in this folder."""
    exit_code: int | None = None
    """It is None while the command runs, and where the host does not tell."""
