"""What the front door asks of a writer of data."""

from typing import NamedTuple


class Options(NamedTuple):
    essentials: bool = False
    """Whether to write only what no search passage may displace."""
