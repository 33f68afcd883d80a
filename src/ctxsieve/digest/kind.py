"""What the front door expects of a writer of data: a table, JSON, a diff and so on."""

from typing import NamedTuple, Protocol

from ctxsieve.digest.page import Page


class Options(NamedTuple):
    essentials: bool = False
    """Whether to write only what no search passage may displace."""


Wish = Options


class Writer(Protocol):
    """A recognised text. Recognising is cheap; counting waits for `write`, and is done once."""

    def write(self, page: Page, options: Options, /) -> None:
        """Fills `page` in order of need. It may be called again with another page."""
