"""What the front door expects of each kind of text: a run, a log, a table and so on."""

from typing import NamedTuple, Protocol

from ctxsieve.digest.page import Page


class Wish(NamedTuple):
    intent: str = ""
    """The reader's question. Search answers it; a writer may add to that, never leave out."""
    essentials: bool = False
    """Write only what no search passage may displace: status, causes, the gravest lines."""


class Writer(Protocol):
    """A recognised text. Recognising is cheap; counting waits for `write`, and is done once."""

    def write(self, page: Page, wish: Wish) -> None:
        """Fills `page` in order of need. It may be called again with another page."""
